package display

import "cradle-gateway/resource"

var venueNotes = map[resource.Venue]string{
	resource.VenueAuto:    " (not chosen)",
	resource.VenueWorld:   " (in Cradle)",
	resource.VenueGateway: " (held by the gateway, not in Cradle)",
}

// State gives an activity's state, with its reason if it has one.
func State(a resource.Activity) string { return Safe(withReason(string(a.State), a.Reason)) }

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
