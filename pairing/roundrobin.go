package pairing

// advanceRoundRobin pairs every round at once, so that any two who are free can play.
func (t *Tournament) advanceRoundRobin() {
	n := len(t.entrants)
	cycle := seats(n) - 1
	for round := t.rounds(); round < cycle*t.config.Games; round++ {
		pairs := bergerRound(n, round%cycle)[n%2:]
		if round/cycle%2 == 1 {
			for i, p := range pairs {
				pairs[i] = Pair{p[1], p[0]}
			}
		}
		t.decide(Event{Kind: KindPaired, Round: round + 1, Pairs: pairs})
	}
	if t.ended == t.paired {
		t.decide(Event{Kind: KindFinished})
	}
}

// bergerRound is a round, counted from 0, of the Berger table for n entrants. The last seat stays
// put while the others turn in a circle. If n is odd that seat is empty, and the first pair is a bye.
func bergerRound(n, round int) []Pair {
	boards, circle := seats(n)/2, seats(n)-1
	pivot := round * boards % circle
	pairs := make([]Pair, boards)
	switch {
	case n%2 == 1:
		pairs[0] = Pair{pivot, NoOne}
	case round%2 == 0:
		pairs[0] = Pair{pivot, circle}
	default:
		pairs[0] = Pair{circle, pivot}
	}
	for board := 1; board < boards; board++ {
		pairs[board] = Pair{(pivot + board) % circle, (pivot - board + circle) % circle}
	}
	return pairs
}
