package memories

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

const (
	// maxTitle is the gateway's own bound: the manual states none.
	maxTitle    = 120
	maxDrafts   = 100
	draftPrefix = "draft-"
)

var errNoDraft = resource.Errorf(resource.NotFound, "the agent has no such draft; one is found by its ID until a day after it is saved")

// Save stores a memory as a draft, and waits up to so long for Cradle to take it and for it to be read back.
// A draft that is still on its way is no error. A repeat under the same key, which may be "", is the same draft.
func (m Memories) Save(ctx context.Context, ref string, request resource.NewMemory, key string, wait time.Duration) (resource.Memory, error) {
	agent, err := m.fleet.Find(ctx, ref)
	if err != nil {
		return resource.Memory{}, err
	}
	save, err := m.compose(agent.ID, request)
	if err != nil {
		return resource.Memory{}, err
	}
	fresh := draft{ID: draftID(key), Save: save, Digest: cradle.Digest(save.Title + "\n" + save.Body)}
	if err := m.submit(ctx, agent.ID, fresh, "Idempotency-Key", nil); err != nil {
		return resource.Memory{}, err
	}
	return m.outcome(ctx, agent.ID, fresh.ID, wait)
}

func draftID(key string) string {
	return draftPrefix + cradle.Digest(cmp.Or(key, orchestrator.NewID()))[:16]
}

// compose checks a memory, and gives it a request ID.
func (m Memories) compose(agent string, request resource.NewMemory) (cradle.Save, error) {
	note := cradle.Note{
		Stage: request.Stage, Summary: strings.TrimSpace(request.Summary),
		Reason: strings.TrimSpace(request.Reason), NextIntention: strings.TrimSpace(request.NextIntention),
	}
	save := cradle.Save{
		Action: cradle.ActionSave, AgentID: agent, RequestID: uuid.NewString(), Title: strings.TrimSpace(request.Title), Body: note.Body(), Confirmed: true,
	}
	return save, cmp.Or(resource.CheckChoices("stage", []cradle.Stage{note.Stage}, cradle.Stages), m.checkTitle(save.Title), m.checkNote(note), checkBody(save.Body))
}

func (m Memories) checkTitle(title string) error {
	if n := cradle.Length(title); n > maxTitle {
		return resource.Invalid("title", "has %d characters; the most is %d", n, maxTitle)
	}
	return m.checkText("title", title, maxTitle)
}

func (m Memories) checkNote(note cradle.Note) error {
	err := m.checkText("summary", note.Summary, cradle.MaxSummary)
	if err == nil && note.Reason != "" {
		err = m.checkText("reason", note.Reason, cradle.MaxReason)
	}
	if err == nil && note.NextIntention != "" {
		err = m.checkText("next_intention", note.NextIntention, cradle.MaxIntention)
	}
	return err
}

func (m Memories) checkText(field, text string, limit int) error {
	if rule := cradle.CheckText(text, limit); rule != "" {
		return resource.Invalid(field, "%s", rule)
	} else if !utf8.ValidString(text) {
		return resource.Invalid(field, "is not UTF-8")
	}
	return m.fleet.CheckSecrecy(field, text)
}

func checkBody(body string) error {
	if n := cradle.Length(body); n > cradle.MaxRecordBody {
		return resource.Invalid("summary", "makes an encoded body of %d characters, with the reason and the next intention; Cradle takes %d. "+
			"Each quote, backslash and line break counts twice", n, cradle.MaxRecordBody)
	}
	return nil
}

// submit puts a draft on the desk to be saved, unless it is a repeat. admit, which may be nil, can refuse one that is new.
func (m Memories) submit(ctx context.Context, agent string, fresh draft, keyName string, admit func(*desk) error) error {
	var filed draft
	_, err := m.change(ctx, agent, func(d *desk) error {
		earlier := cmp.Or(d.draft(fresh.ID), &filed)
		switch {
		case earlier.ID == "" && admit != nil && admit(d) != nil:
			return admit(d)
		case earlier.ID == "":
			added := fresh
			added.start(d.now)
			return d.add(&added)
		case earlier.Digest != fresh.Digest:
			return resource.Errorf(resource.AlreadyExists, "this %s was used for another memory, %s", keyName, earlier.ID)
		case earlier.Step == review && (earlier.Code == resource.PersonaRequired || earlier.Code == resource.CradleUnavailable):
			d.requeue(earlier) // Cradle has said nothing against its content
			return nil
		default:
			return errUnchanged
		}
	}, slip{fresh.ID, &filed})
	return err
}

func (d *desk) add(fresh *draft) error {
	if len(d.Drafts) >= maxDrafts {
		full := resource.Errorf(resource.BacklogFull, "the agent has %d drafts, which is the most; let them be saved, or discard some", maxDrafts)
		full.RetryAfter = time.Minute
		return full
	}
	fresh.CreatedAt, d.Drafts = d.now, append(d.Drafts, fresh)
	return nil
}

func (d *desk) remove(gone *draft) {
	d.Drafts = slices.DeleteFunc(d.Drafts, func(other *draft) bool { return other == gone })
}

// requeue goes to the back, because the draft in front may be in the middle of its save.
func (d *desk) requeue(again *draft) {
	d.remove(again)
	again.start(d.now)
	d.Drafts = append(d.Drafts, again)
}

