package activity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const (
	maxPace = time.Minute
	// cancelWait is how long Cancel waits to report the activity as ended. The request stands in any case.
	cancelWait = 5 * time.Second
)

// Director runs the fleet's activities.
type Director struct {
	fleet   *orchestrator.Fleet
	scripts map[resource.Kind]func() Script
}

// NewDirector has the fleet host activities. Call it, and Register, before the fleet runs.
func NewDirector(fleet *orchestrator.Fleet) *Director {
	d := &Director{fleet: fleet, scripts: map[resource.Kind]func() Script{}}
	fleet.Host(store.Activities, d.run)
	return d
}

// Desk starts and shows the activities of one kind, whose script is S and which callers see as R.
type Desk[S Script, R any] struct {
	Fleet *orchestrator.Fleet
	kind  resource.Kind
	blank func() S
	show  func(*Record, S) R
}

// Register adds a kind of activity, given how to make an empty script and how to show one.
func Register[S Script, R any](d *Director, kind resource.Kind, blank func() S, show func(*Record, S) R) *Desk[S, R] {
	d.scripts[kind] = func() Script { return blank() }
	return &Desk[S, R]{Fleet: d.fleet, kind: kind, blank: blank, show: show}
}

// Request is a request to start an activity.
type Request[S Script] struct {
	// Agents are names or IDs, from the body's field of the name Field.
	Field  string
	Agents []string
	resource.Staging
	// Write makes the script for the agents, or refuses them.
	Write func([]orchestrator.Agent) (S, error)
	// IdempotencyKey, if set, makes a repeat of the same Body return the same activity.
	IdempotencyKey string
	Body           any
}

// Create checks a request and stores the activity, which then runs by itself.
func (k *Desk[S, R]) Create(ctx context.Context, request Request[S]) (shown R, err error) {
	body, err := json.Marshal(request.Body)
	if err != nil {
		return shown, err
	}
	// A repeat is looked for first: what the first request set going might now fail the checks.
	id, once, err := "", store.Idempotency{Key: request.IdempotencyKey, Request: store.DigestOf(body)}, store.ErrNotFound
	if once.Key != "" {
		id, err = k.Fleet.Store.CreatedBefore(ctx, string(k.kind), once)
	}
	if errors.Is(err, store.ErrNotFound) {
		id, err = k.create(ctx, request, once)
	}
	if _, conflict := errors.AsType[*store.ConflictError](err); conflict {
		return shown, resource.Errorf(resource.AlreadyExists, "this Idempotency-Key was already used for a different request")
	} else if err != nil {
		return shown, err
	}
	return k.Get(ctx, id, 0)
}

func (k *Desk[S, R]) create(ctx context.Context, request Request[S], once store.Idempotency) (string, error) {
	venue := cmp.Or(request.Venue, resource.VenueAuto)
	if !slices.Contains([]resource.Venue{resource.VenueAuto, resource.VenueWorld, resource.VenueGateway}, venue) {
		return "", resource.Invalid("venue", "must be one of: auto, world, gateway")
	}
	if request.Pace < 0 || request.Pace > maxPace.Seconds() {
		return "", resource.Invalid("pace", "must be from 0 to %.0f seconds", maxPace.Seconds())
	}
	agents, err := k.findPair(ctx, request.Field, request.Agents)
	if err != nil {
		return "", err
	}
	script, err := request.Write(agents)
	if err != nil {
		return "", err
	}

	stage := &Stage{Now: k.Fleet.Now(), Record: &Record{Kind: k.kind, Phase: reserving, Pace: time.Duration(request.Pace * float64(time.Second))}}
	stage.Activity = resource.Activity{PublicID: orchestrator.NewID(), State: resource.Arranging, Venue: venue, CreatedAt: stage.Now.UTC()}
	stage.Expect(reserveTime, "waiting for the agents to be free")
	for _, agent := range agents {
		stage.Members = append(stage.Members, Member{ID: agent.ID, Name: agent.Name})
		stage.Actors = append(stage.Actors, actorOf(&agent, "", stage.Now))
	}
	if short := stage.shortOfBudget(script.Needs()); short != "" && venue == resource.VenueWorld {
		return "", resource.Errorf(resource.BudgetExhausted, "%s; the gateway venue takes none", short)
	}
	if stage.Script, err = json.Marshal(script); err != nil {
		return "", err
	}
	record, err := json.Marshal(stage.Record)
	if err != nil {
		return "", err
	}
	return k.Fleet.Store.CreateActivity(ctx, string(k.kind), stage.PublicID, record, once)
}

func (k *Desk[S, R]) findPair(ctx context.Context, field string, refs []string) ([]orchestrator.Agent, error) {
	if len(refs) != 2 {
		return nil, resource.Invalid(field, "has %d entries; name two agents", len(refs))
	}
	agents := make([]orchestrator.Agent, len(refs))
	for i, ref := range refs {
		var err error
		if agents[i], err = k.Fleet.Find(ctx, ref); err != nil {
			if missing, ok := errors.AsType[*resource.Error](err); ok {
				missing.Detail = &resource.ErrorDetail{Field: fmt.Sprintf("%s[%d]", field, i)}
				missing.Message = missing.Detail.Field + ": " + missing.Message
			}
			return nil, err
		}
	}
	if agents[0].ID == agents[1].ID {
		return nil, resource.Invalid(field, "names %s twice; it takes two different agents", agents[0].Name)
	}
	return agents, nil
}

// Get shows an activity, waiting up to so long for it to end.
func (k *Desk[S, R]) Get(ctx context.Context, id string, wait time.Duration) (R, error) {
	return orchestrator.Await(ctx, k.Fleet, orchestrator.ActivityTopic(id), wait, func() (shown R, ended bool, err error) {
		stored, err := k.Fleet.Store.Activity(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			err = k.notFound()
		}
		if err != nil {
			return shown, false, err
		}
		return k.decode(stored.Record)
	})
}

func (k *Desk[S, R]) notFound() error {
	return resource.Errorf(resource.NotFound, "none of the %s has this public_id", k.kind)
}

func (k *Desk[S, R]) decode(data []byte) (shown R, ended bool, err error) {
	record, err := decode(data)
	if err == nil && record.Kind != k.kind {
		err = k.notFound()
	}
	script := k.blank()
	if err == nil {
		err = json.Unmarshal(record.Script, script)
	}
	if err != nil {
		return shown, false, err
	}
	return k.show(&record, script), record.State.Ended(), nil
}

// List shows a page of activities, newest first, and the cursor of the next.
func (k *Desk[S, R]) List(ctx context.Context, page resource.Page) ([]R, *string, error) {
	before, err := page.Place()
	if err != nil {
		return nil, nil, err
	}
	records, next, err := k.Fleet.Store.Activities(ctx, string(k.kind), before, page.Size())
	shown := make([]R, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		shown[i], _, err = k.decode(records[i])
	}
	return shown, resource.CursorAt(next), err
}

// Cancel stops an activity and frees its agents.
func (k *Desk[S, R]) Cancel(ctx context.Context, id string) (R, error) {
	shown, err := k.Get(ctx, id, 0)
	if err == nil {
		err = k.Fleet.Store.CancelActivity(ctx, id)
	}
	if errors.Is(err, store.ErrEnded) {
		err = resource.Errorf(resource.AlreadyEnded, "it has already ended")
	}
	if err != nil {
		return shown, err
	}
	return k.Get(ctx, id, cancelWait)
}
