package memories

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/google/uuid"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// Records is Cradle's own read: its reply, byte for byte. A revision of "" asks for the latest.
func (m Memories) Records(ctx context.Context, agent, revision string) (json.RawMessage, error) {
	number, valid := revisionOf(revision)
	if revision != "" && !valid {
		return nil, resource.Invalid("revision", "must be a whole number from 1")
	}
	result, err := m.fetch(ctx, agent, number)
	return result.Reply, err
}

// Relay is Cradle's own save, with the caller's request ID and revisions. It gives Cradle's reply, or the record if that was lost.
func (m Memories) Relay(ctx context.Context, agent string, save cradle.Save) (json.RawMessage, error) {
	if _, err := m.fleet.Find(ctx, agent); err != nil {
		return nil, err
	}
	if err := m.checkSave(save); err != nil {
		return nil, err
	}
	save.AgentID = agent
	fresh := draft{ID: draftID("request " + strings.ToLower(save.RequestID)), Save: save, Bound: true, Digest: cradle.Digest(string(cradle.Encode(save)))}
	// Such a caller takes a 429 to mean that nothing is stored, and knows no answer that means "later".
	err := m.submit(ctx, agent, fresh, "request_id", func(d *desk) error {
		wait := d.turnOf("").Sub(d.now)
		if wait < Patience/2 {
			return nil
		}
		refusal := resource.Errorf(resource.RateLimited, "Cradle takes %d saves a minute, and nothing was stored", cradle.SavesPerMinute)
		refusal.RetryAfter = wait
		return refusal
	})
	if err != nil {
		return nil, err
	}
	p, err := m.await(ctx, agent, fresh.ID, Patience)
	switch err = cmp.Or(err, p.draft.refusal()); {
	case err != nil:
		return nil, err
	case p.draft.Receipt != nil:
		return p.draft.Receipt, nil
	case p.draft.Step == saved:
		return cradle.Receipt(p.draft.Revision, p.draft.Envelope), nil
	default:
		return nil, cradleError("the save is stored and goes on; repeat it with the same request_id", &cradle.Failure{Message: cmp.Or(p.Problem, "it waits its turn")})
	}
}

func (m Memories) checkSave(save cradle.Save) error {
	switch {
	case save.Action != cradle.ActionSave:
		return resource.Invalid("action", "must be save")
	case !save.Confirmed:
		return resource.Invalid("confirmed", "must be true: nothing is saved without an explicit request")
	case save.Simulation != nil:
		return resource.Invalid("simulation", "must be null")
	case uuid.Validate(save.RequestID) != nil:
		return resource.Invalid("request_id", "must be a UUID")
	case save.ExpectedRevision < 0 || save.PersonaRevision < 0:
		return resource.Invalid("expected_revision", "and persona_revision must not be negative")
	}
	if err := cmp.Or(m.checkTitle(save.Title), m.checkText("body", save.Body, cradle.MaxRecordBody)); err != nil {
		return err
	}
	if note := cradle.ReadNote(save.Body); note.Stage != "" {
		if err := m.checkNote(note); err != nil {
			return err
		}
	}
	var nested any
	if json.Unmarshal([]byte(save.Body), &nested) != nil {
		return nil
	}
	return m.fleet.CheckSecrecy("body", string(cradle.Encode(nested))) // which undoes any escapes that hid a key
}
