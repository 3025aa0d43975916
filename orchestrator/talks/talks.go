// Package talks holds scripted conversations between two agents.
package talks

import (
	"context"
	"fmt"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const maxLines = 200

// Talks starts and shows talks.
type Talks struct {
	*activity.Desk[*script, resource.Talk]
}

// New has the director run talks.
func New(director *activity.Director) Talks {
	blank := func() *script { return new(script) }
	director.Direct(resource.Talks, func() activity.Script { return blank() })
	return Talks{activity.NewDesk(director, resource.Talks, blank, show)}
}

// Start begins a talk.
func (t Talks) Start(ctx context.Context, request resource.NewTalk, idempotencyKey string) (resource.Talk, error) {
	return t.Once(ctx, idempotencyKey, request, func(once store.Idempotency) (string, error) {
		if err := t.checkLines(request.Lines); err != nil {
			return "", err
		}
		if len(request.Agents) != 2 {
			return "", resource.Invalid("agents", "has %d entries; name two", len(request.Agents))
		}
		agents, err := t.FindAll(ctx, "agents", request.Agents)
		if err != nil {
			return "", err
		}
		talk := &script{Lines: request.Lines}
		stage, err := t.Draft(request.Staging, agents, talk.Needs())
		if err != nil {
			return "", err
		}
		return t.Create(ctx, stage, talk, store.NewActivity{Once: once})
	})
}

func (t Talks) checkLines(lines []string) error {
	if len(lines) < 1 || len(lines) > maxLines {
		return resource.Invalid("lines", "has %d entries; give 1 to %d", len(lines), maxLines)
	}
	for i, line := range lines {
		field := fmt.Sprintf("lines[%d]", i)
		if rule := cradle.CheckText(line, cradle.MaxLine); rule != "" {
			return resource.Invalid(field, "%s", rule)
		}
		if err := t.Fleet.CheckSecrecy(field, line); err != nil {
			return err
		}
	}
	return nil
}

func show(record *activity.Record, s *script) resource.Talk {
	talk := resource.Talk{Activity: record.Activity, Agents: record.Names(), Lines: make([]resource.Line, len(s.Lines))}
	for i, text := range s.Lines {
		var spokenAt clock.Time
		if i < len(s.SpokenAt) {
			spokenAt = s.SpokenAt[i]
		}
		talk.Lines[i] = resource.Line{Agent: talk.Agents[i%2], Text: text, SpokenAt: spokenAt.OrNil()}
	}
	return talk
}
