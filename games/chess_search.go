package games

import (
	"time"

	"github.com/corentings/chess/v2"
)

const (
	chessPrice     = 1200 * time.Nanosecond // to make a move and judge the result
	chessMovePrice = 850 * time.Nanosecond  // for each move that the library generates
	chessJitter    = 10
)

// chessNode puts off generating its moves, which is most of a search's cost, until they are wanted.
// It codes a move by its squares and promotion.
type chessNode struct {
	game    *Chess // its moves are nil, and its past is its parent's, until then
	squares [chessSquares]chess.Piece
	inCheck bool
	root    bool
}

func newChessNode(game *Chess) chessNode {
	n := chessNode{game: game, root: true}
	n.readSquares()
	return n
}

func (n *chessNode) readSquares() {
	for square := range n.squares {
		n.squares[square] = n.game.position.Board().Piece(chess.Square(square))
	}
}

func chessCode(m *chess.Move) int { return int(m.Promo())<<12 | int(m.S1())<<6 | int(m.S2()) }

// code takes a promotion that names no piece for one to a queen.
func (n chessNode) code(m Move) (int, bool) {
	found := n.game.find(m)
	if found == nil && m.Promotion == "" {
		m.Promotion = "q"
		found = n.game.find(m)
	}
	if found == nil {
		return 0, false
	}
	return chessCode(found), true
}

func (n chessNode) child(code int) chessNode {
	i := 0
	for chessCode(&n.game.moves[i]) != code {
		i++
	}
	m := &n.game.moves[i]
	n.game = &Chess{position: n.game.position.Update(m), past: n.game.past, plies: n.game.plies + 1}
	n.root, n.inCheck = false, m.HasTag(chess.Check)
	if m.HasTag(chess.KingSideCastle | chess.QueenSideCastle | chess.EnPassant) {
		n.readSquares()
	} else {
		n.squares[m.S1()], n.squares[m.S2()] = chess.NoPiece, n.game.position.Board().Piece(m.S2())
	}
	return n
}

func (n chessNode) open(m *meter, depth, beta int, moves []branch) (int, []branch) {
	m.spend(chessPrice)
	floor := mustMove
	if depth <= 0 && !n.inCheck {
		if floor = chessPromise(&n.squares, n.game.Turn()); floor >= beta {
			return floor, nil
		}
	}
	if !n.root {
		*n.game = chessAt(n.game.position, n.game.past, n.game.plies)
		m.spend(chessMovePrice * time.Duration(8+len(n.game.moves)))
		outcome, over := n.game.Outcome()
		if over && outcome.Winner != Draw {
			return -winScore, nil
		}
		// Whoever could bring a position back once can do it again.
		if over || n.game.occurrences() > 1 {
			return 0, nil
		}
	}
	for i := range n.game.moves {
		move := &n.game.moves[i]
		gain := pieceWorth[n.squares[move.S2()].Type()] + pieceWorth[move.Promo()]
		urge := 0
		if gain > 0 {
			urge = gain - pieceWorth[n.squares[move.S1()].Type()]/20
		} else if move.HasTag(chess.Check) {
			urge = killerUrge / 2
		}
		if floor == mustMove || gain > 0 && depth > -4 {
			moves = append(moves, branch{code: chessCode(move), urge: urge})
		}
	}
	return floor, moves
}
