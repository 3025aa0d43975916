// Package missions takes a request through Cradle's reception desk: one agent posts it, and another carries it out.
package missions

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const (
	subjectReply  = "reply"
	subjectDelete = "delete"

	// A field yields only at every third gather, and a hunt may meet something else.
	usualAttempts, usualAttemptsEach = 10, 6
	maxAttempts                      = 200
)

// Missions starts and shows missions.
type Missions struct {
	*activity.Desk[*script, resource.Mission]
}

// New has the director run missions.
func New(director *activity.Director) Missions {
	var d Missions
	blank := func() *script { return &script{fleet: d.Fleet} }
	d.Desk = activity.NewDesk(director, resource.Missions, blank, show)
	d.MembersOf = func(ctx context.Context, record *activity.Record) ([]activity.Member, error) {
		if len(record.Members) > worker {
			return record.Members, nil
		}
		_, m, err := d.Read(ctx, record.PublicID)
		return m.Parties, err
	}
	director.Direct(resource.Missions, func() activity.Script { return blank() })
	d.Fleet.Missions = d
	return d
}

// Start has the client post a request for the worker.
func (d Missions) Start(ctx context.Context, request resource.NewMission, idempotencyKey string) (resource.Mission, error) {
	return d.Once(ctx, idempotencyKey, request, func(once store.Idempotency) (string, error) {
		m := newScript(request)
		if err := d.check(request, m); err != nil {
			return "", err
		}
		agents, err := d.findParties(ctx, request)
		if err == nil && m.Kind == cradle.MissionMessage && request.Reply == "" {
			err = d.Fleet.CheckCaps(ctx, orchestrator.AllCaps, agents[worker])
		}
		if err != nil {
			return "", err
		}
		stage, err := d.Draft(resource.Staging{Venue: resource.VenueWorld}, agents, m.Needs())
		if err != nil {
			return "", err
		}
		m.Parties, stage.Scene = stage.Members, m.Scene
		return d.Create(ctx, stage, m, store.NewActivity{Once: once})
	})
}

func newScript(request resource.NewMission) *script {
	m := &script{
		Kind: request.Kind, Title: request.Title, Body: request.Body, Reply: reply{Text: request.Reply},
		Scene: strings.TrimSpace(request.Scene), Target: norm.NFC.String(strings.TrimSpace(request.Target)), Quantity: request.Quantity,
		AnswerTime: activity.AnswerTime(request.AnswerTime), Seed: rand.Uint64(),
	}
	if m.Kind != cradle.MissionMessage {
		m.Attempts = cmp.Or(request.Attempts, usualAttempts+usualAttemptsEach*m.Quantity)
	}
	return m
}

func (d Missions) findParties(ctx context.Context, request resource.NewMission) ([]orchestrator.Agent, error) {
	asker, err := d.Fleet.FindIn(ctx, "client", request.Client)
	if err != nil {
		return nil, err
	}
	doer, err := d.Fleet.FindIn(ctx, "worker", request.Worker)
	if err == nil && doer.ID == asker.ID {
		err = resource.Invalid("worker", "is %s, who is also the client; it takes two agents", doer.Name)
	}
	return []orchestrator.Agent{asker, doer}, err
}

func (d Missions) check(request resource.NewMission, m *script) error {
	message := m.Kind == cradle.MissionMessage
	for _, field := range []struct {
		name                   string
		given, required, taken bool
	}{
		{"client", strings.TrimSpace(request.Client) != "", true, true}, {"worker", strings.TrimSpace(request.Worker) != "", true, true},
		{"reply", request.Reply != "", false, message}, {"answer_time", request.AnswerTime != 0, false, message},
		{"scene", m.Scene != "", !message, !message}, {"target", m.Target != "", !message, !message},
		{"quantity", m.Quantity != 0, false, !message}, {"attempts", request.Attempts != 0, false, !message},
	} {
		switch {
		case !slices.Contains(cradle.MissionKinds, m.Kind):
			return resource.CheckChoices("kind", []string{m.Kind}, cradle.MissionKinds)
		case field.required && !field.given:
			return resource.Invalid(field.name, "is required for a %s mission", m.Kind)
		case field.given && !field.taken:
			return resource.Invalid(field.name, "does not go with a %s mission", m.Kind)
		}
	}
	switch err := checkArgs(cradle.VerbRequestMission, m.requestArgs(), "body"); {
	case err != nil:
		return err
	case request.Attempts < 0 || request.Attempts > maxAttempts:
		return resource.Invalid("attempts", "must be from 1 to %d", maxAttempts)
	case !slices.Contains([]resource.Venue{"", resource.VenueAuto, resource.VenueWorld}, resource.Venue(request.Venue)):
		return resource.Invalid("venue", "must be world, since the board is in Cradle")
	case request.Reply != "":
		if err := d.checkReply("reply", request.Reply); err != nil {
			return err
		}
	}
	return cmp.Or(
		activity.CheckAnswerTime("answer_time", request.AnswerTime), d.Fleet.CheckSecrecy("title", m.Title), d.Fleet.CheckSecrecy("body", m.Body),
		d.Fleet.CheckSecrecy("scene", m.Scene), d.Fleet.CheckSecrecy("target", m.Target),
	)
}

