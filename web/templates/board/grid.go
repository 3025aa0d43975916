package board

import (
	"fmt"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// spot is a cell of a board, counted from the top left.
type spot struct{ column, row int }

// grid is the board of a game that is played with discs or stones.
type grid struct {
	columns, rows int
	cells         []int
}

func gridOf(m resource.Match) grid {
	rules, _ := games.Lookup(m.Game) // only a known game is drawn
	return grid{rules.Columns, rules.Rows, m.Board}
}

func (g grid) spot(at int) spot { return spot{at % g.columns, at / g.columns} }

// seatAt is the seat whose piece is in a spot, or -1.
func (g grid) seatAt(s spot) int {
	if s.column < 0 || s.column >= g.columns || s.row < 0 || s.row*g.columns+s.column >= len(g.cells) {
		return -1
	}
	return g.cells[s.row*g.columns+s.column] - 1
}

func (g grid) heldBy(seat int) (spots []spot) {
	for at, cell := range g.cells {
		if cell == seat+1 {
			spots = append(spots, g.spot(at))
		}
	}
	return spots
}

// lines gives the two ends of each unbroken line of at least so many of one seat's pieces.
func (g grid) lines(least int) (ends [][2]spot) {
	for at := range g.cells {
		from := g.spot(at)
		seat := g.seatAt(from)
		for _, way := range [...]spot{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
			along := func(steps int) spot { return spot{from.column + steps*way.column, from.row + steps*way.row} }
			if seat < 0 || g.seatAt(along(-1)) == seat {
				continue
			}
			length := 1
			for g.seatAt(along(length)) == seat {
				length++
			}
			if length >= least {
				ends = append(ends, [2]spot{from, along(length - 1)})
			}
		}
	}
	return ends
}

// ruling is a path of so many lines each way, one unit apart, from the origin.
func ruling(lines int) string {
	var path strings.Builder
	for i := range lines {
		fmt.Fprintf(&path, "M0 %dh%dM%[1]d 0v%[2]d", i, lines-1)
	}
	return path.String()
}

// vertices lists spots for a polyline that draws a marker on each, which takes a few bytes a spot.
// The first and last vertex get no marker-mid, so they are spares.
func vertices(spots []spot) string {
	var points strings.Builder
	for _, s := range spots {
		fmt.Fprintf(&points, "%d,%d ", s.column, s.row)
	}
	return "-1,-1 " + points.String() + "-1,-1"
}
