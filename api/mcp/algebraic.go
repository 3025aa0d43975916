package mcp

import (
	"encoding/json"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/games/notation"
	"cradle-gateway/resource"
)

// algebraic finds the one legal chess move that text names in standard notation, or gives -1. It needs the moves made so far.
func algebraic(made []resource.Move, legal []map[string]json.RawMessage, text string) int {
	var played, choices []games.Move
	if made == nil || json.Unmarshal(cradle.Encode(made), &played) != nil || json.Unmarshal(cradle.Encode(legal), &choices) != nil {
		return -1
	}
	return notation.Find(text, choices, notation.Algebraic(played))
}
