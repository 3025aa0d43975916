package board

import (
	"fmt"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

var stoneColours = [...]string{"black", "white"}

// coordinates is how a game's players name its cells.
type coordinates struct {
	letters string
	// fromTop is set if the first row is the top one.
	fromTop bool
}

var reversiNames = coordinates{letters: "abcdefgh", fromTop: true}

func (c coordinates) row(fromTop int) int {
	if c.fromTop {
		return fromTop + 1
	}
	return len(c.letters) - fromTop
}

// cell gives "" for one that is off the board.
func (c coordinates) cell(at int) string {
	size := len(c.letters)
	if at < 0 || at >= size*size {
		return ""
	}
	return fmt.Sprintf("%c%d", c.letters[at%size], c.row(at/size))
}

func (c coordinates) move(move games.Move) string {
	switch {
	case move.Pass:
		return "pass"
	case move.At != nil:
		return c.cell(*move.At)
	}
	return ""
}

func (c coordinates) targets(v View, legal []games.Move) []target {
	targets := make([]target, len(c.letters)*len(c.letters))
	for at := range targets {
		if targets[at].name = c.cell(at); at < len(v.Board) && v.Board[at] > 0 {
			targets[at].holds = stoneColours[v.Board[at]-1]
		}
	}
	for _, move := range legal {
		if move.At != nil && c.cell(*move.At) != "" {
			targets[*move.At].moves = []string{c.move(move)}
		}
	}
	return targets
}

// describe gives a position in words, for someone who cannot see it.
func (c coordinates) describe(m resource.Match) string {
	words := Title(m.Game) + " board"
	for seat, colour := range stoneColours {
		var cells []string
		for at, cell := range m.Board {
			if cell == seat+1 {
				cells = append(cells, c.cell(at))
			}
		}
		if cells != nil {
			words += ". In " + colour + ": " + strings.Join(cells, " ")
		}
	}
	return words
}

// goban is a wooden board on which stones stand where the lines cross.
type goban struct {
	coordinates
	stars []spot
	// winning is how many stones in a line win, if any number does.
	winning int
}

var (
	goStyle     = goban{coordinates{letters: "ABCDEFGHJ"}, []spot{{2, 2}, {6, 2}, {4, 4}, {2, 6}, {6, 6}}, 0}
	gomokuStyle = goban{coordinates{letters: "ABCDEFGHIJKLMNO"}, []spot{{3, 3}, {11, 3}, {7, 7}, {3, 11}, {11, 11}}, 5}
)

func (g goban) look(opening string) look {
	return look{draw: g.board, piece: stonePiece, sides: stoneColours, name: g.move, targets: g.targets, opening: strings.Fields(opening)}
}

// lastStone is where the last move's stone lies. It is nil after a pass, and if that is not known.
func lastStone(m resource.Match) *spot {
	if at, board := lastMove(m).At, gridOf(m); at != nil && board.seatAt(board.spot(*at)) >= 0 {
		return new(board.spot(*at))
	}
	return nil
}

func countDiscs(m resource.Match) string {
	board := gridOf(m)
	return fmt.Sprintf("Discs %d–%d", len(board.heldBy(0)), len(board.heldBy(1)))
}
