// Package activity runs talks, matches and missions as durable state machines that any node can resume.
//
// Each step goes by the stored record, the inbox and what is known of the
// agents. Its decision is stored first, and its commands are then submitted
// under IDs that the record fixes, so a step that is resumed is a harmless retry.
package activity

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// The reasons for ending that all kinds share.
const (
	ReasonStopped         = "STOPPED"
	ReasonDeclined        = "DECLINED"
	ReasonNoAnswer        = "NO_ANSWER"
	ReasonAgentReleased   = "AGENT_RELEASED"
	ReasonAgentBusy       = "AGENT_BUSY"
	ReasonAgentPaused     = "AGENT_PAUSED"
	ReasonDifferentWorlds = "DIFFERENT_WORLDS"
	ReasonTimedOut        = "TIMED_OUT"
)

// Script is the part of an activity that is particular to its kind. It is stored as JSON.
type Script interface {
	// Needs says what it takes to be held in a world.
	Needs() Needs
	// Perform takes one step, once the agents are at the venue. It may be called at any time, and must wait by itself.
	Perform(context.Context, *Stage)
}

// Responder is a Script that asks its agents' consent and takes their answers.
type Responder interface {
	// Invite takes one step, before anyone is reserved, and reports whether all have agreed.
	Invite(*Stage) bool
	// Hear deals with a message, even after the end, or reports false to be given it again later.
	Hear(*Stage, orchestrator.Message) bool
	// Close runs in the step that ends the activity, however it ends.
	Close(context.Context, *Stage)
}

// Needs is what an activity asks of a world.
type Needs struct {
	Verbs []string
	// Commands is the most that it gives either agent, if nothing goes wrong.
	Commands int
	// ByMember stands in for Commands where the members' parts differ.
	ByMember []int
	// Table is set if it must be in a scene with game tables.
	Table bool
	// Here is set if it is held wherever the one agent stands.
	Here bool
	// Anywhere is set if the agents need one world, but not one scene.
	Anywhere bool
	// WorldOnly is set if it cannot be held at the gateway.
	WorldOnly bool
	// Setbacks is how often it may start over.
	Setbacks int
}

// Cost is the most that an activity gives either agent if nothing goes wrong: a walk, and the script.
func (n Needs) Cost() int { return 1 + n.Commands }

// Reserve is what its setbacks can add: each a command to stand up, a rest, a walk and a retry.
func (n Needs) Reserve() int { return 4 * n.Setbacks }

// wayOut adds to a refusal the advice to meet at the gateway, if that can be done.
func (n Needs) wayOut(advice string) string {
	if n.WorldOnly {
		return ""
	}
	return "; " + advice
}

// Record is an activity as stored.
type Record struct {
	resource.Activity
	Kind    resource.Kind   `json:"kind"`
	Members []Member        `json:"members"`
	Pace    time.Duration   `json:"pace,omitempty"`
	Script  json.RawMessage `json:"script"`
	// Cost is what its brains have asked of models.
	Cost resource.Cost `json:"cost,omitzero"`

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
	// RetryAt is the end of the pause before another try.
	RetryAt clock.Time `json:"retry_at,omitempty"`
	// Waits counts the tries since WaitingSince that found no room, which are not setbacks.
	Waits        int        `json:"waits,omitempty"`
	WaitingSince clock.Time `json:"waiting_since,omitempty"`
	// Unsuitable lists the scenes that have been tried in vain.
	Unsuitable []string `json:"unsuitable,omitempty"`

	// Owing is set by a script while it has something in its world that it must take back if it cannot finish.
	// The first such end is then only noted as the Ending, and the script goes on. The second adds how that went.
	Owing  bool    `json:"owing,omitempty"`
	Ending *Ending `json:"ending,omitempty"`
	// Final is how the activity ended, if it has been reopened since.
	Final *resource.Activity `json:"final,omitempty"`
}

// Ending is an end that has been put off.
type Ending struct {
	State  resource.ActivityState `json:"state"`
	Reason string                 `json:"reason"`
	Detail string                 `json:"detail"`
}

// Member is an agent in an activity.
type Member struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Seq is the agent's when it was entered. A release after that takes it out.
	Seq int64 `json:"seq,omitempty"`
}

// Order is a command for the member with the given index.
type Order struct {
	Member  int            `json:"member"`
	Command cradle.Command `json:"command"`
}

type phase string

const (
	inviting   phase = "inviting"   // until all have agreed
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

// End gives the activity its final state, unless it has one or is Owing.
func (r *Record) End(now clock.Time, state resource.ActivityState, reason, detail string) {
	switch {
	case r.State.Ended():
		return
	case state == resource.Finished:
	case r.Ending != nil:
		state, reason, detail = r.Ending.State, r.Ending.Reason, r.Ending.Detail+"; "+detail
	case r.Owing:
		r.Ending = &Ending{State: state, Reason: reason, Detail: detail}
		r.Since, r.Deadline, r.Detail = now, now.Add(StepTime), "winding up ("+detail+")"
		return
	}
	r.State, r.Reason, r.Detail, r.EndedAt, r.Orders = state, &reason, detail, now.OrNil(), nil
	r.Owing, r.Ending = false, nil
}

// Decode reads a stored record, and its script into the given value unless that is nil.
func Decode(data []byte, script any) (record Record, err error) {
	if err = json.Unmarshal(data, &record); err == nil && script != nil {
		err = json.Unmarshal(record.Script, script)
	}
	if err != nil {
		err = fmt.Errorf("reading a stored activity: %w", err)
	}
	return record, err
}

// Encode writes the record, with the script in it.
func (r *Record) Encode(script any) (data []byte, err error) {
	if r.Script, err = json.Marshal(script); err != nil {
		return nil, err
	}
	return json.Marshal(r)
}

func (r *Record) holdsAgents() bool {
	return r.Phase != inviting && r.Phase != reserving && !r.State.Ended()
}

func (r *Record) inWorld() bool { return r.holdsAgents() && r.Venue != resource.VenueGateway }
