// Package notation writes games in the formats that other programs read: PGN for chess and SGF for go.
// Both are UTF-8, and several games may be written one after another to one file.
package notation

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"cradle-gateway/games"
)

// Ending is what decided a finished game.
type Ending int

// The endings.
const (
	Normal Ending = iota // by the rules of the game, its cap on moves included
	Resignation
	Time
	Forfeit
)

// Header is what a record says beside the moves.
type Header struct {
	Event, Site string
	Date        time.Time // written as the day in UTC; zero if unknown
	Round       string
	Players     [2]string // by seat
	// Winner is a seat or games.Draw. It and Ending count only if the game is Finished.
	Winner   int
	Finished bool
	Ending   Ending
}

func (h Header) check() error {
	switch {
	case !h.Finished:
	case h.Winner != games.Draw && h.Winner != 0 && h.Winner != 1:
		return fmt.Errorf("the winner must be seat 0, seat 1 or a draw, not %d", h.Winner)
	case h.Ending < Normal || h.Ending > Forfeit:
		return errors.New("unknown ending")
	}
	return nil
}

// oneLine turns control characters into spaces, since neither format can escape them.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func illegal(ply int, err error) error { return fmt.Errorf("move %d: %w", ply+1, err) }
