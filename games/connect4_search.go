package games

import "math/bits"

const (
	winScore   = 1000
	bottomRow  = (1<<(Connect4Columns*columnBits) - 1) / (1<<columnBits - 1)
	wholeBoard = bottomRow * (1<<Connect4Rows - 1)
	midColumn  = (1<<Connect4Rows - 1) << (Connect4Columns / 2 * columnBits)
)

// Trying the centre first lets alpha-beta cut sooner.
var centreFirst = [...]int{3, 2, 4, 1, 5, 0, 6}

// BestMoves searches depth plies ahead and returns every move that ties for best.
func (c *Connect4) BestMoves(depth int) []Move {
	var best []Move
	top := -2 * winScore
	for _, move := range c.Legal() {
		// A window that opens just under the best so far keeps ties exact.
		score := c.scoreDrop(c.landing(*move.Column), depth, top-1, 2*winScore)
		if score > top {
			top, best = score, nil
		}
		if score == top {
			best = append(best, move)
		}
	}
	return best
}

// scoreDrop is the worth of taking a cell, to the seat that is to move.
func (c *Connect4) scoreDrop(cell uint64, depth, alpha, beta int) int {
	seat, next := c.Turn(), *c
	next.discs[seat] |= cell
	switch {
	case hasFour(next.discs[seat]):
		return winScore + depth // sooner is better
	case next.discs[0]|next.discs[1] == wholeBoard:
		return 0
	case depth <= 1:
		return next.promise(seat) - next.promise(1-seat)
	}
	for _, column := range centreFirst {
		if reply := next.landing(column); reply != 0 {
			beta = min(beta, -next.scoreDrop(reply, depth-1, -beta, -alpha))
			if beta <= alpha {
				break
			}
		}
	}
	return beta
}

// promise weighs the empty cells that would complete a seat's four, and its hold on the centre.
func (c *Connect4) promise(seat int) int {
	own := c.discs[seat]
	var threats uint64
	for _, step := range lineSteps {
		before, after := own<<step&(own<<(2*step)), own>>step&(own>>(2*step))
		threats |= before&(own<<(3*step)|own>>step) | after&(own>>(3*step)|own<<step)
	}
	empty := wholeBoard &^ (c.discs[0] | c.discs[1])
	return 4*bits.OnesCount64(threats&empty) + bits.OnesCount64(own&midColumn)
}
