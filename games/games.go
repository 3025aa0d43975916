// Package games holds the rules of Guild Tower's table games. It is pure: one
// copy serves the sandbox, the gateway's own tables, the bots and replays.
//
// Every position type is a value: a copy is independent of its original, and only Play changes one.
package games

import (
	"errors"
	"slices"
)

// ErrIllegalMove is returned by Play, which then leaves the game unchanged.
var ErrIllegalMove = errors.New("illegal move")

// Move is one choice at a table, with Cradle's field names.
type Move struct {
	At        *int   `json:"at,omitempty"`
	Column    *int   `json:"column,omitempty"`
	From      *int   `json:"from,omitempty"`
	To        *int   `json:"to,omitempty"`
	Promotion string `json:"promotion,omitempty"`
	Pass      bool   `json:"pass,omitempty"`
	// Discard is empty to keep every card, and nil in any game but poker.
	Discard []int `json:"discard,omitzero"`
}

// Equal reports whether both moves set the same fields to the same values.
func (m Move) Equal(other Move) bool {
	same := func(a, b *int) bool { return a == b || a != nil && b != nil && *a == *b }
	return same(m.At, other.At) && same(m.Column, other.Column) && same(m.From, other.From) && same(m.To, other.To) &&
		m.Promotion == other.Promotion && m.Pass == other.Pass &&
		(m.Discard == nil) == (other.Discard == nil) && slices.Equal(m.Discard, other.Discard)
}

// cell gives At, if the move says nothing else and lies on a board of that many cells.
func (m Move) cell(cells int) (at int, ok bool) {
	if m.At == nil || !m.Equal(Move{At: m.At}) {
		return 0, false
	}
	return *m.At, *m.At >= 0 && *m.At < cells
}

func (m Move) isPass() bool { return m.Equal(Move{Pass: true}) }

// Draw is the Winner of a game that nobody won.
const Draw = -1

// Outcome is how a game ended.
type Outcome struct {
	Winner int // a seat, or Draw
	Reason string
	// Score is in the game's own terms, seat 0 first: "43-21", "B+3.5", "two pair v. a pair". It may be empty.
	Score string
}

// winnerBy gives the Winner from seat 0's lead.
func winnerBy(lead int) int {
	switch {
	case lead > 0:
		return 0
	case lead < 0:
		return 1
	}
	return Draw
}

// Spectator is the seat of someone who only watches.
const Spectator = -1

// View is what one seat may see of a game. It shares no memory with the game.
type View struct {
	// Board lists the cells row by row from the top left: 0 empty, else seat + 1. Chess and poker have none.
	Board []int `json:"board,omitempty"`
	// Pieces lists the squares of a chess board from a8 to h1: "" empty, capitals White.
	Pieces []string `json:"pieces,omitempty"`
	// Hands holds each seat's cards in poker, all FaceDown until the showdown.
	Hands [][]int `json:"hands,omitempty"`
	// OwnHand is for that seat's eyes alone.
	OwnHand []int `json:"own_hand,omitempty"`
}

// boardOf lists a board's cells as View.Board does.
func boardOf(cells int, holds func(seat, cell int) bool) []int {
	board := make([]int, cells)
	for cell := range board {
		for seat := range 2 {
			if holds(seat, cell) {
				board[cell] = seat + 1
			}
		}
	}
	return board
}

// Game is a game in progress between seat 0, which moves first, and seat 1.
type Game interface {
	// Turn is the seat to move.
	Turn() int
	// Legal lists the moves open to that seat; none once the game is over.
	Legal() []Move
	// Play makes a move for that seat. It takes only a move that is Equal to one of Legal.
	Play(Move) error
	// View is what a seat, or a Spectator, may see.
	View(seat int) View
	// Outcome reports whether the game is over, and how.
	Outcome() (Outcome, bool)
}
