package orchestrator

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// OwnIDPrefix begins the IDs of the commands that activities give. Callers cannot use it.
const OwnIDPrefix = "_gw_"

const (
	maxSubmission = 100
	maxBacklog    = 1000
	// urgentRoom lets an interrupt or a move into a backlog that is full.
	urgentRoom   = maxSubmission
	maxExpiresIn = 365 * 24 * 60 * 60
	// momentExpiry is the default for commands that make sense only in the moment.
	momentExpiry = 10 * time.Minute
)

var momentVerbs = []string{cradle.VerbSay, cradle.VerbTalk, cradle.VerbPlay, cradle.VerbGameMove}

// NewID makes a random identifier of 80 bits.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Submit checks commands and stores them, all or none. Once it returns, they are durable.
func (f *Fleet) Submit(ctx context.Context, ref string, submission resource.Submission) (resource.Receipt, error) {
	if n := len(submission.Commands); n < 1 || n > maxSubmission {
		return resource.Receipt{}, resource.Invalid("commands", "has %d entries; send 1 to %d", n, maxSubmission)
	}
	if seconds := submission.ExpiresIn; seconds != nil && (*seconds < 1 || *seconds > maxExpiresIn) {
		return resource.Receipt{}, resource.Invalid("expires_in", "must be from 1 to %d seconds", maxExpiresIn)
	}
	for {
		known, err := f.resolve(ctx, ref)
		if err != nil {
			return resource.Receipt{}, err
		}
		commands, err := f.parseCommands(ctx, known, submission)
		if err != nil {
			return resource.Receipt{}, err
		}
		receipt, err := f.append(ctx, store.Submission{Agent: known.id, Revision: known.revision}, commands)
		if !errors.Is(err, store.ErrStale) {
			return receipt, err
		}
		f.known.Delete(ref) // its key may have been replaced
	}
}

// SubmitFor stores an activity's command for an agent that it has reserved, or else returns store.ErrStale.
func (f *Fleet) SubmitFor(ctx context.Context, activity, agent string, command cradle.Command) error {
	c := session.NewCommand(command, f.Now())
	c.Activity = activity
	_, err := f.append(ctx, store.Submission{Agent: agent, Activity: activity}, []*session.Command{c})
	return err
}

func (f *Fleet) parseCommands(ctx context.Context, known knownAgent, submission resource.Submission) ([]*session.Command, error) {
	var lookupErr error
	advertised := func(verb string) bool {
		var agent Agent
		agent, lookupErr = f.Find(ctx, known.id)
		return slices.Contains(agent.State.Sight.Verbs, verb)
	}
	now, commands := f.Now(), make([]*session.Command, len(submission.Commands))
	for i, raw := range submission.Commands {
		if len(raw) > maxScanned {
			return nil, resource.Invalid(commandField(i, ""), "has %d bytes; Cradle takes 1000 characters of args", len(raw))
		}
		// This comes first, because the other refusals quote parts of the command.
		if f.detector.FindsInJSON(raw) {
			return nil, holdsKey(commandField(i, ""))
		}
		parsed, err := cradle.ParseCommand(raw, advertised)
		if lookupErr != nil {
			return nil, lookupErr
		}
		if broken, ok := errors.AsType[*cradle.FieldError](err); ok {
			return nil, resource.Invalid(commandField(i, broken.Field), "%s", broken.Rule)
		}
		if strings.HasPrefix(parsed.ID, OwnIDPrefix) {
			return nil, resource.Invalid(commandField(i, "id"), "must not begin with %s, which marks the gateway's own commands", OwnIDPrefix)
		}
		if parsed.ID == "" {
			parsed.ID = NewID()
		}
		commands[i] = session.NewCommand(parsed, now)
		if commands[i].Activity, err = f.answered(ctx, known.id, parsed); err != nil {
			return nil, err
		}
		if commands[i].Activity != "" {
			commands[i].Answer = true
		} else if submission.ExpiresIn != nil {
			commands[i].ExpiresAt = now.Add(time.Duration(*submission.ExpiresIn) * time.Second)
		} else if slices.Contains(momentVerbs, parsed.Verb) {
			commands[i].ExpiresAt = now.Add(momentExpiry)
		}
	}
	return commands, nil
}

func commandField(index int, field string) string {
	return strings.TrimSuffix(fmt.Sprintf("commands[%d].%s", index, field), ".")
}

func (f *Fleet) append(ctx context.Context, submission store.Submission, commands []*session.Command) (resource.Receipt, error) {
	submission.BacklogLimit = maxBacklog
	if slices.ContainsFunc(commands, func(c *session.Command) bool { return c.Interrupt }) || len(commands) == 1 && commands[0].Overtakes() {
		submission.BacklogLimit += urgentRoom
	}
	for _, c := range commands {
		record, err := recordOf(c)
		if err == nil && c.Answer {
			record.Answers = c.Activity
			record.Message, err = json.Marshal(Message{Agent: submission.Agent, At: c.CreatedAt, Command: c.Wire()})
		}
		if err != nil {
			return resource.Receipt{}, err
		}
		submission.Commands = append(submission.Commands, record)
	}
	stored, records, err := f.Store.Submit(ctx, submission)
	if conflict, ok := errors.AsType[*store.ConflictError](err); ok {
		refusal := resource.Invalid(commandField(conflict.Index, "id"), "%q is already in use for other content", commands[conflict.Index].ID)
		refusal.Code = resource.CommandIDConflict
		return resource.Receipt{}, refusal
	}
	if errors.Is(err, store.ErrBacklogFull) {
		return resource.Receipt{}, f.backlogFull(stored)
	}
	shown, err := f.showCommands(stored, records, err)
	return resource.Receipt{Commands: shown}, err
}

func recordOf(c *session.Command) (store.Command, error) {
	content, err := json.Marshal(c.Wire())
	return store.Command{ID: c.ID, Digest: store.DigestOf(content), Record: c.Encode()}, err
}

func (f *Fleet) backlogFull(stored store.Agent) error {
	agent, err := f.show(stored, nil)
	if err != nil {
		return err
	}
	full := resource.Errorf(resource.BacklogFull, "%s has %d commands waiting, and may have %d; nothing was stored", agent.Name, agent.Pending, maxBacklog)
	full.RetryAfter = time.Minute
	if agent.WaitingUntil != nil {
		full.RetryAfter = max(agent.WaitingUntil.Sub(f.Now().UTC()), 5*time.Second)
	}
	return full
}
