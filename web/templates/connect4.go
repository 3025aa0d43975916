package templates

import (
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

func (s spot) x() int { return rim + s.column*cellSize + cellSize/2 }
func (s spot) y() int { return rim + s.row*cellSize + cellSize/2 }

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

// lastDrop is where the last move's disc lies, which is the top of its column. It is nil if that is not known.
func lastDrop(m resource.Match) *spot {
	if column := lastMove(m).Column; column != nil {
		board := gridOf(m)
		for row := range rows {
			if s := (spot{*column, row}); board.seatAt(s) >= 0 {
				return &s
			}
		}
	}
	return nil
}

func nameDrop(_ resource.Match, move games.Move) string {
	if move.Column == nil {
		return ""
	}
	return fmt.Sprint("column ", *move.Column+1)
}

// describeConnect4 gives the position in words, for someone who cannot see it.
func describeConnect4(m resource.Match) string {
	words, board := []string{"Connect Four board"}, gridOf(m)
	for column := range columns {
		var discs []string
		for row := rows - 1; board.seatAt(spot{column, row}) >= 0; row-- {
			discs = append(discs, discColours[board.seatAt(spot{column, row})])
		}
		if discs != nil {
			words = append(words, fmt.Sprintf("Column %d, from the bottom: %s", column+1, strings.Join(discs, ", ")))
		}
	}
	return strings.Join(words, ". ")
}
