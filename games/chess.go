package games

import (
	"slices"
	"strings"

	"github.com/corentings/chess/v2"
)

const (
	chessSize    = 8
	chessSquares = chessSize * chessSize
	chessPlyCap  = 180
)

// Chess is a chess position, with what the repetition rule needs of its past.
//
// A table has no move for claiming a draw, so the only draws are those that need no claim: stalemate,
// insufficient material, fivefold repetition, 75 moves each without a capture or a pawn move, and
// the cap of 180 plies. Threefold repetition and the 50-move rule end nothing. Mate on the last ply wins.
type Chess struct {
	// Copies share all three, so none is written to once the position is made.
	position *chess.Position
	moves    []chess.Move
	past     *chessPast
	plies    int
}

// chessPast lists the positions since the last capture or pawn move, the present one first.
type chessPast struct {
	key     chessKey
	earlier *chessPast
}

// chessKey is what must be equal for a position to count as repeated.
type chessKey struct {
	board     chess.Board
	turn      chess.Color
	castling  chess.CastleRights
	enPassant bool
}

// The library reads every FEN, that of the start too, through one unguarded buffer, so it is read only once.
var chessStart = chessAt(chess.StartingPosition(), nil, 0)

// NewChess gives the starting position.
func NewChess() *Chess { return new(chessStart) }

func chessAt(position *chess.Position, past *chessPast, plies int) Chess {
	moves := chessMoves(position)
	key := chessKey{board: *position.Board(), turn: position.Turn(), castling: position.CastleRights()}
	for i := range moves {
		key.enPassant = key.enPassant || moves[i].HasTag(chess.EnPassant)
	}
	if position.HalfMoveClock() == 0 {
		past = nil
	}
	return Chess{position: position, moves: moves, past: &chessPast{key, past}, plies: plies}
}

// chessMoves is ValidMoves with a fault mended: once promotion to a queen gives check, the library tags
// the lesser promotions as checks too, which would forbid castling and turn stalemate into mate.
func chessMoves(position *chess.Position) []chess.Move {
	moves := position.ValidMoves()
	for i := range moves {
		if m := &moves[i]; m.Promo() != chess.NoPieceType && m.HasTag(chess.Check) {
			if retagged, err := (chess.UCINotation{}).Decode(position, m.String()); err == nil {
				*m = *retagged
			}
		}
	}
	return moves
}

// The library counts squares from a1, and Cradle from a8.
const flipRanks = chessSquares - chessSize

func fromLibrary(m *chess.Move) Move {
	return Move{From: new(int(m.S1()) ^ flipRanks), To: new(int(m.S2()) ^ flipRanks), Promotion: m.Promo().String()}
}

// find gives the library's form of a legal move, or nil.
func (c *Chess) find(m Move) *chess.Move {
	if _, over := c.Outcome(); over || m.From == nil {
		return nil
	}
	for i := range c.moves {
		if found := &c.moves[i]; int(found.S1())^flipRanks == *m.From && fromLibrary(found).Equal(m) {
			return found
		}
	}
	return nil
}

// Turn implements Game.
func (c *Chess) Turn() int {
	if c.position.Turn() == chess.White {
		return 0
	}
	return 1
}

// Legal implements Game. Castling is the king's move of two squares.
func (c *Chess) Legal() []Move {
	if _, over := c.Outcome(); over {
		return nil
	}
	moves := make([]Move, len(c.moves))
	for i := range c.moves {
		moves[i] = fromLibrary(&c.moves[i])
	}
	return moves
}

// Play implements Game.
func (c *Chess) Play(m Move) error {
	found := c.find(m)
	if found == nil {
		return ErrIllegalMove
	}
	*c = chessAt(c.position.Update(found), c.past, c.plies+1)
	return nil
}

// SAN writes a legal move in standard algebraic notation, such as Nbd2 or exd8=Q+.
func (c *Chess) SAN(m Move) (string, error) {
	found := c.find(m)
	if found == nil {
		return "", ErrIllegalMove
	}
	return chess.AlgebraicNotation{}.Encode(c.position, found), nil
}

// FEN writes the position in Forsyth-Edwards notation.
func (c *Chess) FEN() string { return c.position.String() }

// View implements Game.
func (c *Chess) View(int) View {
	pieces := make([]string, chessSquares)
	for at := range pieces {
		piece := c.position.Board().Piece(chess.Square(at ^ flipRanks))
		if pieces[at] = piece.Type().String(); piece.Color() == chess.White {
			pieces[at] = strings.ToUpper(pieces[at])
		}
	}
	return View{Pieces: pieces}
}

// Outcome implements Game.
func (c *Chess) Outcome() (Outcome, bool) {
	drawn := func(reason string) (Outcome, bool) { return Outcome{Winner: Draw, Reason: reason}, true }
	switch {
	case len(c.moves) == 0 && c.position.Status() == chess.Checkmate:
		return Outcome{Winner: 1 - c.Turn(), Reason: "checkmate"}, true
	case len(c.moves) == 0:
		return drawn("stalemate")
	case !canMate(c.position.Board()):
		return drawn("insufficient material")
	case c.occurrences() >= 5:
		return drawn("fivefold repetition")
	case c.position.HalfMoveClock() >= 150:
		return drawn("75-move rule")
	case c.plies >= chessPlyCap:
		return drawn("move limit")
	}
	return Outcome{}, false
}

// occurrences counts the times that this position has stood on the board, this one included.
func (c *Chess) occurrences() (n int) {
	for past := c.past; past != nil; past = past.earlier {
		if past.key == c.past.key {
			n++
		}
	}
	return n
}

// canMate is false if the kings have only one knight between them, or only bishops on one colour of square.
// The library keeps its own test inside its Game, which cannot be copied cheaply.
func canMate(board *chess.Board) bool {
	var knights int
	var bishopOn [2]bool
	for square := range chess.Square(chessSquares) {
		switch board.Piece(square).Type() {
		case chess.Pawn, chess.Rook, chess.Queen:
			return true
		case chess.Knight:
			knights++
		case chess.Bishop:
			bishopOn[(int(square.File())+int(square.Rank()))%2] = true
		}
	}
	return knights > 1 || knights == 1 && slices.Contains(bishopOn[:], true) || bishopOn[0] && bishopOn[1]
}
