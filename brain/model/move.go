package model

import (
	"context"
	"errors"
	"slices"

	"cradle-gateway/brain/mind"
	"cradle-gateway/resource"
)

// Turn is a position, put into words.
type Turn struct {
	// Rules are the gateway's own text, and say how moves are written.
	Rules    string
	Position map[string]any
	// Moves are the legal ones, each written differently.
	Moves []string
}

// Move asks for one of a turn's moves, and gives its index.
func (m *Model) Move(ctx context.Context, self mind.Self, turn Turn) (index int, decision resource.Decision, err error) {
	task := turn.Rules + ` It is your turn. Play to win: put one legal move in "move", written exactly so.`
	decision, err = m.ask(ctx, self, question{"move", task, turn.Position, []field{{"move", turn.Moves}}, func(answer map[string]string) error {
		if index = slices.Index(turn.Moves, answer["move"]); index < 0 {
			return errors.New("the move was not one of the legal moves")
		}
		return nil
	}})
	return max(index, 0), decision, err
}
