package games

import (
	"slices"
	"strings"

	"github.com/corentings/chess/v2"
)

// Resume makes a position to search from a board alone, with seat to move. It knows no earlier boards,
// and of castling and en passant only what the offered moves show. It reports false for poker,
// and for a board on which that seat cannot be to move.
func (r Rules) Resume(view View, seat int, offered []Move) (Game, bool) {
	var game Game
	switch {
	case seat != 0 && seat != 1 || r.Hidden:
	case r.Name == "chess":
		game = resumeChess(view.Pieces, seat, offered)
	case len(view.Board) == r.Columns*r.Rows && within(view.Board, 0, 2):
		game = r.resumeBoard(view.Board, seat)
	}
	if game == nil || game.Turn() != seat {
		return nil, false
	}
	_, over := game.Outcome()
	return game, !over
}

func (r Rules) resumeBoard(board []int, seat int) Game {
	eachStone := func(put func(at, owner int)) (count int) {
		for at, cell := range board {
			if cell != 0 {
				put(at, cell-1)
				count++
			}
		}
		return count
	}
	switch game := r.New(Deal{}).(type) {
	case *Connect4:
		if read, err := Connect4FromBoard(board); err == nil {
			return &read
		}
	case *Gomoku:
		game.plies = eachStone(func(at, owner int) {
			game.cells[at] = uint8(owner + 1)
		})
		if slices.ContainsFunc(new(newGomokuNode(game)).stones[:], func(span [2]uint8) bool { return max(span[0], span[1]) == 5 }) {
			return nil
		}
		return game
	case *Reversi:
		*game = Reversi{turn: seat}
		eachStone(func(at, owner int) { game.discs[owner] |= 1 << at })
		return game
	case *Go:
		// Captures and passes leave no trace, so this is the fewest moves that can have been made.
		game.plies = eachStone(func(at, owner int) { game.stones[owner] = game.stones[owner].or(point(at)) })
		game.plies += (game.plies + seat) % 2
		for _, stones := range game.stones {
			if game.vacant().reach(stones) != stones {
				return nil
			}
		}
		return game
	}
	return nil
}

// resumeChess goes through the library's binary form, since its FEN reader is unsafe for concurrent use.
func resumeChess(pieces []string, seat int, offered []Move) Game {
	if !plausibleChess(pieces) {
		return nil
	}
	placed := map[chess.Square]chess.Piece{}
	for at, letter := range pieces {
		if letter != "" {
			placed[chess.Square(at^flipRanks)] = chess.WhiteKing + chess.Piece(strings.Index(pieceLetters, letter))
		}
	}
	data, err := chess.NewBoard(placed).MarshalBinary()
	passed, flags := chessRights(pieces, seat, offered)
	position := new(chess.Position)
	// After the board: the halfmove clock, the move's number in two bytes, the en passant square and the flags.
	if err != nil || position.UnmarshalBinary(append(data, 0, 0, 1, passed, flags)) != nil {
		return nil
	}
	game := chessAt(position, nil, 0)
	for i := range game.moves {
		if placed[game.moves[i].S2()].Type() == chess.King {
			return nil
		}
	}
	return &game
}

// pieceLetters is in the order of the library's pieces.
const pieceLetters = "KQRBNPkqrbnp"

// plausibleChess refuses boards that no game reaches, on which the library and engines may crash.
func plausibleChess(pieces []string) bool {
	var counts [len(pieceLetters)]int
	for at, letter := range pieces {
		if letter == "" {
			continue
		}
		kind := strings.Index(pieceLetters, letter)
		if len(letter) != 1 || kind < 0 || strings.EqualFold(letter, "p") && (at < chessSize || at >= flipRanks) {
			return false
		}
		counts[kind]++
	}
	for n := range slices.Chunk(counts[:], len(counts)/2) {
		promoted := max(0, n[1]-1) + max(0, n[2]-2) + max(0, n[3]-2) + max(0, n[4]-2)
		if n[0] != 1 || n[5]+promoted > chessSize {
			return false
		}
	}
	return len(pieces) == chessSquares
}

// chessRights reads the mover's castling and en passant from the offered moves, in the library's binary form.
func chessRights(pieces []string, seat int, offered []Move) (passed, flags byte) {
	const kingSide, queenSide, blackToMove, enPassant = 1, 2, 16, 32
	king, rook, pawn, rivalPawn, home, behind := "K", "R", "P", "p", 60, chessSize
	if seat == 1 {
		king, rook, pawn, rivalPawn, home, behind, flags = "k", "r", "p", "P", 4, -chessSize, blackToMove
	}
	passed = 0xff // no square
	for _, m := range offered {
		if m.From == nil || m.To == nil || !within([]int{*m.From, *m.To}, 0, chessSquares-1) {
			continue
		}
		switch from, to := *m.From, *m.To; {
		case from == home && pieces[from] == king && to == home+2 && pieces[home+3] == rook:
			flags |= kingSide << (2 * seat)
		case from == home && pieces[from] == king && to == home-2 && pieces[home-4] == rook:
			flags |= queenSide << (2 * seat)
		case pieces[from] == pawn && to/chessSize == 2+3*seat && pieces[to] == "" && pieces[to+behind] == rivalPawn:
			passed, flags = byte(to^flipRanks), flags|enPassant
		}
	}
	return passed, flags
}
