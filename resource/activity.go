package resource

import "time"

// Kind is a sort of activity, spelled as in its routes.
type Kind string

// The kinds of activity.
const (
	Talks       Kind = "talks"
	Matches     Kind = "matches"
	Tournaments Kind = "tournaments"
)

// ActivityState is how far an activity has come.
type ActivityState string

// The states of an activity.
const (
	Arranging ActivityState = "arranging"
	Running   ActivityState = "running"
	Finished  ActivityState = "finished"
	Failed    ActivityState = "failed"
	Cancelled ActivityState = "cancelled"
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
	// Reason is a code for why it ended.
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
	Venue Venue `json:"venue,omitempty"`
	// Pace is the least number of seconds between turns, for the sake of spectators.
	Pace float64 `json:"pace,omitempty"`
}

// NewTalk is the body that starts a talk. The lines alternate between the agents.
type NewTalk struct {
	Agents []string `json:"agents"`
	Lines  []string `json:"lines"`
	Staging
}

// Talk is a scripted conversation.
type Talk struct {
	Activity
	Agents []string `json:"agents"` // names
	Lines  []Line   `json:"lines"`
}

// Line is one turn of a talk.
type Line struct {
	Agent    string     `json:"agent"`
	Text     string     `json:"text"`
	SpokenAt *time.Time `json:"spoken_at"` // null until it is confirmed
}

// TalkList is one page of talks, newest first.
type TalkList struct {
	Talks      []Talk  `json:"talks"`
	NextCursor *string `json:"next_cursor"`
}
