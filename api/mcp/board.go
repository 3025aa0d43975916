package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator/pilot"
)

// optionPrefix begins the name of a legal move whose shape is not known.
const optionPrefix = "option-"

// aims reminds a model of what differs between the versions of a game that it may know.
var aims = map[string]string{
	"chess":    "Capitals are White. Castle with the king's move, and add q, r, b or n to promote.",
	"connect4": "Name a column; the disc falls to the bottom. Four in a line wins.",
	"go":       "Columns include i. Two passes end it; area scoring with no stones taken off as dead, komi 5.5 for O.",
	"gomoku":   "Columns include i. Five or more in a line wins.",
	"poker":    "Discard once and draw as many; the better hand wins. There is no betting.",
	"reversi":  "The most discs at the end wins.",
}

// point names a cell as on a chess board, with a1 at the bottom left. Models handle that better than Cradle's numbers.
func point(rules games.Rules, cell *int) string {
	if cell == nil || *cell < 0 || *cell >= rules.Columns*rules.Rows {
		return ""
	}
	return fmt.Sprintf("%c%d", 'a'+*cell%rules.Columns, rules.Rows-*cell/rules.Columns)
}

// spell writes a move from its numbers alone, so that no text of the game's is in it. It gives "" for an unknown shape.
func spell(rules games.Rules, entry map[string]json.RawMessage) string {
	var move games.Move
	switch err := json.Unmarshal(cradle.Encode(entry), &move); {
	case err != nil:
		return ""
	case move.Pass:
		return "pass"
	case move.Column != nil:
		return strconv.Itoa(*move.Column + 1)
	case move.Discard != nil && len(move.Discard) == 0:
		return "keep"
	case move.Discard != nil:
		var places strings.Builder
		for _, card := range move.Discard {
			places.WriteString(strconv.Itoa(card + 1))
		}
		return places.String()
	case point(rules, move.From) != "" && point(rules, move.To) != "" && slices.Contains([]string{"", "q", "r", "b", "n"}, move.Promotion):
		return point(rules, move.From) + point(rules, move.To) + move.Promotion
	default:
		return point(rules, move.At)
	}
}

// spellAll gives each legal move a name of its own.
func spellAll(game string, legal []map[string]json.RawMessage) []string {
	rules, _ := games.Lookup(game) // an unknown game has no points
	names := make([]string, len(legal))
	for i, entry := range legal {
		if name := spell(rules, entry); name != "" && !slices.Contains(names[:i], name) {
			names[i] = name
		} else {
			names[i] = optionPrefix + strconv.Itoa(i+1)
		}
	}
	return names
}

// sayPosition gives a player all that it needs to choose its move.
func sayPosition(t pilot.Table, last map[string]json.RawMessage, a *answer) {
	rules, _ := games.Lookup(t.Game)
	view, _ := rules.ReadView(t.Board, nil, nil)
	sides, cells := [...]string{"X", "O"}, slices.Clone(view.Pieces)
	for _, cell := range view.Board {
		cells = append(cells, [...]string{"", "X", "O"}[cell])
	}
	if view.Pieces != nil {
		sides = [...]string{"White", "Black"}
	}
	switch {
	case len(t.OwnHand) > 0:
		a.say("%s Your cards, from 1 to 5: %s", aims[rules.Name], cards(t.OwnHand))
	case len(cells) > 0 && t.Seat >= 0 && t.Seat < len(sides):
		a.say("You are %s. %s\n%s", sides[t.Seat], aims[rules.Name], grid(rules, cells))
	default:
		a.say("The gateway cannot draw this position. Here it is as the game gave it; look with full gives the whole table.")
		a.quote("board", t.Board)
	}
	if spelled := spell(rules, last); spelled != "" && !rules.Hidden {
		a.say("Last move: %s", spelled)
	}
	names := spellAll(t.Game, t.Legal)
	a.say("Legal moves: %s", summarise(rules, cells, names))
	for i, name := range names {
		if strings.HasPrefix(name, optionPrefix) {
			a.quote(name, t.Legal[i])
		}
	}
}

func grid(rules games.Rules, cells []string) string {
	text := "  "
	for column := range rules.Columns {
		if rules.Name == "connect4" {
			text += fmt.Sprintf(" %d", column+1)
		} else {
			text += fmt.Sprintf(" %c", 'a'+column)
		}
	}
	for i, cell := range cells {
		if i%rules.Columns == 0 && rules.Name == "connect4" {
			text += "\n  "
		} else if i%rules.Columns == 0 {
			text += fmt.Sprintf("\n%2d", rules.Rows-i/rules.Columns)
		}
		if len(cell) > 1 || !strings.Contains("XOKQRBNPkqrbnp", cell) {
			cell = "?"
		}
		text += " " + cmp.Or(cell, ".")
	}
	return text
}

// summarise lists the legal moves, or the exceptions where nearly every empty point is one.
func summarise(rules games.Rules, cells, names []string) string {
	const everyDiscard = 1 << games.HandSize
	if rules.Hidden && len(names) == everyDiscard && slices.Contains(names, "keep") {
		return "keep, or the numbers of the cards to discard in rising order, as in 135"
	}
	var barred []string
	others := slices.Clone(names)
	for i, cell := range cells {
		if at := slices.Index(others, point(rules, &i)); cell == "" && at >= 0 {
			others = slices.Delete(others, at, at+1)
		} else if cell == "" {
			barred = append(barred, point(rules, &i))
		}
	}
	if len(barred) >= len(names)-len(others) {
		return strings.Join(names, " ")
	}
	text := "any empty point"
	if len(barred) > 0 {
		text += " except " + strings.Join(barred, " ")
	}
	if len(others) > 0 {
		text += ", or " + strings.Join(others, " ")
	}
	return text
}

func sayShowdown(t pilot.Table, a *answer) {
	if len(t.Hands) == 2 && (t.Seat == 0 || t.Seat == 1) && !slices.Contains(t.Hands[1-t.Seat], games.FaceDown) {
		a.say("You held %s against %s.", cards(t.Hands[t.Seat]), cards(t.Hands[1-t.Seat]))
	}
}

func cards(hand []int) string {
	ranks, suits := strings.Fields("2 3 4 5 6 7 8 9 10 J Q K A"), strings.Fields("♣ ♦ ♥ ♠")
	faces := make([]string, len(hand))
	for i, card := range hand {
		if faces[i] = "?"; card >= 0 && card < games.DeckSize {
			faces[i] = ranks[card%len(ranks)] + suits[card/len(ranks)]
		}
	}
	return strings.Join(faces, " ")
}
