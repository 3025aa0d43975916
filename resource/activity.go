package resource

import (
	"encoding/json"
	"time"
)

// Kind is a sort of activity, spelled as in its routes.
type Kind string

// The kinds of activity.
const (
	Talks   Kind = "talks"
	Matches Kind = "matches"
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

// Activity is what talks and matches have in common.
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

// NewMatch is the body that starts a match. The first player invites the second.
type NewMatch struct {
	Game    string   `json:"game"`
	Players []string `json:"players"`
	Staging
}

// Match is a game between two agents.
type Match struct {
	Activity
	Game    string   `json:"game"`
	Players []string `json:"players"` // names, the host first
	// Seats names the players in the order that they move, once they sit.
	Seats []string `json:"seats"`
	// Turn names the player to move.
	Turn  *string `json:"turn"`
	Moves []Move  `json:"moves"`
	// Board lists the cells row by row from the top left: 0 empty, 1 the first seat's, 2 the second's.
	Board  []int   `json:"board"`
	Winner *string `json:"winner"`
}

// Move is one entry of a table's legal list, with the name of its "player" added.
type Move map[string]json.RawMessage

// MatchList is one page of matches, newest first.
type MatchList struct {
	Matches    []Match `json:"matches"`
	NextCursor *string `json:"next_cursor"`
}
