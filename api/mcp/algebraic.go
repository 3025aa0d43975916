package mcp

import (
	"encoding/json"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// unmarked drops the marks that a player may or may not write.
var unmarked = strings.NewReplacer("0", "O", "-", "", "x", "", "+", "", "#", "", "=", "", "!", "", "?", "", " ", "")

// algebraic finds the one legal chess move that text names in standard notation, or gives -1. It needs the moves made so far.
// Case matters only where it tells two moves apart, as in bxc3 and Bxc3.
func algebraic(made []resource.Move, legal []map[string]json.RawMessage, text string) int {
	var played, choices []games.Move
	if made == nil || json.Unmarshal(cradle.Encode(made), &played) != nil || json.Unmarshal(cradle.Encode(legal), &choices) != nil {
		return -1
	}
	position := games.NewChess()
	for _, move := range played {
		if position.Play(move) != nil {
			return -1
		}
	}
	text = unmarked.Replace(text)
	var alike []int
	for i, move := range choices {
		name, err := position.SAN(move)
		switch name = unmarked.Replace(name); {
		case err != nil:
		case name == text:
			return i
		case strings.EqualFold(name, text):
			alike = append(alike, i)
		}
	}
	if len(alike) != 1 {
		return -1
	}
	return alike[0]
}
