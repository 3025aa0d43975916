// Package board draws the six games as SVG, and names their cells and moves.
//
// Every board is square and has no ids, so that any number can share a page. Their shapes come from Shapes.
package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a-h/templ"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// View is a match and how it is looked at.
type View struct {
	resource.Match
	// Large boards have coordinates.
	Large bool
	// Flipped puts the second seat nearest to the viewer.
	Flipped bool
	// OwnHand is the nearest seat's cards, for the person who plays them.
	OwnHand []int
}

// look is how one game is drawn and spoken of.
type look struct {
	// draw gives an empty board if the match has no position.
	draw  func(View) templ.Component
	piece func(seat int) templ.Component
	sides [2]string
	// name spells a move as it is typed, or gives "" if it is not one of this game's.
	name func(games.Move) string
	// targets lays out what a player clicks, in the order in which they are seen.
	targets func(View, []games.Move) []target
	// tally is the score before the end, if the game has one.
	tally func(resource.Match) string
	// opening is some first moves, as they are typed.
	opening []string
}

var looks = map[string]look{
	"chess": {
		draw: chessBoard, piece: chessPiece, sides: chessColours, name: nameChessMove, targets: chessTargets, tally: weighMaterial,
		opening: strings.Fields("e2e4 e7e5 g1f3 b8c6 f1b5"),
	},
	"connect4": {
		draw: connect4Board, piece: connect4Piece, sides: discColours, name: nameDrop, targets: columnTargets,
		opening: strings.Fields("4 4 3 5 5 4 2 1 3 6 4"),
	},
	"go":     goStyle.look("E5 C4 D3 C3 D6 G4 G6 F3 C6 D2"),
	"gomoku": gomokuStyle.look("H8 I9 I7 G9 H9 H7 J8 G8 I6 G7 G10 F6"),
	"poker": {
		draw: pokerTable, piece: pokerChip, sides: [2]string{"first seat", "second seat"}, name: nameDraw,
		opening: []string{NameDiscard(nil), NameDiscard(nil)},
	},
	"reversi": {
		draw: reversiBoard, piece: stonePiece, sides: stoneColours, name: reversiNames.move, targets: reversiNames.targets, tally: countDiscs,
		opening: strings.Fields("f5 d6 c3 d3 c4 f4 f6 f3"),
	},
}

// Title is a game's name for people. An unknown game goes by its name in Cradle.
func Title(game string) string {
	rules, _ := games.Lookup(game)
	return cmp.Or(rules.Title, game)
}

// Side is what the player in a seat is called, such as "white".
func Side(game string, seat int) string { return looks[game].sides[seat] }

// Example is a move as it is typed.
func Example(game string) string { return looks[game].opening[0] }

// Piece stands for the player in a seat.
func Piece(game string, seat int) templ.Component {
	if l, known := looks[game]; known {
		return l.piece(seat)
	}
	return templ.NopComponent
}

// Tally is the score as it stands, or "" in a game that has none before its end.
func Tally(m resource.Match) string {
	if tally := looks[m.Game].tally; tally != nil && hasPosition(m) {
		return tally(m)
	}
	return ""
}

func hasPosition(m resource.Match) bool { return len(m.Board)+len(m.Pieces)+len(m.Hands) > 0 }

// read gives the zero value for a move in a shape that only Cradle knows.
func read(written resource.Move) (move games.Move) {
	if data, err := json.Marshal(written); err != nil || json.Unmarshal(data, &move) != nil {
		return games.Move{}
	}
	return move
}

func readAll[Written ~map[string]json.RawMessage](written []Written) []games.Move {
	moves := make([]games.Move, len(written))
	for i, move := range written {
		moves[i] = read(resource.Move(move))
	}
	return moves
}

// lastMove is the zero value before the first move, and when the last one listed may not be the last one made.
func lastMove(m resource.Match) games.Move {
	if len(m.Moves) == 0 || m.MovesMissing {
		return games.Move{}
	}
	return read(m.Moves[len(m.Moves)-1])
}

// frame is the view box of so many cells each way, each one unit wide, with a rim around them.
// A large board's rim is a twentieth of its side, which is where play-match.css expects the cells to begin.
func (v View) frame(cells int) string {
	rim := float64(cells) / 50
	if v.Large {
		rim = float64(cells) / 18
	}
	return fmt.Sprintf("%.3f %.3[1]f %.3f %.3[2]f", -rim, float64(cells)+2*rim)
}