// SaveDraft saves a draft that was proposed or has been reviewed, with any edits, on the revisions that Cradle has now.
func (m Memories) SaveDraft(ctx context.Context, ref, id string, edit resource.MemoryEdit, wait time.Duration) (resource.Memory, error) {
	agent, err := m.fleet.Find(ctx, ref)
	if err != nil {
		return resource.Memory{}, err
	}
	var filed draft
	_, err = m.change(ctx, agent.ID, func(d *desk) error {
		held := cmp.Or(d.draft(id), &filed)
		if held.ID == "" {
			return errNoDraft
		}
		save, err := m.edited(held.Save, edit)
		same := save.Title == held.Save.Title && save.Body == held.Save.Body
		switch gone := held.Step == saved || held.saving(); {
		case err != nil:
			return err
		case gone && same:
			return errUnchanged
		case gone:
			return resource.Errorf(resource.AlreadySent, "the draft is saved or on its way, and a record is never changed; save a new memory")
		case !held.Doubt || !same:
			held.Save, held.Bound, held.Doubt = save, false, false
		}
		d.requeue(held)
		return nil
	}, draftSlip(id, &filed))
	if err != nil {
		return resource.Memory{}, err
	}
	return m.outcome(ctx, agent.ID, id, wait)
}

// draftSlip keeps a caller's ID from naming a slip of another kind.
func draftSlip(id string, target *draft) slip {
	return slip{draftPrefix + cradle.Clip(strings.TrimPrefix(id, draftPrefix), 20), target}
}

// edited gives the save under a new request ID. A body that is not a companion note stays as it is, unless it is edited.
func (m Memories) edited(save cradle.Save, edit resource.MemoryEdit) (cradle.Save, error) {
	if edit == (resource.MemoryEdit{Title: edit.Title}) {
		save.RequestID, save.Title = uuid.NewString(), *cmp.Or(edit.Title, &save.Title)
		return save, m.checkTitle(save.Title)
	}
	note := cradle.ReadNote(save.Body)
	return m.compose(save.AgentID, resource.NewMemory{
		Stage: *cmp.Or(edit.Stage, &note.Stage), Title: *cmp.Or(edit.Title, &save.Title), Summary: *cmp.Or(edit.Summary, &note.Summary),
		Reason: *cmp.Or(edit.Reason, &note.Reason), NextIntention: *cmp.Or(edit.NextIntention, &note.NextIntention),
	})
}

// Discard deletes a draft that is not on its way to Cradle, and gives it one last time.
func (m Memories) Discard(ctx context.Context, ref, id string) (memory resource.Memory, err error) {
	agent, err := m.fleet.IDOf(ctx, ref)
	if err != nil {
		return memory, err
	}
	var filed draft
	_, err = m.change(ctx, agent, func(d *desk) error {
		held := d.draft(id)
		switch _, isRevision := revisionOf(id); {
		case isRevision || filed.ID != "":
			return resource.Errorf(resource.AlreadySent, "only a draft can be discarded: Cradle deletes no record")
		case held == nil:
			return errNoDraft
		case held.saving() && held.Doubt:
			return resource.Errorf(resource.AlreadySent, "the draft has gone to Cradle, which may have it; wait for its save to end")
		}
		memory = d.show(held)
		d.remove(held)
		return nil
	}, draftSlip(id, &filed))
	return memory, err
}

// outcome is await for the one who asked for the save, to whom a draft in review is an error.
func (m Memories) outcome(ctx context.Context, agent, id string, wait time.Duration) (resource.Memory, error) {
	p, err := m.await(ctx, agent, id, wait)
	return p.Memory, cmp.Or(err, p.draft.refusal())
}

// progress is how a draft stands.
type progress struct {
	resource.Memory
	draft draft
}

// await waits for a draft's save to end, but not if that is known to take longer than the wait.
func (m Memories) await(ctx context.Context, agent, id string, wait time.Duration) (progress, error) {
	until := m.fleet.Now().Add(wait)
	return orchestrator.Await(ctx, m.fleet, orchestrator.AgentTopic(agent), wait, func() (p progress, done bool, err error) {
		d, err := m.load(ctx, agent, draftSlip(id, &p.draft))
		if err != nil {
			return p, false, err
		}
		if p.draft = *cmp.Or(d.draft(id), &p.draft); p.draft.ID == "" {
			return p, false, errNoDraft
		}
		if p.Memory = d.show(&p.draft); !p.draft.saving() {
			return p, true, nil
		}
		state, err := m.fleet.Find(ctx, agent)
		at := max(d.turnOf(id), heldUntil(&state))
		if p.WaitingUntil = at.OrNil(); state.Status(d.now) == resource.KeyRejected {
			p.Problem = "Cradle rejects the agent's key"
		}
		return p, at > until, err
	})
}

// heldUntil is when an agent's session may call again. A hold for its key ends as soon as the key is replaced.
func heldUntil(agent *orchestrator.Agent) clock.Time {
	if agent.Orders.KeyCheckedAt > agent.State.KeyCheckedAt && agent.State.Hold.For == resource.WaitKey {
		return 0
	}
	return agent.State.Hold.Until
}

// turnOf is the earliest that the minute's saves and the drafts in front let a draft go on. With no such draft, it is a new one's.
func (d *desk) turnOf(id string) clock.Time {
	at, nth := d.now, 0
	for _, other := range d.Drafts {
		if other.needsSlot() {
			nth++
			at = max(at, other.DueAt, d.Saves.At(d.now, nth))
		}
		if other.ID == id {
			return at
		}
	}
	return max(at, d.Saves.At(d.now, nth+1))
}
