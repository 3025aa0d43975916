package games

import (
	"math/bits"
	"time"
)

// goLine is one game being played out.
type goLine struct {
	Go
	meter *meter
	last  int                 // the code of the last move
	first [goPoints + 1]uint8 // by code: the seat + 1 that played it first
}

func (l *goLine) play(code int) {
	if l.last = code; code == goPass {
		l.pass()
	} else {
		l.place(code)
	}
}

// playOut ends the game with quick moves, and gives seat 0's result from 0 to 1.
// The margin counts too, so that a seat that is far ahead or behind still plays to a purpose.
func (l *goLine) playOut() float64 {
	from := l.plies
	for !l.over() {
		seat := l.Turn()
		if !l.tryAmong(l.urgent()) && !l.tryAmong(l.nearby()) && !l.tryAmong(l.vacant()) {
			l.play(goPass)
		} else if l.first[l.last] == 0 {
			l.first[l.last] = uint8(seat + 1)
		}
	}
	l.meter.spend(goPlyPrice * time.Duration(8+l.plies-from))
	lead := l.lead()
	result := 0.25 + 0.25*lead/(goPoints+Komi)
	if lead > 0 {
		result += 0.5
	}
	return result
}

// urgent are the last liberties of the groups at and beside the last stone.
func (l *goLine) urgent() (liberties points) {
	if l.last == goPass {
		return liberties
	}
	stone, vacant := point(l.last), l.vacant()
	near := stone.or(stone.neighbours())
	for _, stones := range l.stones {
		for left := near.and(stones); !left.none(); {
			group := groupAt(left.nth(0), stones)
			if free := group.neighbours().and(vacant); free.count() == 1 {
				liberties = liberties.or(free)
			}
			left = left.without(group)
		}
	}
	return liberties
}

// nearby is, now and then, the vacant points around the last stone.
func (l *goLine) nearby() points {
	if l.last == goPass || l.meter.random.IntN(4) != 0 {
		return points{}
	}
	return point(l.last).neighbours().or(diagonals[l.last]).and(l.vacant())
}

// tryAmong plays a random one of the points that neither fills an eye nor throws a group away.
func (l *goLine) tryAmong(candidates points) (played bool) {
	for left := candidates.count(); left > 0; left-- {
		at := candidates.nth(l.meter.random.IntN(left))
		candidates = candidates.without(point(at))
		if l.isEye(at) {
			continue
		}
		if stones, legal := l.after(at); legal && inAtari(at, l.Turn(), stones) < 3 {
			l.advance(stones, 0)
			l.last = at
			return true
		}
	}
	return false
}

// inAtari is the size of a seat's group at a point if it has one liberty left, else 0.
func inAtari(at, seat int, stones [2]points) int {
	vacant := allPoints.without(stones[0].or(stones[1]))
	if point(at).neighbours().and(vacant).count() > 1 {
		return 0
	}
	if group := groupAt(at, stones[seat]); group.neighbours().and(vacant).count() == 1 {
		return group.count()
	}
	return 0
}

// prior judges at sight, from 0 to 1, the move at a point that leaves the given board.
func (g *Go) prior(at int, stones [2]points) float64 {
	seat, around := g.Turn(), point(at).neighbours()
	switch {
	case stones[1-seat] != g.stones[1-seat]:
		return 0.9
	case inAtari(at, seat, stones) > 0:
		return 0.1
	}
	for own := around.and(g.stones[seat]); !own.none(); own = own.without(point(own.nth(0))) {
		if inAtari(own.nth(0), seat, g.stones) > 0 {
			return 0.8
		}
	}
	if around.or(around.neighbours()).without(g.vacant()).none() {
		return [...]float64{0.6, 0.6, 0.6, 0.35, 0.1}[offCentre(at, GoSize)]
	}
	return [...]float64{0.55, 0.55, 0.55, 0.5, 0.4}[offCentre(at, GoSize)]
}

// isEye reports whether the mover surrounds a point, and the other seat holds too few of its corners to break in.
func (g *Go) isEye(at int) bool {
	seat := g.Turn()
	if !point(at).neighbours().without(g.stones[seat]).none() {
		return false
	}
	return diagonals[at].and(g.stones[1-seat]).count() <= diagonals[at].count()/4
}

var diagonals = func() (corners [goPoints]points) {
	for at := range goPoints {
		for other := range goPoints {
			if down, across := at/GoSize-other/GoSize, at%GoSize-other%GoSize; down*down == 1 && across*across == 1 {
				corners[at] = corners[at].or(point(other))
			}
		}
	}
	return corners
}()

func groupAt(at int, stones points) points { return point(at).or(point(at).reach(stones)) }

// nth is the point that has n others of the set before it.
func (p points) nth(n int) int {
	word, bit := p.low, 0
	if low := bits.OnesCount64(word); n >= low {
		word, bit, n = p.high, 64, n-low
	}
	for range n {
		word &= word - 1
	}
	bit += bits.TrailingZeros64(word)
	return bit - bit/goRowBits
}
