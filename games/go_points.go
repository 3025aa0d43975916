package games

import "math/bits"

// points is a set of points of a go board. Each row takes one spare bit, so that a shift never wraps into the next.
type points struct{ low, high uint64 }

const goRowBits = GoSize + 1

var allPoints = func() (all points) {
	for at := range goPoints {
		all = all.or(point(at))
	}
	return all
}()

func point(at int) points {
	bit := uint(at + at/GoSize)
	return points{1 << bit, 1 << (bit - 64)} // whichever shift is out of range gives 0
}

func (p points) or(q points) points      { return points{p.low | q.low, p.high | q.high} }
func (p points) and(q points) points     { return points{p.low & q.low, p.high & q.high} }
func (p points) without(q points) points { return points{p.low &^ q.low, p.high &^ q.high} }
func (p points) none() bool              { return p.low|p.high == 0 }
func (p points) has(at int) bool         { return !p.and(point(at)).none() }
func (p points) count() int              { return bits.OnesCount64(p.low) + bits.OnesCount64(p.high) }

// neighbours are the points next to any of p.
func (p points) neighbours() points {
	return points{
		p.low<<1 | p.low>>1 | p.high<<63 | p.low<<goRowBits | p.low>>goRowBits | p.high<<(64-goRowBits),
		p.high<<1 | p.high>>1 | p.low>>63 | p.high<<goRowBits | p.high>>goRowBits | p.low>>(64-goRowBits),
	}.and(allPoints)
}

// reach is the part of region that is joined to p through region itself.
func (p points) reach(region points) points {
	reached := p.neighbours().and(region)
	for {
		further := reached.or(reached.neighbours().and(region))
		if further == reached {
			return reached
		}
		reached = further
	}
}
