package pilot

import (
	"encoding/json"
	"slices"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/matches"
)

// withTables adds the gateway's matches to Cradle's list of games. A match is one entry under one ID from
// its invitation to its end, so one that the gateway has brought to a table in Cradle takes that table's place.
func (v *View) withTables(games json.RawMessage) json.RawMessage {
	var entries []json.RawMessage
	_ = json.Unmarshal(games, &entries) // anything but a list is as good as none
	tables := make([]cradle.Table, len(entries))
	for i, entry := range entries {
		_ = tables[i].UnmarshalJSON(entry) // it never fails
	}
	for _, seat := range v.Seats {
		if seat.ProposedInCradle() {
			continue
		}
		at := slices.IndexFunc(tables, func(t cradle.Table) bool { return !t.Over && seat.HeldAt(&t, v.State.Sight.At) })
		if at < 0 {
			at = slices.IndexFunc(tables, func(t cradle.Table) bool { return seat.HeldAt(&t, v.State.Sight.At) })
		}
		if at < 0 {
			entries = append(entries, v.entry(seat, nil))
		} else {
			entries[at], tables[at] = v.entry(seat, entries[at]), cradle.Table{}
		}
	}
	return cradle.Encode(append([]json.RawMessage{}, entries...))
}

// entry writes a match as Cradle writes a table: as a string of JSON. While it is played at inCradle, that table's fields stand.
func (v *View) entry(seat matches.Seat, inCradle json.RawMessage) json.RawMessage {
	table := seat.Table(v.Sight)
	for i := range table.Players {
		table.Players[i].ID = v.inWorld(table.Players[i].ID)
	}
	var text string
	var theirs cradle.Table
	if json.Unmarshal(inCradle, &text) == nil {
		inCradle = json.RawMessage(text)
	}
	// Cradle's word that a table is over is not the match's: one that was lost is played again.
	if inCradle == nil || table.Over || theirs.UnmarshalJSON(inCradle) != nil || theirs.Over {
		return cradle.Encode(string(cradle.Encode(table)))
	}
	fields := objectOf(inCradle)
	fields["id"], fields["venue"] = cradle.Encode(table.ID), cradle.Encode(table.Venue)
	return cradle.Encode(string(cradle.Encode(fields)))
}
