package games_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/games"
)

func connect4After(t require.TestingT, columns ...int) *games.Connect4 {
	game := new(games.Connect4)
	for _, column := range columns {
		require.NoError(t, game.Play(games.Move{Column: &column}))
	}
	return game
}

func TestConnect4HasThePublishedNumberOfPositions(t *testing.T) {
	positions := map[games.Connect4]bool{{}: true}
	for _, want := range []int{7, 49, 238, 1120, 4263, 16422, 54859, 184275} {
		next := map[games.Connect4]bool{}
		for position := range positions {
			for _, move := range position.Legal() {
				child := position
				require.NoError(t, child.Play(move))
				next[child] = true
			}
		}
		require.Len(t, next, want)
		positions = next
	}
}

func TestConnect4IsWonInEveryDirectionAndNotAcrossAnEdge(t *testing.T) {
	for name, columns := range map[string][]int{
		"up": {0, 1, 0, 1, 0, 1, 0}, "across": {3, 3, 4, 4, 5, 5, 6},
		"rising": {0, 1, 1, 2, 2, 3, 2, 3, 3, 6, 3}, "falling": {6, 5, 5, 4, 4, 3, 4, 3, 3, 0, 3},
	} {
		game := connect4After(t, columns...)
		outcome, over := game.Outcome()
		require.True(t, over, name)
		require.Zero(t, outcome.Winner, name)
		require.Empty(t, game.Legal())
		require.ErrorIs(t, game.Play(games.Move{Column: new(2)}), games.ErrIllegalMove)
	}
	_, over := connect4After(t, 1, 0, 1, 0, 5, 0, 0, 6, 0, 6, 0).Outcome() // three at the top of one column, two at the foot of the next
	require.False(t, over)
}

func TestConnect4RefusesAnIllegalMoveAndStaysAsItWas(t *testing.T) {
	game := connect4After(t, 0, 0, 0, 0, 0, 0)
	before := *game
	for _, move := range []games.Move{{}, {Column: new(0)}, {Column: new(-1)}, {Column: new(7)}} {
		require.ErrorIs(t, game.Play(move), games.ErrIllegalMove)
	}
	require.Equal(t, before, *game)
}

func TestConnect4BoardsReadBack(t *testing.T) {
	require.Equal(t, 1, connect4After(t, 0).View(games.Spectator).Board[35], "the bottom left comes first in the last row")
	rapid.Check(t, func(t *rapid.T) {
		game := new(games.Connect4)
		for plies := rapid.IntRange(0, 42).Draw(t, "plies"); plies > 0 && len(game.Legal()) > 0; plies-- {
			require.NoError(t, game.Play(rapid.SampledFrom(game.Legal()).Draw(t, "move")))
		}
		read, err := games.Connect4FromBoard(game.View(games.Spectator).Board)
		require.NoError(t, err)
		require.Equal(t, *game, read)
	})
}
