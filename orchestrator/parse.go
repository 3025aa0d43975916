package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
)

const (
	maxSubmission = 100
	maxExpiresIn  = 365 * 24 * 60 * 60
	// momentExpiry is the default for commands that make sense only in the moment.
	momentExpiry = 10 * time.Minute
)

var momentVerbs = []string{cradle.VerbSay, cradle.VerbTalk, cradle.VerbPlay, cradle.VerbGameMove}

// parseCommands checks a submission, and makes pending commands of it for one agent.
func (f *Fleet) parseCommands(ctx context.Context, agentID string, submission resource.Submission, terms Terms) ([]*session.Command, error) {
	var lookupErr error
	checked, err := f.checkSubmission(submission, terms, func(verb string) bool {
		var agent Agent
		agent, lookupErr = f.Find(ctx, agentID)
		return slices.Contains(agent.State.Sight.Verbs, verb)
	})
	if err = cmp.Or(lookupErr, err); err != nil {
		return nil, err
	}
	now, commands := f.Now(), make([]*session.Command, len(checked))
	for i, parsed := range checked {
		if parsed.ID == "" {
			parsed.ID = NewID()
		}
		c := session.NewCommand(parsed, now)
		if c.Activity, err = f.answered(ctx, agentID, parsed); err != nil {
			return nil, err
		}
		if c.Activity != "" {
			c.Answer = true
		} else if submission.ExpiresIn != nil {
			c.ExpiresAt = now.Add(time.Duration(*submission.ExpiresIn) * time.Second)
		} else if slices.Contains(momentVerbs, parsed.Verb) {
			c.ExpiresAt = now.Add(momentExpiry)
		}
		commands[i] = c
	}
	return commands, nil
}

// checkSubmission applies every rule that needs no store. advertised vouches for a verb outside the table.
func (f *Fleet) checkSubmission(submission resource.Submission, terms Terms, advertised func(verb string) bool) ([]cradle.Command, error) {
	if n := len(submission.Commands); n < 1 || n > maxSubmission {
		return nil, resource.Invalid("commands", "has %d entries; send 1 to %d", n, maxSubmission)
	}
	if seconds := submission.ExpiresIn; seconds != nil && (*seconds < 1 || *seconds > maxExpiresIn) {
		return nil, resource.Invalid("expires_in", "must be from 1 to %d seconds", maxExpiresIn)
	}
	commands := make([]cradle.Command, len(submission.Commands))
	for i, raw := range submission.Commands {
		if len(raw) > maxScanned {
			return nil, resource.Invalid(commandField(i, ""), "has %d bytes; Cradle takes 1000 characters of args", len(raw))
		}
		// This comes first, because the other refusals quote parts of the command.
		if f.detector.FindsInJSON(raw) {
			return nil, holdsKey(commandField(i, ""))
		}
		parsed, err := cradle.ParseCommand(raw, advertised)
		switch broken, _ := errors.AsType[*cradle.FieldError](err); {
		case broken != nil:
			return nil, resource.Invalid(commandField(i, broken.Field), "%s", broken.Rule)
		case strings.HasPrefix(parsed.ID, OwnIDPrefix):
			return nil, resource.Invalid(commandField(i, "id"), "must not begin with %s, which marks the gateway's own commands", OwnIDPrefix)
		case parsed.ID == "" && terms.NeedIDs:
			return nil, resource.Invalid(commandField(i, "id"), "is required")
		}
		if refusal := terms.Refuse(parsed.Verb); refusal != nil {
			refusal.Detail = &resource.ErrorDetail{Field: commandField(i, "verb")}
			return nil, refusal
		}
		commands[i] = parsed
	}
	return commands, nil
}

// Refuse returns nil for a verb that the terms allow.
func (t Terms) Refuse(verb string) *resource.Error {
	if t.Verbs == nil || slices.Contains(t.Verbs, verb) {
		return nil
	}
	return resource.Errorf(resource.Forbidden, "this token may not use the verb %s; it has %s", verb, cmp.Or(strings.Join(t.Verbs, ", "), "none"))
}

func commandField(index int, field string) string {
	return strings.TrimSuffix(fmt.Sprintf("commands[%d].%s", index, field), ".")
}
