package brain

import (
	"context"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// Names lists the brains that an agent can have.
func Names() []string { return []string{resource.BrainBot, resource.BrainExternal} }

// ChooseMove is the bot's answer at a Connect Four table: an index into legal, which must not be empty.
func ChooseMove(board []int, legal []games.Move, seed uint64) int {
	q := Question{Game: "connect4", View: games.View{Board: board}, Legal: legal, Seed: seed}
	if position, err := games.Connect4FromBoard(board); err == nil {
		q.Seat = position.Turn()
	}
	index, _ := builtIn[resource.BrainBot].player().move(context.Background(), q) // a bot never fails
	return index
}