func (d Missions) checkReply(field, text string) error {
	if rule := cradle.CheckText(text, cradle.MaxReply); rule != "" {
		return resource.Invalid(field, "%s", rule)
	}
	// The request's ID is not known yet, so this leaves room for a long one.
	args := map[string]any{"mission": strings.Repeat("0", 40), "text": text}
	return cmp.Or(checkArgs(cradle.VerbReplyMission, args, field), d.Fleet.CheckSecrecy(field, text))
}

// checkArgs puts what Cradle would refuse in the request's own terms. If they are too long together, the longest field is to blame.
func checkArgs(verb string, args map[string]any, longest string) error {
	_, err := cradle.NewCommand("", verb, args)
	broken, isBroken := errors.AsType[*cradle.FieldError](err)
	if !isBroken {
		return err
	}
	if field, named := strings.CutPrefix(broken.Field, "args."); named {
		return resource.Invalid(field, "%s", broken.Rule)
	}
	return resource.Invalid(longest, "is too long: written as JSON, where a new line or a quotation mark counts twice, the whole command %s", broken.Rule)
}

// HasMember reports whether an agent, given by its ID, is a mission's client or worker.
func (d Missions) HasMember(ctx context.Context, id, agent string) (bool, error) {
	_, m, err := d.Read(ctx, id)
	return err == nil && slices.ContainsFunc(m.Parties, func(party activity.Member) bool { return party.ID == agent }), err
}

// Get shows a mission, waiting up to so long for it to end, and for any removal.
func (d Missions) Get(ctx context.Context, id string, wait time.Duration) (resource.Mission, error) {
	return d.Await(ctx, id, wait, func(record *activity.Record, m *script) bool { return record.State.Ended() && !m.Remove })
}

// Delete removes a mission's request from the board, and cancels the mission first if it has not ended.
// It returns once that has begun.
func (d Missions) Delete(ctx context.Context, id string) (resource.Mission, error) {
	record, m, err := d.Read(ctx, id)
	if err == nil && record.State.Ended() && m.Board == nil {
		err = resource.Errorf(resource.AlreadyEnded, "it ended without its request being seen on the board, so there is nothing to delete")
	}
	if err != nil {
		return resource.Mission{}, err
	}
	return d.Tell(ctx, id, orchestrator.Message{Subject: subjectDelete})
}

func show(record *activity.Record, m *script) resource.Mission {
	shown := resource.Mission{
		Activity: record.Shown(), Client: m.Parties[client].Name, Worker: m.Parties[worker].Name, Kind: m.Kind, Title: m.Title, Body: m.Body,
		Reply: m.Reply.Text, Target: m.Target, Quantity: m.Quantity, Attempts: m.Attempts, AttemptsMade: m.Work.Made,
		Board: m.Board, Withdrawing: record.Ending != nil, Cost: record.Cost,
	}
	shown.LeftOpen = shown.State.Ended() && shown.State != resource.Finished && m.Post.Sent && !m.Removed && (m.Board == nil || !cradle.MissionClosed(m.Board.State))
	if m.Reply.Asked && record.Ending == nil {
		shown.AnswerBy = record.Deadline.OrNil()
	}
	switch {
	case m.Remove:
		shown.Removal = &resource.Removal{State: resource.Arranging, Detail: "waiting for the mission to end"}
	case record.Final != nil:
		shown.Removal = &resource.Removal{State: record.State, Reason: record.Reason, Detail: record.Detail}
	case m.Removed:
		shown.Removal = &resource.Removal{State: resource.Finished, Reason: new(ReasonNotOnBoard), Detail: "the request is no longer on the board"}
	}
	return shown
}
