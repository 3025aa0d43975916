package orchestrator

import (
	"context"
	"encoding/json"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// Look takes control of a character for two minutes, in which the session follows every tick, and gives the agent with
// the latest observation. So any number of looks cost Cradle what one does. It waits up to so long for Cradle's
// first answer, or with fresh for an upload made under this control.
func (f *Fleet) Look(ctx context.Context, id string, patience time.Duration, fresh bool) (Agent, error) {
	return f.lookFor(ctx, id, cradle.Lease, patience, fresh)
}

// lookFor is Look with control taken for only so long.
func (f *Fleet) lookFor(ctx context.Context, id string, hold, patience time.Duration, fresh bool) (Agent, error) {
	if err := f.attend(ctx, id, hold, false); err != nil {
		return Agent{}, err
	}
	return Await(ctx, f, AgentTopic(id), patience, func() (Agent, bool, error) {
		agent, err := f.Seen(ctx, id)
		now := f.Now()
		return agent, agent.Unseeing(now) || agent.State.Following(now) && (!fresh || agent.State.Control.Fresh), err
	})
}

// KeepLooking renews the control that Look took, if it has not lapsed. It takes none.
func (f *Fleet) KeepLooking(ctx context.Context, id string) error {
	return f.attend(ctx, id, cradle.Lease, true)
}

func (f *Fleet) attend(ctx context.Context, id string, hold time.Duration, renewOnly bool) error {
	now := f.Now()
	return f.Store.Attend(ctx, id, now, now.Add(hold), renewOnly)
}

// Capabilities is Cradle's capability document as last read, and what the gateway makes of it.
func (f *Fleet) Capabilities() cradle.Capabilities { return *f.capabilities.Load() }

// Identity is what Cradle said of an agent when its key was last checked. It never calls Cradle.
func (f *Fleet) Identity(ctx context.Context, id string) (json.RawMessage, error) {
	identity, err := f.Store.Identity(ctx, id)
	return json.RawMessage(identity), err
}

// Observation shows the last that was seen through an agent. It never calls Cradle.
func (f *Fleet) Observation(ctx context.Context, ref string) (resource.Observation, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return resource.Observation{}, err
	}
	agent, err := f.Seen(ctx, known.id)
	if err != nil || len(agent.Observation) == 0 {
		return resource.Observation{}, err
	}
	return resource.Observation{Observation: agent.Observation, ObservedAt: agent.State.Sight.At.OrNil()}, nil
}

// Speech shows what an agent lately said and heard.
func (f *Fleet) Speech(ctx context.Context, ref string) (resource.SpeechList, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return resource.SpeechList{}, err
	}
	lines, err := f.LastLines(ctx, known.id, 0)
	return resource.SpeechList{Speech: lines}, err
}

// LastLines reads up to so many of the last lines that an agent said and heard, oldest first. 0 is all that are kept.
func (f *Fleet) LastLines(ctx context.Context, id string, last int) ([]resource.Speech, error) {
	stored, err := f.Store.Speech(ctx, id, last)
	lines := make([]resource.Speech, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		err = json.Unmarshal([]byte(stored[i]), &lines[i])
	}
	return lines, err
}
