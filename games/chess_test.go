package games_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

func square(name string) int { return int('8'-name[1])*8 + int(name[0]-'a') }

func uci(move string) games.Move {
	return games.Move{From: new(square(move)), To: new(square(move[2:])), Promotion: move[4:]}
}

const chessStart = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

func chessAfter(t *testing.T, fen string, plies int, moves string) *games.Chess {
	t.Helper()
	game, err := games.ChessFrom(fen, plies)
	require.NoError(t, err)
	for move := range strings.FieldsSeq(moves) {
		require.NoError(t, game.Play(uci(move)), move)
	}
	return game
}

func TestChessHasThePublishedPerft(t *testing.T) {
	for i, want := range []int{20, 400, 8902, 197281} {
		require.Equal(t, want, perft(t, games.NewChess(), i+1))
	}
	for fen, want := range map[string]int{ // rich in castling, en passant and promotion
		"r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1": 97862,
		"8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1":                            2812,
		"r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1":     9467,
	} {
		require.Equal(t, want, perft(t, chessAfter(t, fen, 0, ""), 3), fen)
	}
}

func TestChessSquaresCountFromA8(t *testing.T) {
	game := games.NewChess()
	require.NoError(t, game.Play(games.Move{From: new(52), To: new(36)}))
	require.Equal(t, "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1", game.FEN())
	pieces := game.View(games.Spectator).Pieces
	require.Equal(t, []string{"r", "k", "P", "", "K", "R"}, []string{pieces[0], pieces[4], pieces[36], pieces[52], pieces[60], pieces[63]})
}

func TestChessCastling(t *testing.T) {
	const ready = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
	require.Equal(t, "2kr3r/8/8/8/8/8/8/R4RK1 w - - 2 2", chessAfter(t, ready, 0, "e1g1 e8c8").FEN())
	require.Error(t, chessAfter(t, ready, 0, "e1g1").Play(uci("e8g8")), "through check")
	require.Error(t, chessAfter(t, ready, 0, "h1h2 a8a7 h2h1 a7a8").Play(uci("e1g1")), "the rook has moved")
}

func TestChessEnPassantIsOpenForOneMove(t *testing.T) {
	const opening = "e2e4 a7a6 e4e5 d7d5 "
	require.Empty(t, chessAfter(t, chessStart, 0, opening+"e5d6").View(0).Pieces[square("d5")])
	require.Error(t, chessAfter(t, chessStart, 0, opening+"h2h3 h7h6").Play(uci("e5d6")))
}

func TestChessPromotionMustBeNamed(t *testing.T) {
	for _, piece := range []string{"q", "r", "b", "n"} {
		game := chessAfter(t, "8/P6k/7p/8/8/8/8/K7 w - - 0 1", 0, "")
		for _, move := range []string{"a7a8", "a7a8k", "a7a8Q", "a1a2q"} {
			require.ErrorIs(t, game.Play(uci(move)), games.ErrIllegalMove, move)
		}
		require.NoError(t, game.Play(uci("a7a8"+piece)))
		require.Equal(t, strings.ToUpper(piece), game.View(0).Pieces[0])
	}
}

func TestChessUnderpromotionIsNoCheckJustBecauseAQueenWouldBe(t *testing.T) {
	game := chessAfter(t, "4k2r/P7/8/8/8/8/8/K7 w k - 0 1", 0, "")
	for move, want := range map[string]string{"a7a8q": "a8=Q+", "a7a8r": "a8=R+", "a7a8b": "a8=B", "a7a8n": "a8=N"} {
		written, err := game.SAN(uci(move))
		require.NoError(t, err)
		require.Equal(t, want, written)
	}
	require.NoError(t, game.Play(uci("a7a8n")))
	require.NoError(t, game.Play(uci("e8g8")))
}

func TestHowChessEnds(t *testing.T) {
	const rookEnding = "7k/8/6K1/8/8/8/8/R7 w - - "
	drawn := func(reason string) games.Outcome { return games.Outcome{Winner: games.Draw, Reason: reason} }
	for name, c := range map[string]struct {
		fen   string
		plies int
		moves string
		want  games.Outcome
	}{
		"fool's mate":           {chessStart, 0, "f2f3 e7e5 g2g4 d8h4", games.Outcome{Winner: 1, Reason: "checkmate"}},
		"stalemate":             {"7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", 0, "f1f7", drawn("stalemate")},
		"stalemate by a knight": {"7k/P4K1p/7P/8/8/8/8/8 w - - 0 1", 0, "a7a8n", drawn("stalemate")},
		"a lone knight":         {"7k/8/8/8/8/1p6/8/N6K w - - 0 1", 0, "a1b3", drawn("insufficient material")},
		"bishops of one colour": {"5b1k/8/8/8/8/8/1p6/B6K w - - 0 1", 0, "a1b2", drawn("insufficient material")},
		"five times":            {chessStart, 0, strings.Repeat("g1f3 g8f6 f3g1 f6g8 ", 4), drawn("fivefold repetition")},
		"five times from a double step that none could take": {
			chessStart, 0, "e2e4 " + strings.Repeat("g8f6 g1f3 f6g8 f3g1 ", 4), drawn("fivefold repetition"),
		},
		"75 moves":        {rookEnding + "148 80", 158, "a1a2 h8g8", drawn("75-move rule")},
		"the cap":         {rookEnding + "0 90", 178, "a1a2 h8g8", drawn("move limit")},
		"mate at the cap": {"r7/8/8/8/8/6k1/8/7K b - - 149 90", 179, "a8a1", games.Outcome{Winner: 1, Reason: "checkmate"}},
	} {
		t.Run(name, func(t *testing.T) { requireOutcome(t, chessAfter(t, c.fen, c.plies, c.moves), c.want) })
	}
	for _, fen := range []string{"4b2k/8/8/8/8/8/8/2B4K w - - 0 1", "4n2k/8/8/8/8/8/8/2B4K w - - 0 1", "7k/8/8/8/8/8/8/NN5K w - - 0 1"} {
		require.NotEmpty(t, chessAfter(t, fen, 0, "").Legal(), "mate is still possible in %s", fen)
	}
}
