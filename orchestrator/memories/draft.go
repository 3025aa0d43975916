package memories

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/ratelimit"
	"cradle-gateway/resource"
)

// mostSends bounds the saves of one draft that end without an answer, after which a person should look.
const mostSends = 5

// step is what a draft needs next.
type step int

const (
	proposed step = iota + 1
	// look reads the latest records: for the revisions to save on, to settle a doubt, or after a refusal.
	look
	send
	readBack
	review
	saved
)

// draft is a memory on its way to Cradle.
type draft struct {
	ID        string     `cbor:"1,keyasint"`
	CreatedAt clock.Time `cbor:"2,keyasint"`
	// Digest is of the request that made it, to tell a repeat from another request under the same key.
	Digest string      `cbor:"3,keyasint,omitzero"`
	Save   cradle.Save `cbor:"4,keyasint"`
	// Bound is set once the Save has its revisions. From then on nothing in it changes without a new request ID.
	Bound bool `cbor:"5,keyasint,omitzero"`

	Step  step       `cbor:"6,keyasint"`
	DueAt clock.Time `cbor:"7,keyasint,omitzero"`
	// Call is the number of the last call that was begun for it.
	Call int64 `cbor:"8,keyasint,omitzero"`
	// Doubt is set while Cradle may have it without having said so.
	Doubt   bool `cbor:"9,keyasint,omitzero"`
	Sends   int  `cbor:"10,keyasint,omitzero"`
	Strikes int  `cbor:"11,keyasint,omitzero"`
	// Problem is what last went wrong. With a Code, that ends in review.
	Problem string        `cbor:"12,keyasint,omitzero"`
	Code    resource.Code `cbor:"13,keyasint,omitzero"`

	// Cradle's word on it: the revision, its reply to the save, and the record as it was read back.
	Revision int    `cbor:"14,keyasint,omitzero"`
	Receipt  []byte `cbor:"15,keyasint,omitzero"`
	Envelope []byte `cbor:"16,keyasint,omitzero"`
}

func (d *draft) saving() bool { return d.Step == look || d.Step == send || d.Step == readBack }

// needsSlot reports whether it waits for one of the minute's saves. Its first look does too, so that the revisions are fresh.
func (d *draft) needsSlot() bool { return d.Step == send || d.Step == look && !d.Doubt && d.Code == "" }

func (d *draft) next(now clock.Time, saves *ratelimit.Saves) call {
	c := call{kind: readCall, at: d.DueAt, draft: *d}
	if slotAt := saves.At(now, 1); d.needsSlot() && slotAt > now {
		c.at = max(c.at, slotAt)
	}
	if d.Step == send {
		c.kind, c.at = saveCall, max(c.at, saves.OpenUntil) // a save that was cut off may still be on its way
	} else if d.Step == readBack && d.Strikes%2 == 0 { // every other try looks among the latest instead
		c.revision = d.Revision
	}
	return c
}

// start is a request to save it.
func (d *draft) start(now clock.Time) {
	d.Sends, d.Code = 0, ""
	d.advance(now, look)
}

func (d *draft) advance(now clock.Time, to step) {
	d.Step, d.DueAt, d.Strikes, d.Problem = to, now, 0, ""
}

func (d *draft) strike(now clock.Time, failure *cradle.Failure) {
	d.Strikes++
	d.DueAt, d.Problem = now.Add(backoff(d.Strikes)), "the last call to Cradle failed: "+failure.Error()
}

func (d *draft) hold(code resource.Code, problem string) {
	d.Step, d.Code, d.Problem = review, code, problem
}

