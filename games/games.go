// Package games holds the rules of Guild Tower's table games. It is pure: one
// copy serves the sandbox, the gateway's own tables, the bots and replays.
package games

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrIllegalMove is returned by Play, which then leaves the game unchanged.
var ErrIllegalMove = errors.New("illegal move")

// Move is one choice at a table, with Cradle's field names.
type Move struct {
	Column *int `json:"column,omitempty"`
}

// Draw is the Winner of a game that nobody won.
const Draw = -1

// Outcome is how a game ended.
type Outcome struct {
	Winner int // a seat, or Draw
	Reason string
}

// Game is a game in progress between seat 0, which moves first, and seat 1.
type Game interface {
	// Turn is the seat to move.
	Turn() int
	// Legal lists the moves open to that seat; none once the game is over.
	Legal() []Move
	// Play makes a move for that seat.
	Play(Move) error
	// Board lists the cells row by row from the top left: 0 empty, else seat + 1.
	Board() []int
	// Outcome reports whether the game is over, and how.
	Outcome() (Outcome, bool)
}

// Rules describes one kind of game.
type Rules struct {
	Name  string // as Cradle's play command spells it
	Title string
	// MovesEach is the most moves that one seat can make, which bounds a match's cost.
	MovesEach int
	New       func() Game
}

var catalogue = map[string]Rules{
	"connect4": {
		Name: "connect4", Title: "Connect Four", MovesEach: Connect4Columns * Connect4Rows / 2,
		New: func() Game { return new(Connect4) },
	},
}

// Names lists the known games in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(catalogue)) }

// Lookup finds a game by its name.
func Lookup(name string) (Rules, error) {
	rules, ok := catalogue[name]
	if !ok {
		return Rules{}, fmt.Errorf("must be one of: %s", strings.Join(Names(), ", "))
	}
	return rules, nil
}
