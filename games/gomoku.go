package games

// GomokuSize is the side of a gomoku board.
const GomokuSize = 15

const gomokuCells = GomokuSize * GomokuSize

// gomokuLines are the four directions of a line, as steps of row and column.
var gomokuLines = [...][2]int{{0, 1}, {1, 0}, {1, 1}, {1, -1}}

// Gomoku is a position of freestyle gomoku: five or more in a row win, and no move is forbidden.
// The zero value is the empty board.
type Gomoku struct {
	cells [gomokuCells]uint8 // 0 empty, else seat + 1
	plies int
	won   bool // by the last move
}

// Turn implements Game.
func (g *Gomoku) Turn() int { return g.plies % 2 }

func (g *Gomoku) over() bool { return g.won || g.plies == gomokuCells }

// Legal implements Game.
func (g *Gomoku) Legal() []Move {
	if g.over() {
		return nil
	}
	moves := make([]Move, 0, gomokuCells-g.plies)
	for at, stone := range g.cells {
		if stone == 0 {
			moves = append(moves, Move{At: new(at)})
		}
	}
	return moves
}

// Play implements Game.
func (g *Gomoku) Play(m Move) error {
	at, ok := m.cell(gomokuCells)
	if !ok || g.over() || g.cells[at] != 0 {
		return ErrIllegalMove
	}
	g.place(at)
	return nil
}

// place puts the next stone on an empty cell.
func (g *Gomoku) place(at int) {
	stone := uint8(g.Turn() + 1)
	g.cells[at] = stone
	g.plies++
	for _, line := range gomokuLines {
		if g.run(at, line[0], line[1], stone)+1+g.run(at, -line[0], -line[1], stone) >= 5 {
			g.won = true
		}
	}
}

// run counts the unbroken stones that lead away from a cell, without the cell itself.
func (g *Gomoku) run(at, down, right int, stone uint8) (length int) {
	row, column := at/GomokuSize+down, at%GomokuSize+right
	for min(row, column) >= 0 && max(row, column) < GomokuSize && g.cells[row*GomokuSize+column] == stone {
		row, column, length = row+down, column+right, length+1
	}
	return length
}

// View implements Game.
func (g *Gomoku) View(int) View {
	return View{Board: boardOf(gomokuCells, func(seat, cell int) bool { return int(g.cells[cell]) == seat+1 })}
}

// Outcome implements Game.
func (g *Gomoku) Outcome() (Outcome, bool) {
	switch {
	case g.won:
		return Outcome{Winner: 1 - g.Turn(), Reason: "five in a row"}, true
	case g.over():
		return Outcome{Winner: Draw, Reason: "full board"}, true
	}
	return Outcome{}, false
}