func (d *draft) looked(now clock.Time, shelf cradle.Shelf, failure *cradle.Failure) {
	record, taken := shelf.Find(d.Save.ExpectedRevision + 1)
	ours := record.RequestID == d.Save.RequestID || record.RequestID == "" && record.Says(d.Save.Title, d.Save.Body)
	switch {
	case d.Doubt && taken && ours:
		d.Revision, d.Envelope = record.Revision, record.Envelope
		d.advance(now, saved)
	case failure == nil && shelf.PersonaRevision == 0, failure != nil && !d.Doubt && wantsPersona(failure):
		d.hold(resource.PersonaRequired, "Cradle saves no memory for an ID without a persona, which is a public profile that only an operator may publish")
	case d.Code != "" && (failure == nil || !d.Doubt || !passing(failure)):
		d.holdRefused(shelf, failure == nil)
	case d.Code != "":
		d.Strikes++
		d.DueAt = now.Add(backoff(d.Strikes))
	case failure != nil && (failure.Kind == cradle.Refused || failure.NotFound()):
		d.hold(resource.SaveRefused, "Cradle would not show the ID's records: "+failure.Error())
	case failure != nil:
		d.strike(now, failure)
	case d.Doubt && d.Sends >= mostSends:
		d.hold(resource.CradleUnavailable, fmt.Sprintf("Cradle gave no answer to %d saves, and does not list the memory", d.Sends))
	default:
		if !d.Bound {
			d.Save.ExpectedRevision, d.Save.PersonaRevision, d.Bound = shelf.LatestRevision, shelf.PersonaRevision, true
		}
		d.Step, d.DueAt = send, now
	}
}

func wantsPersona(failure *cradle.Failure) bool {
	return failure.Kind == cradle.Refused && strings.Contains(strings.ToLower(failure.Error()), "persona")
}

// holdRefused ends the look that follows a refusal. The request ID is spent, so the next save gets a new one.
func (d *draft) holdRefused(shelf cradle.Shelf, reloaded bool) {
	if d.Code == resource.RevisionConflict && reloaded {
		d.Problem += fmt.Sprintf("; it was written on revision %d and persona %d, and they are now %d and %d",
			d.Save.ExpectedRevision, d.Save.PersonaRevision, shelf.LatestRevision, shelf.PersonaRevision)
	}
	d.Step, d.Doubt = review, false
}

// sent takes the end of a save. before is the draft as it was until then.
func (d *draft) sent(now clock.Time, before draft, reply []byte, failure *cradle.Failure) {
	refused := func(code resource.Code, problem string) {
		d.advance(now, look)
		d.Doubt, d.Code, d.Problem = before.Doubt || failure.Unconfirmed, code, problem+failure.Error()
	}
	switch {
	case failure == nil:
		d.Receipt, d.Revision = reply, cmp.Or(cradle.SavedRevision(reply), d.Save.ExpectedRevision+1)
		d.advance(now, readBack)
	case failure.Conflict():
		refused(resource.RevisionConflict, "Cradle found the memory in conflict with what it has: ")
	case failure.Kind == cradle.Refused:
		refused(resource.SaveRefused, "Cradle refused the memory: ")
	case failure.Kind == cradle.Uncertain || failure.Unconfirmed:
		d.strike(now, failure)
	default: // it certainly was not stored this time
		d.Step, d.Doubt, d.Sends = send, before.Doubt, before.Sends
		if d.strike(now, failure); failure.Kind == cradle.Throttled {
			d.DueAt = now.Add(cmp.Or(failure.RetryAfter, time.Minute))
		}
	}
}

// readBack never undoes a save: one that cannot be read is saved all the same, and says so.
func (d *draft) readBack(now clock.Time, shelf cradle.Shelf, failure *cradle.Failure) {
	if record, listed := shelf.Find(d.Revision); listed {
		d.Envelope = record.Envelope
		d.advance(now, saved)
		return
	}
	failure = cmp.Or(failure, &cradle.Failure{Message: fmt.Sprintf("its reply has no revision %d", d.Revision)})
	if d.strike(now, failure); d.Strikes >= readTries {
		d.Step, d.Problem = saved, "Cradle took it, but it could not be read back: "+failure.Error()
	}
}

// refusal is the error of a draft that waits for review, and otherwise nil.
func (d *draft) refusal() error {
	if d.Step != review {
		return nil
	}
	err := resource.Errorf(d.Code, "%s. It is kept as %s, to review and then save or discard", d.Problem, d.ID)
	err.Detail = &resource.ErrorDetail{Draft: d.ID}
	return err
}
