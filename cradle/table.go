package cradle

import (
	"cmp"
	"encoding/json"
	"slices"
)

// The statuses of a table that the manual states.
const (
	TableWaiting = "waiting" // for a directly controlled guest to join
	TablePlaying = "playing"
)

// Table is one entry of an observation's games.
type Table struct {
	// ID stays raw, so that it goes back to Cradle in the type that it came in.
	ID      json.RawMessage
	Game    string // not stated: see GameName
	Status  string
	Players []Label
	Turn    int
	// Names are the Players' display names, or failing that their IDs.
	Names []string `json:"-"`
	Board json.RawMessage
	// Hands and OwnHand are poker's.
	Hands, OwnHand json.RawMessage
	// Legal is given only on the observer's turn.
	Legal []map[string]json.RawMessage
	// Over, Winner and Reason describe a table that has ended, whether played out or cancelled.
	Over   bool
	Winner json.RawMessage
	Reason string
}

// UnmarshalJSON takes the JSON string that the manual describes, or the object itself.
func (t *Table) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(inner)
	}
	type fields Table
	decodeLoosely(data, (*fields)(t))
	var named struct{ Players []struct{ Name string } }
	decodeLoosely(data, &named)
	for i, player := range t.Players {
		t.Names = append(t.Names, Clip(cmp.Or(named.Players[i].Name, string(player)), MaxLine))
	}
	t.Over = t.Over || t.Status == "over"
	return nil
}

// GameName gives the table's game, from its shape if it does not say. Chess is the one whose board is not stated.
func (t *Table) GameName() string {
	var cells []int
	switch {
	case t.Game != "":
		return t.Game
	case len(t.Hands) > 0 && string(t.Hands) != "null":
		return "poker"
	case json.Unmarshal(t.Board, &cells) != nil && len(t.Board) > 0:
		return "chess"
	default:
		return map[int]string{42: "connect4", 64: "reversi", 81: "go", 225: "gomoku"}[len(cells)]
	}
}

// Seat is the index of a character among the players, or -1.
func (t *Table) Seat(character ID) int {
	if character == "" { // it would match a player who could not be read
		return -1
	}
	return slices.Index(t.Players, Label(character))
}

// TurnOf reports whether the table waits for this character's move.
func (t *Table) TurnOf(character ID) bool {
	return !t.Over && t.Status == TablePlaying && len(t.Legal) > 0 && t.Turn >= 0 && t.Turn == t.Seat(character)
}

// Verdict gives the winner of a table that was played out, or "" for a draw.
// It is not readable if the table names neither null nor the index of a player who can be read.
func (t *Table) Verdict() (winner ID, readable bool) {
	var seat *int
	if json.Unmarshal(t.Winner, &seat) != nil || seat != nil && (*seat < 0 || *seat >= len(t.Players)) {
		return "", false
	}
	if seat == nil {
		return "", true
	}
	winner = ID(t.Players[*seat])
	return winner, winner != ""
}
