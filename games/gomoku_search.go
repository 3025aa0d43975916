package games

import (
	"slices"
	"time"
)

const (
	gomokuPrice  = 4 * time.Microsecond
	gomokuJitter = 6
	gomokuWidth  = 10 // how many moves are tried from a position
	// A span is five cells in a line. They run across and down, then along both diagonals.
	gomokuSpans = 2*GomokuSize*(GomokuSize-4) + 2*(GomokuSize-4)*(GomokuSize-4)
)

// By the stones in a span that only one seat has entered: its worth, and that of one more stone in it.
var (
	spanWorth = [...]int{0, 1, 8, 40, 200}
	spanUrge  = [...]int{0, 2, 12, 70, 1000}
)

var spanCells, spansThrough = func() (cells [][5]int, through [gomokuCells][]int) {
	for at := range gomokuCells {
		for _, line := range gomokuLines {
			row, column := at/GomokuSize+4*line[0], at%GomokuSize+4*line[1]
			if column < 0 || max(row, column) >= GomokuSize {
				continue
			}
			var span [5]int
			for i := range span {
				span[i] = at + i*(line[0]*GomokuSize+line[1])
				through[span[i]] = append(through[span[i]], len(cells))
			}
			cells = append(cells, span)
		}
	}
	return cells, through
}()

// gomokuNode codes a move as its cell.
type gomokuNode struct {
	Gomoku
	stones [gomokuSpans][2]uint8 // in each span, by seat
}

func newGomokuNode(g *Gomoku) gomokuNode {
	n := gomokuNode{Gomoku: *g}
	for at, stone := range g.cells {
		if stone != 0 {
			n.count(at, int(stone)-1)
		}
	}
	return n
}

func (n *gomokuNode) count(at, seat int) {
	for _, span := range spansThrough[at] {
		n.stones[span][seat]++
	}
}

func (n gomokuNode) code(m Move) (int, bool) {
	if n.Play(m) != nil {
		return 0, false
	}
	return *m.At, true
}

func (n gomokuNode) child(at int) gomokuNode {
	n.count(at, n.Turn())
	n.place(at)
	return n
}

func (n gomokuNode) open(m *meter, depth, beta int, moves []branch) (int, []branch) {
	m.spend(gomokuPrice)
	if n.won {
		return -winScore, nil
	}
	if n.over() {
		return 0, nil
	}
	seat := n.Turn()
	var worth, longest [2]int
	for _, stones := range &n.stones {
		if (stones[0] == 0) != (stones[1] == 0) {
			for side, count := range stones {
				worth[side], longest[side] = worth[side]+spanWorth[count], max(longest[side], int(count))
			}
		}
	}
	for _, side := range [...]int{seat, 1 - seat} {
		if longest[side] == 4 {
			return mustMove, n.extending(side, 4, moves)[:1]
		}
	}
	if depth > 0 {
		return mustMove, n.candidates(moves)
	}
	standing := worth[seat]*3/2 - worth[1-seat] // the mover's lines grow first
	if standing < beta && longest[seat] == 3 && depth > -4 {
		moves = n.extending(seat, 3, moves)
	}
	return standing, moves
}

// extending lists the empty cells of the spans that hold so many stones of a seat, and no others.
func (n *gomokuNode) extending(seat int, count uint8, moves []branch) []branch {
	for span, stones := range &n.stones {
		if stones[seat] == count && stones[1-seat] == 0 {
			for _, at := range spanCells[span] {
				if n.cells[at] == 0 && !slices.Contains(moves, branch{code: at}) {
					moves = append(moves, branch{code: at})
				}
			}
		}
	}
	return moves
}

// candidates are the cells that do most to lengthen the mover's lines and to block the other's.
func (n *gomokuNode) candidates(moves []branch) []branch {
	var urges [gomokuCells]int
	seat := n.Turn()
	for span, stones := range &n.stones {
		if (stones[0] == 0) != (stones[1] == 0) {
			for _, at := range spanCells[span] {
				urges[at] += 5*spanUrge[stones[seat]] + 4*spanUrge[stones[1-seat]]
			}
		}
	}
	for at, urge := range &urges {
		if n.cells[at] != 0 {
			continue
		}
		move := branch{code: at, urge: urge - offCentre(at, GomokuSize)}
		if len(moves) < gomokuWidth || move.urge > moves[gomokuWidth-1].urge {
			place, _ := slices.BinarySearchFunc(moves, move, byUrge)
			moves = slices.Insert(moves[:min(len(moves), gomokuWidth-1)], place, move)
		}
	}
	return moves
}

// offCentre counts the rings between a cell of a square board and its middle.
func offCentre(at, size int) int {
	row, column := at/size, at%size
	return (size-1)/2 - min(row, column, size-1-row, size-1-column)
}
