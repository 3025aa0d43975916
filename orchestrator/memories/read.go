package memories

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// maxReads bounds the different reads that may wait for one agent.
const maxReads = 12

// fetch reads a revision from Cradle, or with 0 the latest records. The call begins after
// fetch does, and serves everyone who was waiting by then.
func (m Memories) fetch(ctx context.Context, agent string, revision int) (reading, error) {
	if err := m.checkReachable(ctx, agent); err != nil {
		return reading{}, err
	}
	asked, err := m.change(ctx, agent, func(d *desk) error {
		switch read := d.read(revision); {
		case read == nil && len(d.Reads) >= maxReads:
			return resource.Errorf(resource.RateLimited, "%d reads of this agent's memories are waiting already", maxReads)
		case read == nil:
			d.Reads = append(d.Reads, &wantedRead{Revision: revision, DueAt: d.now})
		case read.Begun:
			*read = wantedRead{Revision: revision, DueAt: d.now}
		default:
			return errUnchanged
		}
		return nil
	})
	if err != nil {
		return reading{}, err
	}
	result, err := m.awaitSlip(ctx, asked, readingSlip(revision), Patience)
	switch failure := result.Failure; {
	case err != nil:
	case failure != nil && revision > 0 && (failure.NotFound() || failure.Status == http.StatusBadRequest):
		err = noRevision(revision)
	case failure != nil:
		err = cradleError("the memories could not be read", failure)
	}
	return result, err
}

// awaitSlip waits for the slip of a call that began after a wish. If none comes, the slip has a Failure that says so.
func (m Memories) awaitSlip(ctx context.Context, asked *desk, name string, wait time.Duration) (reading, error) {
	result, err := orchestrator.Await(ctx, m.fleet, orchestrator.OrdersTopic(asked.agent), wait, func() (result reading, done bool, err error) {
		_, err = m.load(ctx, asked.agent, slip{name, &result})
		return result, result.Call > asked.revision, err
	})
	if result.Call <= asked.revision {
		result = reading{Failure: &cradle.Failure{Kind: cradle.Uncertain, Message: "no answer came in time"}}
	}
	return result, err
}

// checkReachable spares a caller a wait that is known to be in vain.
func (m Memories) checkReachable(ctx context.Context, id string) error {
	agent, err := m.fleet.Find(ctx, id)
	now := m.fleet.Now()
	switch wait := heldUntil(&agent).Sub(now); {
	case err != nil || wait < Patience/2:
		return err
	case agent.Status(now) == resource.KeyRejected:
		return cradleError("nothing was asked", &cradle.Failure{Kind: cradle.BadKey})
	default:
		held := resource.Errorf(resource.CradleUnavailable, "every call for this agent waits for %s", agent.State.Hold.For.Phrase())
		held.RetryAfter = wait
		return held
	}
}

func cradleError(consequence string, failure *cradle.Failure) error {
	if failure.Kind == cradle.BadKey {
		return resource.Errorf(resource.KeyNotAccepted, "Cradle rejects the agent's key, so %s", consequence)
	} else if wantsPersona(failure) {
		return resource.Errorf(resource.PersonaRequired, "%s, because the agent has no persona: %s", consequence, failure)
	}
	err := resource.Errorf(resource.CradleUnavailable, "%s: %s", consequence, failure)
	err.RetryAfter = cmp.Or(failure.RetryAfter, 5*time.Second)
	return err
}

func noRevision(revision int) error {
	return resource.Errorf(resource.NotFound, "the agent has no memory of revision %d", revision)
}

func revisionOf(id string) (int, bool) {
	revision, err := strconv.ParseUint(id, 10, 31)
	return int(revision), err == nil && revision > 0
}

// ParseRevisions reads the revisions that a caller lists in a field, apart or between commas.
func ParseRevisions(field string, listed []string) ([]int, error) {
	listed = strings.Fields(strings.ReplaceAll(strings.Join(listed, " "), ",", " "))
	revisions := make([]int, len(listed))
	for i, text := range listed {
		var ok bool
		if revisions[i], ok = revisionOf(text); !ok {
			return nil, resource.Invalid(field, "must be a whole number from 1")
		}
	}
	return revisions, nil
}

// List reads an agent's latest memories from Cradle, and checks each.
func (m Memories) List(ctx context.Context, ref string) (resource.MemoryList, error) {
	agent, err := m.fleet.IDOf(ctx, ref)
	if err == nil {
		_, err = m.fetch(ctx, agent, 0)
	}
	if err != nil {
		return resource.MemoryList{}, err
	}
	return m.LastRead(ctx, agent, 0)
}

// LastRead is List as of the last read, with what the gateway has saved since, and with
// one older revision if that is named and was lately read. It never calls Cradle.
func (m Memories) LastRead(ctx context.Context, agent string, older int) (resource.MemoryList, error) {
	var latest, named reading
	slips := []slip{{readingSlip(0), &latest}}
	if older > 0 {
		slips = append(slips, slip{readingSlip(older), &named})
	}
	d, err := m.load(ctx, agent, slips...)
	if err != nil {
		return resource.MemoryList{}, err
	}
	shelf := cradle.ParseShelf(latest.Reply, agent)
	add := func(record cradle.Record) {
		if _, listed := shelf.Find(record.Revision); !listed {
			shelf.Records, shelf.LatestRevision = append(shelf.Records, record), max(shelf.LatestRevision, record.Revision)
		}
	}
	for _, envelope := range latest.Since {
		add(cradle.ReadRecord(envelope, agent))
	}
	if record, found := cradle.ParseShelf(named.Reply, agent).Find(older); found {
		add(record)
	}
	slices.SortFunc(shelf.Records, func(a, b cradle.Record) int { return cmp.Compare(b.Revision, a.Revision) })
	return resource.MemoryList{
		Persona: personaOf(shelf), LatestRevision: shelf.LatestRevision, ReadAt: latest.At.OrNil(),
		Memories: showAll(shelf.Records, d.showRecord), Drafts: showAll(d.Drafts, d.show),
	}, nil
}

// Drafts lists an agent's drafts in order of saving. It never calls Cradle.
func (m Memories) Drafts(ctx context.Context, ref string) (resource.MemorySet, error) {
	d, err := m.deskOf(ctx, ref)
	if err != nil {
		return resource.MemorySet{}, err
	}
	return resource.MemorySet{Memories: showAll(d.Drafts, d.show)}, nil
}

func (m Memories) deskOf(ctx context.Context, ref string) (*desk, error) {
	agent, err := m.fleet.IDOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	return m.load(ctx, agent)
}

// Get reads a revision from Cradle, or shows a draft, waiting up to so long for its save to end.
func (m Memories) Get(ctx context.Context, ref, id string, wait time.Duration) (resource.Memory, error) {
	d, err := m.deskOf(ctx, ref)
	if err != nil {
		return resource.Memory{}, err
	}
	revision, isRevision := revisionOf(id)
	if !isRevision {
		p, err := m.await(ctx, d.agent, id, wait)
		return p.Memory, err
	}
	record, err := m.record(ctx, d.agent, revision)
	return d.showRecord(record), err
}

func (m Memories) record(ctx context.Context, agent string, revision int) (cradle.Record, error) {
	result, err := m.fetch(ctx, agent, revision)
	record, listed := cradle.ParseShelf(result.Reply, agent).Find(revision)
	if err == nil && !listed {
		err = noRevision(revision)
	}
	return record, err
}
