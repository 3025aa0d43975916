// Package talks holds scripted conversations between two agents.
package talks

import (
	"context"
	"fmt"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

const maxLines = 200

// Talks starts and shows talks.
type Talks struct {
	*activity.Desk[*script, resource.Talk]
}

// New has the director run talks.
func New(director *activity.Director) Talks {
	return Talks{activity.Register(director, resource.Talks, func() *script { return new(script) }, show)}
}

// Start begins a talk.
func (t Talks) Start(ctx context.Context, request resource.NewTalk, idempotencyKey string) (resource.Talk, error) {
	if n := len(request.Lines); n < 1 || n > maxLines {
		return resource.Talk{}, resource.Invalid("lines", "has %d entries; give 1 to %d", n, maxLines)
	}
	return t.Create(ctx, activity.Request[*script]{
		Field: "agents", Agents: request.Agents, Staging: request.Staging, IdempotencyKey: idempotencyKey, Body: request,
		Write: func([]orchestrator.Agent) (*script, error) {
			for i, line := range request.Lines {
				field := fmt.Sprintf("lines[%d]", i)
				if rule := cradle.CheckText(line, cradle.MaxLine); rule != "" {
					return nil, resource.Invalid(field, "%s", rule)
				}
				if err := t.Fleet.CheckSecrecy(field, line); err != nil {
					return nil, err
				}
			}
			return &script{Lines: request.Lines}, nil
		},
	})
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
