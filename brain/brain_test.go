package brain_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/games"
)

func TestTheBotBeatsRandomPlayFromEitherSeat(t *testing.T) {
	for seed := range uint64(10) {
		game, random, seat := new(games.Connect4), rand.New(rand.NewPCG(seed, 0)), int(seed%2)
		for legal := game.Legal(); len(legal) > 0; legal = game.Legal() {
			choice := random.IntN(len(legal))
			if game.Turn() == seat {
				choice = brain.ChooseMove(game.View(games.Spectator).Board, legal, seed)
			}
			require.NoError(t, game.Play(legal[choice]))
		}
		outcome, _ := game.Outcome()
		require.Equal(t, seat, outcome.Winner, "seed %d", seed)
	}
}

func TestTheBotPlaysFromLegalWhenItCannotReadTheBoard(t *testing.T) {
	require.Zero(t, brain.ChooseMove(nil, []games.Move{{}}, 1))
}
