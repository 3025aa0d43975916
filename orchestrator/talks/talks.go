// Package talks holds conversations between agents, scripted or on a topic.
package talks

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const (
	maxTurns = 200
	// maxAgents is as many as an observation shows of a scene.
	maxAgents      = 8
	usualTurnsEach = 4
)

// Talks starts and shows talks.
type Talks struct {
	*activity.Desk[*script, resource.Talk]
}

// New has the director run talks.
func New(director *activity.Director) Talks {
	var t Talks
	blank := func() *script { return &script{fleet: t.Fleet} }
	t.Desk = activity.NewDesk(director, resource.Talks, blank, show)
	director.Direct(resource.Talks, func() activity.Script { return blank() })
	t.Fleet.Talks = t
	return t
}

// Start has the first agent invite the rest.
func (t Talks) Start(ctx context.Context, request resource.NewTalk, idempotencyKey string) (resource.Talk, error) {
	return t.Once(ctx, idempotencyKey, request, func(once store.Idempotency) (string, error) {
		if err := t.check(request); err != nil {
			return "", err
		}
		agents, err := t.FindAll(ctx, "agents", request.Agents)
		if err == nil && request.Topic != "" {
			err = t.Fleet.CheckCaps(ctx, orchestrator.AllCaps, agents...)
		}
		if err != nil {
			return "", err
		}
		talk := newScript(request)
		stage, err := t.Draft(request.Staging, agents, talk.Needs())
		if err != nil {
			return "", err
		}
		return t.Create(ctx, stage, talk, store.NewActivity{Once: once})
	})
}

func newScript(request resource.NewTalk) *script {
	talk := &script{
		Topic: strings.TrimSpace(request.Topic), Turns: cmp.Or(len(request.Lines), request.Turns, usualTurnsEach*len(request.Agents)),
		Aloud: request.Aloud, AnswerTime: activity.AnswerTime(request.AnswerTime), Seed: rand.Uint64(), Agreed: make([]bool, len(request.Agents)),
	}
	talk.Agreed[0] = true
	for turn, text := range request.Lines {
		talk.Lines = append(talk.Lines, line{Turn: turn, Text: text})
	}
	return talk
}

func (t Talks) check(request resource.NewTalk) error {
	switch lines, topic := len(request.Lines), cradle.Length(request.Topic); {
	case len(request.Agents) < 2 || len(request.Agents) > maxAgents:
		return resource.Invalid("agents", "has %d entries; name 2 to %d", len(request.Agents), maxAgents)
	case lines > maxTurns, lines == 0 && strings.TrimSpace(request.Topic) == "":
		return resource.Invalid("lines", "has %d entries; give 1 to %d, or else a topic", lines, maxTurns)
	case topic > mind.MaxTopic:
		return resource.Invalid("topic", "has %d characters; the most is %d", topic, mind.MaxTopic)
	case request.Turns < 0 || request.Turns > maxTurns:
		return resource.Invalid("turns", "must be from 1 to %d", maxTurns)
	case lines > 0 && topic > 0:
		return resource.Invalid("topic", "is for brains to talk about, so it cannot go with lines")
	case lines > 0 && request.Turns != 0 && request.Turns != lines:
		return resource.Invalid("turns", "goes with a topic; a scripted talk has one for each line")
	}
	for i, text := range request.Lines {
		field := fmt.Sprintf("lines[%d]", i)
		if rule := cradle.CheckText(text, cradle.MaxLine); rule != "" {
			return resource.Invalid(field, "%s", rule)
		}
		if err := t.Fleet.CheckSecrecy(field, text); err != nil {
			return err
		}
	}
	return cmp.Or(activity.CheckAnswerTime("answer_time", request.AnswerTime), t.Fleet.CheckSecrecy("topic", request.Topic))
}

// Follow shows a talk once more than so many of its lines are spoken, or it has ended, or the wait is over.
func (t Talks) Follow(ctx context.Context, id string, spoken int, wait time.Duration) (resource.Talk, error) {
	return t.Await(ctx, id, wait, func(record *activity.Record, talk *script) bool { return record.State.Ended() || talk.Spoken > spoken })
}

func show(record *activity.Record, t *script) resource.Talk {
	talk := resource.Talk{
		Activity: record.Activity, Agents: record.Names(), Topic: t.Topic, Turns: t.Turns, TurnsLeft: t.Turns - t.taken(),
		Aloud: t.Aloud, Awaited: []string{}, Lines: make([]resource.Line, len(t.Lines)), Cost: record.Cost,
	}
	for i, l := range t.Lines {
		talk.Lines[i] = resource.Line{
			Turn: l.Turn + 1, Agent: talk.Agents[t.memberAt(l.Turn)], Text: l.Text, Passed: l.Text == "", SpokenAt: l.SpokenAt.OrNil(), SaidAloud: l.Aloud,
		}
	}
	switch {
	case record.State.Ended():
		talk.Ending = new(endingOf(record))
	case t.Asked && record.State == resource.Running:
		talk.Awaited, talk.AnswerBy = []string{talk.Agents[t.memberAt(t.taken())]}, record.Deadline.OrNil()
	case t.Asked:
		talk.Awaited, talk.AnswerBy = append(talk.Awaited, t.undecided(record)...), record.Deadline.OrNil()
	}
	return talk
}
