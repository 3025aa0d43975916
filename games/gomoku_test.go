package games_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

// gomokuWith plays Black's stones, with White's scattered along the last row between them.
func gomokuWith(t *testing.T, black ...int) *games.Gomoku {
	game := new(games.Gomoku)
	playCells(t, game, black[0])
	for i, cell := range black[1:] {
		playCells(t, game, 210+2*i, cell)
	}
	return game
}

func TestGomokuIsWonByFiveOrMoreInAnyDirection(t *testing.T) {
	for name, black := range map[string][]int{
		"across": {10, 11, 12, 13, 14}, "down": {0, 15, 30, 45, 60}, "falling": {0, 16, 48, 64, 32}, "rising": {14, 28, 42, 56, 70},
		"an overline": {0, 1, 2, 4, 5, 6, 3},
	} {
		t.Run(name, func(t *testing.T) {
			requireOutcome(t, gomokuWith(t, black...), games.Outcome{Winner: 0, Reason: "five in a row"})
		})
	}
}

func TestAGomokuLineDoesNotWrap(t *testing.T) {
	for _, black := range [][]int{{12, 13, 14, 15, 16}, {12, 28, 44, 60, 76}, {2, 16, 30, 44, 58}} {
		require.NotEmpty(t, gomokuWith(t, black...).Legal(), "%v", black)
	}
}

func TestAFullGomokuBoardIsADrawAndTakesMovesEach(t *testing.T) {
	var cells [2][]int
	for cell := range 225 {
		seat := (cell%15/2 + cell/15) % 2
		cells[seat] = append(cells[seat], cell)
	}
	require.Len(t, cells[0], rulesOf(t, "gomoku").MovesEach)
	game := new(games.Gomoku)
	for ply := range 225 {
		playCells(t, game, cells[ply%2][ply/2])
	}
	requireOutcome(t, game, games.Outcome{Winner: games.Draw, Reason: "full board"})
}
