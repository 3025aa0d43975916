package pilot

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/resource"
)

const (
	// answerPatience is how long an observe waits for Cradle's answer to the first look. It is less than any client's time-out.
	answerPatience = 2 * time.Second
	// recentLines is how far back relayed lines are looked for, among those of the world.
	recentLines = 100
)

// object is a JSON object whose values stay as they came.
type object map[string]json.RawMessage

// objectOf gives an empty one for any other value.
func objectOf(raw json.RawMessage) object {
	var o object
	if json.Unmarshal(raw, &o) != nil || o == nil {
		return object{}
	}
	return o
}

// View is what a character sees: Cradle's observation, and what the gateway has for it.
type View struct {
	orchestrator.Agent
	Now clock.Time
	// Sight is Cradle's own observation. It is nil if there is none, or only one from long before this control.
	Sight *cradle.Observation
	Seats []matches.Seat
	// Lines are the last that it said and heard, in its world and through the gateway, oldest first.
	Lines []resource.Speech
}

// Look is the fleet's Look, for an agent that Own has given.
func (p *Pilots) Look(ctx context.Context, id string, patience time.Duration, fresh bool) (View, error) {
	agent, err := p.Fleet.Look(ctx, id, patience, fresh)
	if err != nil {
		return View{}, err
	}
	v := View{Agent: agent, Now: p.Fleet.Now()}
	if v.Status(v.Now) == resource.KeyRejected {
		return View{}, resource.Errorf(resource.KeyNotAccepted, "this token is good, but Cradle rejects the agent's key; an operator must replace it")
	}
	if v.State.InView() || v.Unseeing(v.Now) || v.Now.Sub(v.State.Sight.At) < cradle.Lease {
		v.Sight = cradle.ParseObservation(v.Observation)
	}
	if v.Seats, err = p.Matches.Seats(ctx, id); err == nil {
		v.Lines, err = p.Fleet.LastLines(ctx, id, recentLines)
	}
	return v, err
}

// Character is the ID by which the agent knows itself in tables and speech.
func (v *View) Character() string {
	if v.Sight == nil {
		return v.ID
	}
	return cmp.Or(string(v.Sight.Agent.ID), v.ID)
}

// inWorld turns the agent's own public ID into its Character, and leaves any other.
func (v *View) inWorld(id string) string {
	if id == v.ID {
		return v.Character()
	}
	return id
}

// reply is the answer to observe: the one that Cradle gave with this observation, brought up to date.
func (v *View) reply(relayed []relayedLine) json.RawMessage {
	reply := objectOf(v.Envelope)
	runtime := objectOf(reply["runtime"])
	if v.Sight == nil {
		runtime["as_of"] = nil
	}
	if runtime["execution"] == nil {
		runtime["execution"] = cradle.Encode(cradle.Execution)
	}
	runtime["online"], runtime["control_expires_at"] = cradle.Encode(v.Status(v.Now) != resource.Offline), nil
	if !v.Paused {
		runtime["control_expires_at"] = cradle.Encode(v.State.Sight.Dial.Write(v.Now.Add(cradle.Lease)))
	}
	reply["runtime"], reply["observation"] = cradle.Encode(runtime), v.merged(relayed)
	return cradle.Encode(reply)
}

// Merged is Cradle's observation with the gateway's tables and relayed lines in it. While the next tick will bring one, it is
// nil. For an agent that cannot be observed and never was, it has only what the gateway knows, so that it can still play and talk.
func (v *View) Merged() json.RawMessage { return v.merged(v.relayed()) }

func (v *View) merged(relayed []relayedLine) json.RawMessage {
	var raw json.RawMessage
	switch {
	case v.Sight != nil:
		raw = v.Sight.Raw
	case !v.Unseeing(v.Now) || len(relayed)+len(v.Seats) == 0:
		return nil
	default:
		raw = cradle.Encode(map[string]any{
			"agent": resource.TablePlayer{ID: v.ID, Name: v.Name}, "games": []any{},
			"speech": map[string]any{"stream": resource.SourceRelay, "cursor": 0, "events": []any{}},
		})
	}
	if len(relayed)+len(v.Seats) == 0 {
		return raw
	}
	observation := objectOf(raw)
	if len(v.Seats) > 0 {
		observation["games"] = v.withTables(observation["games"])
	}
	if len(relayed) > 0 {
		observation["speech"] = v.withLines(observation["speech"], relayed)
	}
	return cradle.Encode(observation)
}
