// Package brain decides for an agent when its operator's own program does not.
package brain

import (
	"math/rand/v2"
	"slices"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// searchDepth takes a few milliseconds a move, and sees any short tactic.
const searchDepth = 8

// Names lists the brains that an agent can have.
func Names() []string { return []string{resource.BrainBot, resource.BrainExternal} }

// ChooseMove is the bot's answer at a table: an index into legal, which must not be empty.
// The same seed gives the same choice. With a board that it cannot read, it still plays.
func ChooseMove(board []int, legal []games.Move, seed uint64) int {
	var best []int
	if position, err := games.Connect4FromBoard(board); err == nil {
		for _, move := range position.BestMoves(searchDepth) {
			if i := slices.IndexFunc(legal, func(m games.Move) bool { return m.Column != nil && *m.Column == *move.Column }); i >= 0 {
				best = append(best, i)
			}
		}
	}
	random := rand.New(rand.NewPCG(seed, uint64(len(legal))))
	if len(best) == 0 {
		return random.IntN(len(legal))
	}
	return best[random.IntN(len(best))]
}
