package games_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

func TestReversiHasThePublishedPerft(t *testing.T) {
	require.Equal(t, []games.Move{at(19), at(26), at(37), at(44)}, games.NewReversi().Legal())
	for i, want := range []int{4, 12, 56, 244, 1396, 8200, 55092} {
		require.Equal(t, want, perft(t, games.NewReversi(), i+1))
	}
}

func TestReversiPassesOnlyWithNoMove(t *testing.T) {
	game := games.NewReversi()
	require.ErrorIs(t, game.Play(pass), games.ErrIllegalMove)
	playCells(t, game, 19, 18, 17, 9, 37, 16, 0, 2) // d3 c3 b3 b2 f5 a3 a1 c1
	require.Equal(t, []games.Move{pass}, game.Legal())
	require.NoError(t, game.Play(pass))
	require.Equal(t, 1, game.Turn())
	require.NotContains(t, game.Legal(), pass)
}

func TestReversiEndsWhenNeitherCanMove(t *testing.T) {
	game := games.NewReversi()
	playCells(t, game, 44, 29, 20, 45, 38, 43, 52, 37, 34) // e6 f4 e3 f6 g5 d6 e7 f5 c5
	requireOutcome(t, game, games.Outcome{Winner: 0, Reason: "no moves left", Score: "13-0"})
	require.ErrorIs(t, game.Play(pass), games.ErrIllegalMove)
}

// flanked walks the board cell by cell, to check the bit sets against.
func flanked(board []int, cell, disc int) (cells []int) {
	for direction := range 9 {
		down, right := direction/3-1, direction%3-1
		var run []int
		for r, c := cell/8+down, cell%8+right; min(r, c) >= 0 && max(r, c) < 8 && board[r*8+c] != 0; r, c = r+down, c+right {
			if board[r*8+c] == disc {
				cells = append(cells, run...)
				break
			}
			run = append(run, r*8+c)
		}
	}
	return cells
}

func TestReversiAgreesWithThePlainRules(t *testing.T) {
	for seed := range uint64(20) {
		_, moves := randomGame(t, rulesOf(t, "reversi"), seed)
		game := games.NewReversi()
		for _, move := range moves {
			board, disc := game.View(0).Board, game.Turn()+1
			var legal []games.Move
			for cell := range board {
				if board[cell] == 0 && flanked(board, cell, disc) != nil {
					legal = append(legal, at(cell))
				}
			}
			if move.Pass {
				require.Empty(t, legal)
			} else {
				require.Equal(t, legal, game.Legal())
				for _, cell := range append(flanked(board, *move.At, disc), *move.At) {
					board[cell] = disc
				}
			}
			require.NoError(t, game.Play(move))
			require.Equal(t, board, game.View(0).Board)
		}
	}
}
