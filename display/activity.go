package display

import (
	"cmp"
	"fmt"
	"strings"

	"cradle-gateway/resource"
)

var venueNotes = map[resource.Venue]string{
	resource.VenueAuto:    " (not chosen)",
	resource.VenueWorld:   " (in Cradle)",
	resource.VenueGateway: " (held by the gateway, not in Cradle)",
}

// State gives an activity's state, with its reason if it has one.
func State(a resource.Activity) string { return Safe(withReason(string(a.State), a.Reason)) }

// Talks draws a talk a row.
func Talks(talks []resource.Talk) string {
	heading := []string{"ID", "AGENTS", "STATE", "VENUE", "SPOKEN", "CREATED"}
	return list(talks, "No talks yet.", heading, func(t resource.Talk) []string {
		spoken := 0
		for _, line := range t.Lines {
			if line.SpokenAt != nil {
				spoken++
			}
		}
		return []string{
			t.PublicID, strings.Join(t.Agents, ", "), State(t.Activity), string(t.Venue),
			fmt.Sprintf("%d of %d", spoken, len(t.Lines)), moment(&t.CreatedAt),
		}
	})
}

// Talk draws a talk and its transcript.
func Talk(talk resource.Talk) string {
	var transcript table
	for _, line := range talk.Lines {
		transcript.add(cmp.Or(moment(line.SpokenAt), "unspoken"), line.Agent, line.Text)
	}
	return summary("Talk", talk.Activity, venue(talk.Venue)).String() + "\n" + transcript.String()
}

func summary(label string, a resource.Activity, where string) *table {
	t := new(table)
	t.field(label, a.PublicID)
	t.field("State", State(a))
	t.field("Detail", a.Detail)
	t.field("Venue", where)
	t.field("Scene", a.Scene)
	return t
}

func venue(v resource.Venue) string { return string(v) + venueNotes[v] }
