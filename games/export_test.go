package games

import "github.com/corentings/chess/v2"

// ChessFrom sets up a position as if that many plies had led to it. It is not safe in a parallel test.
func ChessFrom(fen string, plies int) (*Chess, error) {
	position := new(chess.Position)
	if err := position.UnmarshalText([]byte(fen)); err != nil {
		return nil, err
	}
	return new(chessAt(position, nil, plies)), nil
}

// PokerWith deals the given hands.
func PokerWith(first, second Hand) *Poker { return &Poker{hands: [2]Hand{first, second}} }
