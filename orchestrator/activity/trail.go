package activity

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"cradle-gateway/clock"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// Note is the effect that adds a step to what the inspector tells of an activity.
func Note(activity string, now clock.Time, step resource.Step) store.Effect {
	step.At = now.UTC()
	entry, _ := json.Marshal(step) // it holds only text and a time
	return store.Note(activity, entry)
}

// Decide records a decision, with its reason, as a sentence for the inspector.
func (s *Stage) Decide(format string, values ...any) {
	s.Also(Note(s.PublicID, s.Now, resource.Step{Kind: resource.StepDecided, Text: fmt.Sprintf(format, values...)}))
}

// Tidings are the effects that tell the inspector and the listeners how a step has changed an activity.
func (r *Record) Tidings(now clock.Time, before resource.Activity) (effects []store.Effect) {
	if r.Detail != before.Detail && !r.State.Ended() {
		effects = append(effects, Note(r.PublicID, now, resource.Step{Kind: resource.StepDecided, Text: "Next: " + r.Detail + "."}))
	}
	if r.State != before.State && r.Final == nil {
		news := resource.ActivityNews{ActivityRef: resource.ActivityRef{Kind: r.Kind, PublicID: r.PublicID}, State: r.State, Detail: r.Detail}
		if r.Reason != nil {
			news.Reason = *r.Reason
		}
		effects = append(effects, orchestrator.Announce(store.EventProgress, "", r.PublicID, news))
	}
	return effects
}

// Inspect tells what the gateway decided in an activity, and why.
func (k *Desk[S, R]) Inspect(ctx context.Context, id string) (resource.Inspection, error) {
	record, _, err := k.Read(ctx, id)
	if err != nil {
		return resource.Inspection{}, err
	}
	entries, err := k.Fleet.Trail(ctx, id)
	steps := []resource.Step{{At: record.CreatedAt, Kind: resource.StepReceived, Text: "Received and stored."}}
	if len(entries) == store.TrailLength || k.Fleet.Now().UTC().Sub(record.CreatedAt) > store.TrailLife && len(entries) == 0 {
		steps = append(steps, resource.Step{
			At: record.CreatedAt, Kind: resource.StepOmitted, Text: fmt.Sprintf("Only the last %d steps are kept, and only for a week.", store.TrailLength),
		})
	}
	steps = append(steps, entries...)
	record.Activity = record.Shown()
	summary := fmt.Sprintf("It is %s: %s.", record.State, record.Detail)
	if record.State.Ended() {
		summary = fmt.Sprintf("It ended as %s (%s): %s.", record.State, *record.Reason, record.Detail)
		steps = append(steps, resource.Step{At: *record.EndedAt, Kind: resource.StepEnded, Text: summary})
		slices.SortStableFunc(steps, func(a, b resource.Step) int { return a.At.Compare(b.At) }) // one that was reopened has steps after its end
	}
	return resource.Inspection{Summary: summary, Steps: steps}, err
}
