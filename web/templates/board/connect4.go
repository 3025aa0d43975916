package board

import (
	"fmt"
	"strconv"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

const columns, rows = games.Connect4Columns, games.Connect4Rows

var discColours = [...]string{"red", "yellow"}

// connect4Face is the front of the board, with holes that the discs show through as they fall.
// Its origin is the middle of the top left hole.
var connect4Face = func() string {
	path := fmt.Sprintf("M-.4-.6h%d.8q.2 0 .2.2v%d.8q0 .2-.2.2h-%[1]d.8q-.2 0-.2-.2v-%[2]d.8q0-.2.2-.2z", columns-1, rows-1)
	for at := range columns * rows {
		path += fmt.Sprintf("M%d %.1fa.4.4 0 1 0 .001 0z", at%columns, float64(at/columns)-0.4)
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

func nameDrop(move games.Move) string {
	if move.Column == nil || *move.Column < 0 || *move.Column >= columns {
		return ""
	}
	return strconv.Itoa(*move.Column + 1)
}

// discsIn lists a column's discs from the bottom.
func discsIn(board grid, column int) string {
	var discs []string
	for row := rows - 1; board.seatAt(spot{column, row}) >= 0; row-- {
		discs = append(discs, discColours[board.seatAt(spot{column, row})])
	}
	return strings.Join(discs, ", ")
}

func columnTargets(v View, legal []games.Move) []target {
	targets := make([]target, columns)
	for column := range targets {
		targets[column] = target{name: fmt.Sprint("Column ", column+1), holds: discsIn(gridOf(v.Match), column)}
	}
	for _, move := range legal {
		if name := nameDrop(move); name != "" {
			targets[*move.Column].moves = []string{name}
		}
	}
	return targets
}

// describeConnect4 gives the position in words, for someone who cannot see it.
func describeConnect4(m resource.Match) string {
	words := []string{"Connect Four board"}
	for column := range columns {
		if discs := discsIn(gridOf(m), column); discs != "" {
			words = append(words, fmt.Sprintf("Column %d, from the bottom: %s", column+1, discs))
		}
	}
	return strings.Join(words, ". ")
}
