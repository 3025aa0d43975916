// Package activity runs talks and matches as durable state machines that any node can resume.
//
// Each step is a pure function of the stored record and of what is known of the
// agents. Its decision is stored first, and its commands are then submitted
// under IDs that the record fixes, so a step that is resumed is a harmless retry.
package activity

import (
	"encoding/json"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// The reasons for ending that all kinds share.
const (
	ReasonStopped         = "STOPPED"
	ReasonAgentReleased   = "AGENT_RELEASED"
	ReasonAgentBusy       = "AGENT_BUSY"
	ReasonAgentPaused     = "AGENT_PAUSED"
	ReasonDifferentWorlds = "DIFFERENT_WORLDS"
	ReasonNoMeetingPlace  = "NO_MEETING_PLACE"
	ReasonTimedOut        = "TIMED_OUT"
)

// Script is the part of an activity that is particular to its kind. It is stored as JSON.
type Script interface {
	// Needs says what it takes to be held in a world.
	Needs() Needs
	// Perform takes one step, once the agents are at the venue. It may be called at any time, and must wait by itself.
	Perform(*Stage)
}

// Needs is what an activity asks of a world.
type Needs struct {
	Verbs []string
	// Commands is the most that it gives either agent, if nothing goes wrong.
	Commands int
	// Table is set if it must be in a scene with game tables.
	Table bool
}

// Record is an activity as stored.
type Record struct {
	resource.Activity
	Kind    resource.Kind   `json:"kind"`
	Members []Member        `json:"members"`
	Pace    time.Duration   `json:"pace,omitempty"`
	Script  json.RawMessage `json:"script"`

	Phase phase `json:"phase"`
	// Since is when the current wait began, and Deadline is when it fails.
	Since    clock.Time `json:"since"`
	Deadline clock.Time `json:"deadline"`
	// TurnAt is when the last turn was taken, from which the pace is counted.
	TurnAt clock.Time `json:"turn_at,omitempty"`

	// Orders are the commands that it has given and still follows, each under a name of the script's choosing.
	Orders     map[string]Order `json:"orders,omitempty"`
	OrderCount int              `json:"order_count,omitempty"`
	Setbacks   int              `json:"setbacks,omitempty"`
	// Unsuitable lists the scenes that have been tried in vain.
	Unsuitable []string `json:"unsuitable,omitempty"`
}

// Member is an agent in an activity.
type Member struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Order is a command for the member with the given index.
type Order struct {
	Member  int            `json:"member"`
	Command cradle.Command `json:"command"`
}

type phase string

const (
	reserving  phase = "reserving"  // until no other activity has the agents
	choosing   phase = "choosing"   // the venue, by looking through both
	settling   phase = "settling"   // until their earlier commands have ended
	gathering  phase = "gathering"  // in one scene
	performing phase = "performing" // the script
)

// Names lists the members' names in order.
func (r *Record) Names() []string {
	names := make([]string, len(r.Members))
	for i, member := range r.Members {
		names[i] = member.Name
	}
	return names
}

func (r *Record) holdsAgents() bool { return r.Phase != reserving && !r.State.Ended() }

func (r *Record) inWorld() bool { return r.holdsAgents() && r.Venue != resource.VenueGateway }
