package pairing

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// tieBreakGames are added to a level tie: two, so that each side moves first once.
const tieBreakGames = 2

// tie is one meeting in the bracket.
type tie struct {
	sides   Pair    // the higher seed first; NoOne until known
	winner  int     // NoOne until known
	games   int     // paired so far
	latest  int     // the number of the last of them
	carried float64 // how far apart earlier rounds had put the sides in points
}

// bracket is the first round in the standard order, in which the better two seeds are, the later they can meet.
func bracket(n int) []Pair {
	order := []int{0}
	for size := 2; size < n; size *= 2 {
		wider := make([]int, 0, size)
		for _, seed := range order {
			wider = append(wider, seed, size-1-seed)
		}
		order = wider
	}
	pairs := make([]Pair, len(order))
	for i, seed := range order {
		pairs[i] = Pair{seed, 2*len(order) - 1 - seed}
		if pairs[i][1] >= n {
			pairs[i][1] = NoOne
		}
	}
	return pairs
}

func (t *Tournament) advanceKnockout() {
	if len(t.ties) == 0 {
		t.decide(Event{Kind: KindSeeded, Pairs: bracket(len(t.entrants))})
	}
	for width := len(t.ties) / 2; width > 0; width /= 2 {
		for number := width; number < 2*width; number++ {
			if t.tieIsIdle(number) {
				t.advanceTie(number)
			}
		}
	}
	if t.ties[1].winner != NoOne {
		t.decide(Event{Kind: KindFinished})
	}
}

// tieIsIdle reports whether a tie has both its sides, no winner, and no game to wait for.
func (t *Tournament) tieIsIdle(number int) bool {
	if number < 1 || number >= len(t.ties) {
		return false
	}
	tie := &t.ties[number]
	return tie.winner == NoOne && tie.sides[1] != NoOne && (tie.games == 0 || t.games[tie.latest-1].Result != "")
}

func (t *Tournament) advanceTie(number int) {
	tie := &t.ties[number]
	if winner := t.tieWinner(tie); winner != NoOne {
		t.decide(Event{Kind: KindWonTie, Tie: number, Entrant: winner})
		return
	}
	pair := t.seat(tie.sides[0], tie.sides[1], movesFirst)
	if last := t.Game(tie.latest); tie.games > 0 {
		pair = Pair{last.Second, last.First}
	}
	t.decide(Event{
		Kind: KindPaired, Round: t.tieRound(number), Pairs: []Pair{pair},
		Tie: number, TieBreak: tie.games >= t.config.Games,
	})
}

// tieWinner is NoOne while the tie needs another game. Even a walkover has one, to record the forfeit.
func (t *Tournament) tieWinner(tie *tie) int {
	higher, lower := tie.sides[0], tie.sides[1]
	lead := t.pointsApart(tie.sides) - tie.carried
	left := t.config.Games - tie.games
	if left < 0 || (left == 0 && lead == 0) {
		left += tieBreakGames
	}
	switch {
	case tie.games == 0:
		return NoOne
	case lead > float64(left):
		return higher
	case -lead > float64(left):
		return lower
	case t.entrants[lower].Withdrawn:
		return higher
	case t.entrants[higher].Withdrawn:
		return lower
	case left <= 0:
		return higher
	}
	return NoOne
}

func (t *Tournament) pointsApart(p Pair) float64 {
	return t.entrants[p[0]].Points - t.entrants[p[1]].Points
}

func (t *Tournament) tieRound(number int) int {
	return bits.Len(uint(len(t.ties))) - bits.Len(uint(number))
}

func (t *Tournament) tieGamesToCome() int {
	games := 0
	for _, tie := range t.ties[1:] {
		if tie.winner == NoOne {
			games += max(0, t.config.Games-tie.games)
		}
	}
	return games
}

func (t *Tournament) applySeeded(pairs []Pair) error {
	if t.config.Format != Knockout || len(t.ties) > 0 || 2*len(pairs) != 1<<halvings(len(t.entrants)) {
		return errors.New("the bracket does not fit this tournament")
	}
	if err := t.checkPairs(pairs); err != nil {
		return err
	}
	t.ties = slices.Repeat([]tie{{sides: Pair{NoOne, NoOne}, winner: NoOne}}, 2*len(pairs))
	for i, pair := range pairs {
		number := len(pairs) + i
		t.enterTie(number, pair[0])
		if pair[1] == NoOne {
			t.addGame(1, pair, false)
			t.winTie(number, pair[0])
		} else {
			t.enterTie(number, pair[1])
		}
	}
	return nil
}

func (t *Tournament) applyTieGame(e Event) error {
	pair := e.Pairs[0]
	if !t.tieIsIdle(e.Tie) || len(e.Pairs) != 1 || e.Round != t.tieRound(e.Tie) ||
		t.ties[e.Tie].sides != (Pair{min(pair[0], pair[1]), max(pair[0], pair[1])}) {
		return fmt.Errorf("tie %d cannot have that game", e.Tie)
	}
	t.addGame(e.Round, pair, e.TieBreak)
	t.ties[e.Tie].games++
	t.ties[e.Tie].latest = len(t.games)
	return nil
}

func (t *Tournament) applyWonTie(number, winner int) error {
	if !t.tieIsIdle(number) || !slices.Contains(t.ties[number].sides[:], winner) {
		return fmt.Errorf("entrant %d cannot win tie %d", winner, number)
	}
	t.winTie(number, winner)
	return nil
}

func (t *Tournament) winTie(number, winner int) {
	t.ties[number].winner = winner
	if number > 1 {
		t.enterTie(number/2, winner)
	}
}

func (t *Tournament) enterTie(number, entrant int) {
	tie := &t.ties[number]
	if other := tie.sides[0]; other == NoOne {
		tie.sides[0] = entrant
	} else {
		tie.sides = Pair{min(other, entrant), max(other, entrant)}
		tie.carried = t.pointsApart(tie.sides)
	}
}
