package resource

import (
	"strings"
	"time"
)

// Kind is a sort of activity, spelled as in its routes.
type Kind string

// The kinds of activity.
const (
	Talks       Kind = "talks"
	Matches     Kind = "matches"
	Tournaments Kind = "tournaments"
	Missions    Kind = "missions"
)

// Noun is the word for one activity of the kind.
func (k Kind) Noun() string {
	if k == Matches {
		return "match"
	}
	return strings.TrimSuffix(string(k), "s")
}

// ActivityState is how far an activity has come.
type ActivityState string

// The states of an activity.
const (
	Arranging ActivityState = "arranging" // its agents are being invited and brought together
	Running   ActivityState = "running"   // lines or moves are being made
	Finished  ActivityState = "finished"  // it came to its natural end
	Failed    ActivityState = "failed"    // it could not go on, for the reason given
	Cancelled ActivityState = "cancelled" // it was called off
)

// ActivityStates lists them.
var ActivityStates = []ActivityState{Arranging, Running, Finished, Failed, Cancelled}

// Ended reports whether the state is final.
func (s ActivityState) Ended() bool { return s == Finished || s == Failed || s == Cancelled }

// Venue is where an activity takes place.
type Venue string

// The venues.
const (
	VenueAuto    Venue = "auto"    // not chosen yet: world on evidence of a shared browser, else gateway
	VenueWorld   Venue = "world"   // in Cradle, inside one browser
	VenueGateway Venue = "gateway" // relayed or refereed by the gateway; nothing happens in Cradle
)

// ActivityRef points to a talk or match.
type ActivityRef struct {
	Kind     Kind   `json:"kind"`
	PublicID string `json:"public_id"`
}

// Activity is what talks, matches and tournaments have in common.
type Activity struct {
	PublicID string        `json:"public_id"`
	State    ActivityState `json:"state"`
	// Reason is a code for why it ended, and null until then.
	Reason *string `json:"reason"`
	// Detail says in words what it is doing now, or how it ended.
	Detail string `json:"detail"`
	Venue  Venue  `json:"venue"`
	// Scene is where it is held in a world, and Place is that scene's display name.
	Scene     string     `json:"scene,omitempty"`
	Place     string     `json:"place,omitempty"`
	CreatedAt time.Time  `json:"created_at"`
	EndedAt   *time.Time `json:"ended_at"`
}

// Staging is how a new activity is to be held.
type Staging struct {
	// Venue is VenueAuto by default.
	Venue Venue `json:"venue,omitempty"`
	// Pace is the least number of seconds between turns, for the sake of spectators.
	Pace float64 `json:"pace,omitempty" range:"0,60"`
}
