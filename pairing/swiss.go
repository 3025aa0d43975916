package pairing

import (
	"math/rand/v2"
	"slices"
)

// The bounds of looking ahead, whose time and journal space grow with the cube of the field.
const (
	lookAheadSeats = 64
	lookAheadTries = 24
)

func (t *Tournament) advanceSwiss() {
	if t.ended < t.paired {
		return
	}
	next := Event{Kind: KindPaired, Round: t.rounds() + 1}
	if next.Round <= t.config.Rounds && len(t.entrants)-t.withdrawn >= 2 {
		next.Pairs, next.Reserve = t.pairSwissRound()
	}
	if len(next.Pairs) == 0 {
		next = Event{Kind: KindFinished}
	}
	t.decide(next)
}

// pairSwissRound never leads into a dead end unless someone withdraws.
//
// While everyone has half the seats still to meet, a whole round can be paired (Dirac's theorem),
// so a tournament of no more rounds than half its seats needs no care. A longer one holds a reserve:
// one way to pair all its remaining rounds, at first the Berger table. It takes the best pairing
// only if it finds a new reserve to follow it, and otherwise the best round of the old reserve.
func (t *Tournament) pairSwissRound() (pairs []Pair, reserve [][]Pair) {
	f := t.newField()
	if t.withdrawn > 0 || t.config.Rounds <= len(f.places)/2 {
		return f.pairMost(), nil
	}
	if len(f.places) <= lookAheadSeats {
		best := f.match()
		for try := 0; try < lookAheadTries && best.perfect(); try++ {
			if reserve, ok := f.roundsAfter(best, rand.New(rand.NewPCG(uint64(try), 0))); ok {
				return f.pairs(best), reserve
			}
		}
	}
	if m := f.bestInReserve(); m != nil {
		return f.pairs(m), nil
	}
	return f.pairMost(), nil // the journal's earlier rounds were not paired by these rules
}

// pairMost pairs as many games as it can, and returns nothing if there are none.
func (f field) pairMost() []Pair {
	m := f.match()
	if m.perfect() {
		return f.pairs(m)
	}
	if last := len(m) - 1; f.places[last].entrant == NoOne { // the bye must not cost a game
		f.places = f.places[:last]
		m = f.match()
	}
	pairs := f.pairs(m)
	for a, p := range slices.Backward(f.places) {
		if len(pairs) > 0 && m[a] == unmatched && !f.t.met(p.entrant, NoOne) {
			return append(pairs, Pair{p.entrant, NoOne})
		}
	}
	return pairs
}

// roundsAfter makes one random attempt to pair all the rounds that would follow m.
func (f field) roundsAfter(m matching, random *rand.Rand) (rounds [][]Pair, ok bool) {
	taken := make([]bool, pairCount(len(m)))
	open := func(a, b int) bool { return !taken[pairIndex(a, b)] && f.unmet(a, b) }
	for range f.t.config.Rounds - f.t.rounds() - 1 {
		for a, b := range m {
			taken[pairIndex(a, b)] = true
		}
		m = newMatching(len(m))
		order := random.Perm(len(m))
		for i, a := range order {
			for _, b := range order[i+1:] {
				if m[a] == unmatched && m[b] == unmatched && open(a, b) {
					m.join(a, b)
				}
			}
		}
		if m.maximise(open); !m.perfect() {
			return nil, false
		}
		rounds = append(rounds, f.pairs(m))
	}
	return rounds, true
}

// bestInReserve is the cheapest round of the reserve that is still unplayed, or nil.
func (f field) bestInReserve() matching {
	n := len(f.t.entrants)
	reserve := f.t.reserve
	if reserve == nil {
		for round := range seats(n) - 1 {
			reserve = append(reserve, bergerRound(n, round))
		}
	}
	placeOf := make(map[int]int, len(f.places))
	for i, p := range f.places {
		placeOf[p.entrant] = i
	}
	var best matching
	var least int64
	for _, round := range reserve {
		if slices.ContainsFunc(round, func(p Pair) bool { return f.t.met(p[0], p[1]) }) {
			continue
		}
		m, cost := newMatching(len(f.places)), int64(0)
		for _, p := range round {
			a, b := placeOf[p[0]], placeOf[p[1]]
			m.join(a, b)
			cost += f.cost(a, b)
		}
		if best == nil || cost < least {
			best, least = m, cost
		}
	}
	return best
}
