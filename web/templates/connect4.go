package templates

import (
	"encoding/json"
	"fmt"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

const (
	columns, rows = games.Connect4Columns, games.Connect4Rows
	// In the board's own units: the side of a cell, the radius of a hole, and the rim around the cells.
	cellSize, holeRadius, rim = 20, 8, 3
	boardWidth, boardHeight   = columns*cellSize + 2*rim, rows*cellSize + 2*rim
)

var discColours = [...]string{"red", "yellow"}

// spot is a cell of a Connect Four board, counted from the top left.
type spot struct{ column, row int }

func (s spot) x() int { return rim + s.column*cellSize + cellSize/2 }
func (s spot) y() int { return rim + s.row*cellSize + cellSize/2 }

// seatAt is the seat whose disc is in a spot, or -1.
func seatAt(cells []int, s spot) int {
	if s.column < 0 || s.column >= columns || s.row < 0 || s.row*columns+s.column >= len(cells) {
		return -1
	}
	return cells[s.row*columns+s.column] - 1
}

func allSpots() []spot {
	spots := make([]spot, columns*rows)
	for i := range spots {
		spots[i] = spot{i % columns, i / columns}
	}
	return spots
}

// connect4Face is the front of the board, with holes that the discs show through as they fall.
var connect4Face = func() string {
	path := fmt.Sprintf("M0 0H%dV%dH0z", boardWidth, boardHeight)
	for _, s := range allSpots() {
		path += fmt.Sprintf("M%d %da%[3]d %[3]d 0 1 0 .01 0z", s.x(), s.y()-holeRadius, holeRadius)
	}
	return path
}()

// lastDrop is where the last move's disc lies, which is the top of its column. It is nil before the first move.
func lastDrop(m resource.Match) *spot {
	var s spot
	if len(m.Moves) == 0 || json.Unmarshal(m.Moves[len(m.Moves)-1]["column"], &s.column) != nil {
		return nil
	}
	for s.row = range rows {
		if seatAt(m.Board, s) >= 0 {
			return &s
		}
	}
	return nil
}

// fours gives the two ends of each line of four or more through a disc.
func fours(cells []int, through spot) (lines [][2]spot) {
	reach := func(across, down int) (end spot, steps int) {
		for end = through; seatAt(cells, spot{end.column + across, end.row + down}) == seatAt(cells, through); steps++ {
			end = spot{end.column + across, end.row + down}
		}
		return end, steps
	}
	for _, way := range [...][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
		from, before := reach(-way[0], -way[1])
		if to, after := reach(way[0], way[1]); before+1+after >= 4 {
			lines = append(lines, [2]spot{from, to})
		}
	}
	return lines
}

// describeConnect4 gives the position in words, for someone who cannot see it.
func describeConnect4(m resource.Match) string {
	words := []string{"Connect Four board after " + count(len(m.Moves), "move")}
	if last := lastDrop(m); last != nil {
		words = append(words, fmt.Sprintf("The last was in column %d", last.column+1))
	}
	for column := range columns {
		var discs []string
		for row := rows - 1; seatAt(m.Board, spot{column, row}) >= 0; row-- {
			discs = append(discs, discColours[seatAt(m.Board, spot{column, row})])
		}
		if discs != nil {
			words = append(words, fmt.Sprintf("Column %d, from the bottom: %s", column+1, strings.Join(discs, ", ")))
		}
	}
	return strings.Join(words, ". ")
}
