package games

import (
	"errors"
	"math/bits"
)

// The size of a Connect Four board.
const (
	Connect4Columns = 7
	Connect4Rows    = 6
)

// Each column takes one spare bit, so that a shifted line never wraps into the next.
const columnBits = Connect4Rows + 1

// Connect4 is a Connect Four position. The zero value is the empty board, and a copy is independent.
type Connect4 struct {
	discs [2]uint64 // by seat; bit column*columnBits + height
}

// Connect4FromBoard rebuilds a position from cells in the order of View.Board.
func Connect4FromBoard(cells []int) (Connect4, error) {
	var c Connect4
	if len(cells) != Connect4Columns*Connect4Rows {
		return c, errors.New("a Connect Four board has 42 cells")
	}
	for i, cell := range cells {
		if cell == 0 {
			continue
		}
		below := i + Connect4Columns
		if cell < 0 || cell > 2 || below < len(cells) && cells[below] == 0 {
			return Connect4{}, errors.New("not a Connect Four position")
		}
		c.discs[cell-1] |= cellBit(i)
	}
	if lead := bits.OnesCount64(c.discs[0]) - bits.OnesCount64(c.discs[1]); lead != 0 && lead != 1 {
		return Connect4{}, errors.New("the players did not take turns")
	}
	return c, nil
}

func cellBit(cell int) uint64 {
	return 1 << (cell%Connect4Columns*columnBits + Connect4Rows - 1 - cell/Connect4Columns)
}

func (c *Connect4) plies() int { return bits.OnesCount64(c.discs[0] | c.discs[1]) }

// landing is where a disc dropped in the column comes to rest, or 0 if the column is full.
func (c *Connect4) landing(column int) uint64 {
	bottom := uint64(1) << (column * columnBits)
	return ((c.discs[0] | c.discs[1]) + bottom) & (bottom<<Connect4Rows - bottom)
}

// lineSteps are the distances in bits between neighbours: up, both diagonals, across.
var lineSteps = [...]int{1, columnBits - 1, columnBits + 1, columnBits}

func hasFour(discs uint64) bool {
	for _, step := range lineSteps {
		if pairs := discs & (discs >> step); pairs&(pairs>>(2*step)) != 0 {
			return true
		}
	}
	return false
}

// Turn implements Game.
func (c *Connect4) Turn() int { return c.plies() % 2 }

// Legal implements Game.
func (c *Connect4) Legal() []Move {
	if _, over := c.Outcome(); over {
		return nil
	}
	moves := make([]Move, 0, Connect4Columns)
	for column := range Connect4Columns {
		if c.landing(column) != 0 {
			moves = append(moves, Move{Column: new(column)})
		}
	}
	return moves
}

// Play implements Game.
func (c *Connect4) Play(m Move) error {
	_, over := c.Outcome()
	if over || m.Column == nil || !m.Equal(Move{Column: m.Column}) ||
		*m.Column < 0 || *m.Column >= Connect4Columns || c.landing(*m.Column) == 0 {
		return ErrIllegalMove
	}
	c.discs[c.Turn()] |= c.landing(*m.Column)
	return nil
}

// View implements Game.
func (c *Connect4) View(int) View {
	return View{Board: boardOf(Connect4Columns*Connect4Rows, func(seat, cell int) bool { return c.discs[seat]&cellBit(cell) != 0 })}
}

// Outcome implements Game.
func (c *Connect4) Outcome() (Outcome, bool) {
	for seat, discs := range c.discs {
		if hasFour(discs) {
			return Outcome{Winner: seat, Reason: "four in a row"}, true
		}
	}
	if c.plies() == Connect4Columns*Connect4Rows {
		return Outcome{Winner: Draw, Reason: "full board"}, true
	}
	return Outcome{}, false
}
