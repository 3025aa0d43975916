package templates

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

// cell gives "" for one that is off the board.
func (c coordinates) cell(at int) string {
	size := len(c.letters)
	if at < 0 || at >= size*size {
		return ""
	}
	row := size - at/size
	if c.fromTop {
		row = at/size + 1
	}
	return fmt.Sprintf("%c%d", c.letters[at%size], row)
}

func (c coordinates) move(_ resource.Match, move games.Move) string {
	switch {
	case move.Pass:
		return "pass"
	case move.At != nil:
		return c.cell(*move.At)
	}
	return ""
}

// describe gives a position in words, for someone who cannot see it.
func (c coordinates) describe(m resource.Match) string {
	words := titleOf(m.Game) + " board"
	for seat, colour := range stoneColours {
		var cells []string
		for at, cell := range m.Board {
			if cell == seat+1 {
				cells = append(cells, c.cell(at))
			}
		}
		if cells != nil {
			words += ". " + capitalised(colour) + ": " + strings.Join(cells, " ")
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

func (g goban) look() look { return look{board: g.board, piece: stonePiece, nameMove: g.move} }

// viewBox leaves a margin around the lines, which are one unit apart.
func (g goban) viewBox() string {
	return fmt.Sprintf("-.8 -.8 %.1f %.1[1]f", float64(len(g.letters))+0.6)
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
	return fmt.Sprintf("%d-%d", len(board.heldBy(0)), len(board.heldBy(1)))
}
