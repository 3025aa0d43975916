package notation

import (
	"strings"

	"cradle-gateway/games"
)

// unmarked drops what people may or may not write in a move.
var unmarked = strings.NewReplacer("0-0-0", "OOO", "0-0", "OO", " ", "", "-", "", "–", "", "x", "", "+", "", "#", "", "=", "", "!", "", "?", "")

// Speller gives one way of writing a move, or "".
type Speller func(games.Move) string

// Algebraic writes chess moves in standard notation, after those that have been played. If they cannot be followed, it writes none.
func Algebraic(played []games.Move) Speller {
	position := games.NewChess()
	for _, move := range played {
		if position.Play(move) != nil {
			return func(games.Move) string { return "" }
		}
	}
	return func(move games.Move) string {
		name, _ := position.SAN(move)
		return name
	}
}

// Find gives the index of the one legal move that a text names, or -1. Case matters only where it tells two apart, as in bxc3 and Bxc3.
func Find(text string, legal []games.Move, spellers ...Speller) int {
	if text = unmarked.Replace(text); text == "" {
		return -1
	}
	alike, count := -1, 0
	for i, move := range legal {
		for _, spell := range spellers {
			switch name := unmarked.Replace(spell(move)); {
			case name == text:
				return i
			case strings.EqualFold(name, text) && alike != i:
				alike, count = i, count+1
			}
		}
	}
	if count != 1 {
		return -1
	}
	return alike
}
