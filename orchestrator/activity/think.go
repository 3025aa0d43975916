package activity

import (
	"context"
	"errors"
	"slices"
	"time"

	"cradle-gateway/brain"
	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// ReasonBrainFailed is for a brain that answered, but with nothing that could be used.
const ReasonBrainFailed = "BRAIN_FAILED"

// longThought is when it becomes worth watching whether a thought is still wanted.
const longThought = 500 * time.Millisecond

// ErrUndecided is what Think returns when the step can go no further, and has been dealt with.
var ErrUndecided = errors.New("the brain's question was not answered")

// Think has a member's brain answer a question. Any error but ErrUndecided is the brain's own fault. A model that is down or
// capped fails the activity, and a thought is cut short if the activity is cancelled or a member released.
func (s *Stage) Think(ctx context.Context, member int, ask func(context.Context, mind.Self) (resource.Decision, error)) error {
	actor := s.Actors[member]
	thinking, cut := context.WithCancel(ctx)
	defer cut()
	members := s.Members
	defer time.AfterFunc(longThought, func() { s.cutWhenStopped(thinking, cut, members) }).Stop()

	decision, err := ask(thinking, s.fleet.Self(actor.Agent, orchestrator.AllCaps))
	s.Now = s.fleet.Now() // nobody else's clock has been running meanwhile
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil || errors.Is(err, brain.ErrClosed) || errors.Is(err, store.ErrUnavailable):
		s.Abandon(err)
		return ErrUndecided
	case thinking.Err() != nil: // the next step sees why
		s.wakeAt = s.Now
		return ErrUndecided
	case errors.Is(err, brain.ErrResigns), errors.Is(err, brain.ErrBlind):
		return err
	}
	s.fleet.Log.Warn("a brain failed", "agent", actor.Name, "brain", actor.Brain, "error", err)
	if decision.Reason = ""; decision.Cost.Calls > 0 { // an engine's error may hold anything that it printed
		s.Decided(decision, "gave no answer for "+actor.Name+" ("+cradle.Clip(err.Error(), 200)+")")
	}
	switch code := orchestrator.BrainFailure(err); code {
	case "":
		return err
	case resource.AIUnavailable:
		s.Fail(string(code), "the model of %s's brain %s did not answer", actor.Name, actor.Brain)
	case resource.DailyLimit:
		s.Fail(string(code), "%s has used its model calls or tokens for today", actor.Name)
	default:
		s.Fail(string(code), "the fleet has used its model calls or tokens for today")
	}
	return ErrUndecided
}

func (s *Stage) cutWhenStopped(ctx context.Context, cut func(), members []Member) {
	topics, ids := []orchestrator.Topic{orchestrator.ActivityTopic(s.PublicID)}, []string{}
	for _, member := range members {
		topics, ids = append(topics, orchestrator.OrdersTopic(member.ID)), append(ids, member.ID)
	}
	changed, stop := s.fleet.Watch(topics...)
	defer stop()
	for ctx.Err() == nil {
		stored, _ := s.fleet.Store.Activity(ctx, s.PublicID) // without the store, the thought runs its course
		agents, _ := s.fleet.Observed(ctx, ids...)
		if stored.Cancelled || slices.ContainsFunc(agents, func(a orchestrator.Agent) bool { return a.Removed || a.Reserved.Withdrawn }) {
			cut()
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Decided records a brain's decision for the inspector, and adds up its cost. chose reads on from the brain's name.
func (s *Stage) Decided(decision resource.Decision, chose string) {
	s.Cost = s.Cost.Plus(decision.Cost)
	s.Also(Note(s.PublicID, s.Now, resource.Step{Kind: resource.StepDecided, Text: decision.Explain(chose), Decision: &decision}))
}
