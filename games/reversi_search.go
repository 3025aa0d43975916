package games

import (
	"math/bits"
	"time"
)

const (
	reversiPrice  = 300 * time.Nanosecond
	reversiJitter = 8
	reversiPass   = reversiCells // its code; any other move's is its cell

	reversiCorners = 1 | 1<<7 | 1<<56 | 1<<63
	reversiRim     = 0xff818181818181ff
)

type reversiNode struct{ Reversi }

func (r reversiNode) code(m Move) (int, bool) {
	switch {
	case r.Play(m) != nil:
		return 0, false
	case m.Pass:
		return reversiPass, true
	}
	return *m.At, true
}

func (r reversiNode) child(code int) reversiNode {
	if code == reversiPass {
		r.pass()
	} else {
		r.place(code)
	}
	return r
}

func (r reversiNode) open(m *meter, depth, _ int, moves []branch) (int, []branch) {
	m.spend(reversiPrice)
	own, other := r.openings(r.turn), r.openings(1-r.turn)
	vacant := ^(r.discs[0] | r.discs[1])
	risky := touching(vacant & reversiCorners)
	switch {
	case own|other == 0:
		// Above any promise, yet short of winScore, so that the search goes on to widen the margin.
		return (bits.OnesCount64(r.discs[r.turn]) - bits.OnesCount64(r.discs[1-r.turn])) * (winScore / 4 / reversiCells), nil
	case own == 0:
		return mustMove, append(moves, branch{code: reversiPass})
	case depth <= 0:
		frontier := touching(vacant)
		return reversiPromise(r.discs[r.turn], own, risky, frontier) - reversiPromise(r.discs[1-r.turn], other, risky, frontier), nil
	}
	for ; own != 0; own &= own - 1 {
		at := bits.TrailingZeros64(own)
		moves = append(moves, branch{code: at, urge: 100*int(uint64(reversiCorners)>>at&1) - 20*int(risky>>at&1)})
	}
	return mustMove, moves
}

// reversiPromise favours corners and room to move. It shuns cells beside an empty corner, and discs open to flanking.
func reversiPromise(discs, openings, risky, frontier uint64) int {
	safe := discs & reversiCorners
	for range 3 {
		safe |= touching(safe) & discs & reversiRim
	}
	return 150*bits.OnesCount64(discs&reversiCorners) + 20*bits.OnesCount64(safe) +
		10*bits.OnesCount64(openings) + 40*bits.OnesCount64(openings&reversiCorners) -
		25*bits.OnesCount64(discs&risky) - 45*bits.OnesCount64(discs&risky&^reversiRim) - 6*bits.OnesCount64(discs&frontier)
}

// touching is the cells and all that are next to them.
func touching(cells uint64) uint64 {
	const leftColumn = 0x0101010101010101
	cells |= cells<<1&^leftColumn | cells&^leftColumn>>1
	return cells | cells<<ReversiSize | cells>>ReversiSize
}
