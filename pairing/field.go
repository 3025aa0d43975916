package pairing

import (
	"cmp"
	"slices"
)

// What a Swiss pairing avoids, worst first. Last of all, at a cost of the distance squared, comes
// straying from the order in which the top half of a score group meets its bottom half.
const (
	costColourClash  = 1e15 // both are overdue the same colour
	costByeHalfPoint = 1e11 // for each half point that the bye's taker has
	costScoreGap     = 1e8  // times the square of the gap in half points
	costSameColour   = 1e7  // both are due the same colour; times how strongly the less due is
	costFreePoint    = 1e7  // the bye's taker has already won by forfeit
)

// field is the entrants of one Swiss round, best placed first. Its methods take places, not entrants.
type field struct {
	t      *Tournament
	places []place
}

type place struct {
	entrant    int // NoOne in the last place of an odd field
	halfPoints int
	due        int
	stride     int // how many places away its ideal opponent is: half its score group
}

func (t *Tournament) newField() field {
	var places []place
	for i := range t.entrants {
		if e := &t.entrants[i]; !e.Withdrawn {
			places = append(places, place{entrant: i, halfPoints: int(2 * e.Points), due: e.due()})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(b.halfPoints, a.halfPoints) })
	for start, end := 0, 0; start < len(places); start = end {
		for end < len(places) && places[end].halfPoints == places[start].halfPoints {
			end++
		}
		for i := start; i < end; i++ {
			places[i].stride = (end - seats(start)) / 2 // after an odd number of places, one plays up
		}
	}
	if len(places)%2 == 1 {
		places = append(places, place{entrant: NoOne})
	}
	return field{t, places}
}

func (f field) unmet(a, b int) bool { return !f.t.met(f.places[a].entrant, f.places[b].entrant) }

func (f field) suited(a, b int) bool {
	return f.places[a].due*f.places[b].due != overdue*overdue && f.unmet(a, b)
}

func (f field) cost(a, b int) int64 {
	high, low := &f.places[min(a, b)], &f.places[max(a, b)]
	gap, stray := int64(high.halfPoints-low.halfPoints), int64(max(a, b)-min(a, b))
	if low.entrant == NoOne {
		return gap*costByeHalfPoint + int64(min(f.t.entrants[high.entrant].ForfeitWins, 1))*costFreePoint + stray*stray
	}
	if gap == 0 {
		stray -= int64(high.stride)
	}
	cost := gap*gap*costScoreGap + stray*(2*stray-1) // too far is a little better than too near
	switch shared := high.due * low.due; {
	case shared == overdue*overdue:
		cost += costColourClash
	case shared > 0:
		cost += int64(min(max(high.due, -high.due), max(low.due, -low.due))) * costSameColour
	}
	return cost
}

// match pairs as many as can be, and cheaply. Colours clash only if it cannot pair everyone otherwise.
func (f field) match() matching {
	m := newMatching(len(f.places))
	if last := len(m) - 1; f.places[last].entrant == NoOne {
		f.matchCheapest(m, last)
	}
	for a := range m {
		if m[a] == unmatched {
			f.matchCheapest(m, a)
		}
	}
	m.maximise(f.suited)
	m.maximise(f.unmet)
	m.improve(f.unmet, f.cost)
	return m
}

func (f field) matchCheapest(m matching, a int) {
	best, least := unmatched, int64(0)
	for b := range m {
		if b != a && m[b] == unmatched && f.suited(a, b) {
			if cost := f.cost(a, b); best == unmatched || cost < least {
				best, least = b, cost
			}
		}
	}
	if best != unmatched {
		m.join(a, best)
	}
}

// pairs gives a matching its colours and lists it from the top board down, with the bye last.
func (f field) pairs(m matching) []Pair {
	var games, bye []Pair
	colour := movesFirst
	for a, b := range m {
		if b < a {
			continue
		}
		if higher, lower := f.places[a].entrant, f.places[b].entrant; lower == NoOne {
			bye = []Pair{{higher, NoOne}}
		} else {
			games = append(games, f.t.seat(higher, lower, colour))
			colour = -colour
		}
	}
	return append(games, bye...)
}
