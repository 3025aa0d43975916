package notation_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
	"cradle-gateway/games/notation"
)

func uci(line string) (moves []games.Move) {
	square := func(name string) *int { return new(int('8'-name[1])*8 + int(name[0]-'a')) }
	for move := range strings.FieldsSeq(line) {
		moves = append(moves, games.Move{From: square(move), To: square(move[2:]), Promotion: move[4:]})
	}
	return moves
}

// requireAccepted has pgn-extract replay the games and write them out in its own notation, which must be ours.
func requireAccepted(t *testing.T, pgn string) {
	rewritten := run(t, "pgn-extract", "", "--quiet", "-s", saved(t, "games.pgn", pgn))
	require.Equal(t, strings.Fields(pgn), strings.Fields(rewritten))
}

func TestPGNOfAGame(t *testing.T) {
	h := awkward
	h.Finished, h.Winner = true, 1
	pgn := written(t, notation.PGN, h, uci("f2f3 e7e5 g2g4 d8h4"))
	require.Equal(t, `[Event "Spring cup"]
[Site "Guild Tower"]
[Date "2027.03.01"]
[Round "2"]
[White "아리 \"the [bold]\""]
[Black "Bo];B[aa])\\"]
[Result "0-1"]
[Termination "normal"]

1. f3 e5 2. g4 Qh4# 0-1

`, pgn)
	requireAccepted(t, pgn)
}

func TestPGNOfSpecialMovesAndOfUnfinishedAndEmptyGames(t *testing.T) {
	file := written(t, notation.PGN, notation.Header{}, nil) + written(t, notation.PGN, notation.Header{Finished: true, Ending: notation.Forfeit}, nil)
	for moves, want := range map[string]string{
		"e2e4 d7d5 g1f3 b8c6 f1e2 c8e6 e1g1 d8d7 a2a3 e8c8": "4. O-O Qd7 5. a3 O-O-O *",
		"e2e4 a7a6 e4e5 d7d5 e5d6":                          "3. exd6 *",
		"a2a4 b7b5 a4b5 h7h6 b5b6 h6h5 b6c7 h5h4 c7d8q":     "5. cxd8=Q+ *",
		"a2a4 b7b5 a4b5 h7h6 b5b6 h6h5 b6c7 h5h4 c7d8n":     "5. cxd8=N *",
		"d2d4 a7a6 g1f3 a6a5 b1d2":                          "3. Nbd2 *",
		"a2a4 a7a6 h2h4 b7b6 h1h3 c7c6 h3a3 d7d6 a1a2":      "5. R1a2 *",
	} {
		pgn := written(t, notation.PGN, awkward, uci(moves))
		require.Contains(t, pgn, want)
		file += pgn
	}
	requireAccepted(t, file)
}

func TestPGNOfRandomGames(t *testing.T) {
	var file strings.Builder
	for seed := range uint64(20) {
		h, moves := randomGame(t, games.NewChess(), seed)
		require.NoError(t, notation.PGN(&file, h, moves))
	}
	require.NotRegexp(t, `.{80}`, file.String())
	requireAccepted(t, file.String())
}
