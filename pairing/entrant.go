package pairing

import "cmp"

// The colours, signed so that they add up to a balance.
const (
	movesFirst  = 1
	movesSecond = -1
)

// How strongly an entrant is due a colour.
const (
	dueToAlternate = 1
	dueToBalance   = 2
	overdue        = 3 // the other colour would be a third in a row, or three more than this one
)

type entrant struct {
	Standing     // without Rank and TieBreaks
	playing  int // the number of its running game, or 0

	// Colours, of played games only.
	balance, last, beforeLast int
}

func (e *entrant) record(result Result, points float64, colour int) {
	e.Points += points
	switch {
	case result.Played():
		e.Played++
		e.balance, e.last, e.beforeLast = e.balance+colour, colour, e.last
		switch points {
		case 1:
			e.Wins++
		case 0:
			e.Losses++
		default:
			e.Draws++
		}
	case result.forfeited() && points == 0:
		e.Forfeits++
	case result.forfeited():
		e.ForfeitWins++
	}
}

// due is the colour that the entrant should have next, times how strongly. It is 0 before any game.
func (e *entrant) due() int {
	switch {
	case e.balance >= 2:
		return movesSecond * overdue
	case e.balance <= -2:
		return movesFirst * overdue
	case e.last == e.beforeLast:
		return -e.last * overdue
	case e.balance != 0:
		return -e.balance * dueToBalance
	}
	return -e.last * dueToAlternate
}

// seat gives the first move to whoever is more due it. Between equals the higher placed has the
// colour it is due, or the colour given if neither has played.
func (t *Tournament) seat(higher, lower, colour int) Pair {
	h, l := &t.entrants[higher], &t.entrants[lower]
	if cmp.Or(h.due()-l.due(), l.balance-h.balance, h.due(), colour) > 0 {
		return Pair{higher, lower}
	}
	return Pair{lower, higher}
}
