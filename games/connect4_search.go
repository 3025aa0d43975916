package games

import (
	"math/bits"
	"time"
)

const (
	connect4Price  = 130 * time.Nanosecond
	connect4Jitter = 3

	bottomRow  = (1<<(Connect4Columns*columnBits) - 1) / (1<<columnBits - 1)
	wholeBoard = bottomRow * (1<<Connect4Rows - 1)
	midColumn  = (1<<Connect4Rows - 1) << (Connect4Columns / 2 * columnBits)
	midColumns = midColumn<<columnBits | midColumn | midColumn>>columnBits
	oddRows    = bottomRow * 0b010101 // counted from 1 at the bottom
)

var centreFirst = [...]int{3, 2, 4, 1, 5, 0, 6}

// connect4Node codes a move as its column.
type connect4Node struct{ Connect4 }

func (c connect4Node) code(m Move) (int, bool) {
	if c.Play(m) != nil {
		return 0, false
	}
	return *m.Column, true
}

func (c connect4Node) child(column int) connect4Node {
	c.discs[c.Turn()] |= c.landing(column)
	return c
}

func (c connect4Node) open(m *meter, depth, _ int, moves []branch) (int, []branch) {
	m.spend(connect4Price)
	seat := c.Turn()
	playable := ((c.discs[0] | c.discs[1]) + bottomRow) & wholeBoard
	if hasFour(c.discs[1-seat]) {
		return -winScore, nil
	}
	if playable == 0 {
		return 0, nil
	}
	own, other := c.threats(seat), c.threats(1-seat)
	switch {
	case playable&own != 0:
		playable &= own
	case playable&other != 0:
		playable &= other
	case depth <= 0:
		return c.promise(seat, own) - c.promise(1-seat, other), nil
	case playable&^(other>>1) != 0:
		playable &^= other >> 1 // a disc there would let the other seat win on top of it
	}
	for _, column := range centreFirst {
		if c.landing(column)&playable != 0 {
			moves = append(moves, branch{code: column})
		}
	}
	return mustMove, moves
}

// threats are the empty cells that would complete a seat's four.
func (c *Connect4) threats(seat int) (cells uint64) {
	own := c.discs[seat]
	for _, step := range lineSteps {
		before, after := own<<step&(own<<(2*step)), own>>step&(own>>(2*step))
		cells |= before&(own<<(3*step)|own>>step) | after&(own>>(3*step)|own<<step)
	}
	return cells & wholeBoard &^ (c.discs[0] | c.discs[1])
}

// promise weighs a seat's threats and its hold on the centre. As the board fills, odd rows fall to seat 0.
func (c *Connect4) promise(seat int, threats uint64) int {
	return 8*bits.OnesCount64(threats) + 12*bits.OnesCount64(threats&(oddRows<<seat)) +
		3*bits.OnesCount64(c.discs[seat]&midColumn) + 2*bits.OnesCount64(c.discs[seat]&midColumns)
}
