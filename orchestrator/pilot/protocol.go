package pilot

import (
	"context"
	"encoding/json"
	"errors"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// maxIDs bounds one request for results.
const maxIDs = 100

// Request is one of Cradle's four requests.
type Request struct {
	// Op says which.
	Op cradle.Op `json:"op" example:"observe"`
	// Commands go with actions, as many as Cradle takes in a batch. Each needs its id.
	Commands []json.RawMessage `json:"commands,omitempty" schema:"NewCommand"`
	// IDs go with results.
	IDs []string `json:"ids,omitempty" range:"1,100"`
}

// Results answers actions and results. An ID that the gateway does not know is left out.
type Results struct {
	Commands []Result `json:"commands"`
}

// Result is how far a command has come. One that the gateway still holds is queued.
type Result struct {
	ID     string       `json:"id"`
	Verb   string       `json:"verb"`
	Phase  cradle.Phase `json:"phase"`
	Reason string       `json:"reason,omitempty"`
	// At is when it reached this phase.
	At any `json:"at" schema:"CradleTime"`
}

// Observed describes the answer to observe, which also keeps any other field that Cradle sent.
type Observed struct {
	Runtime struct {
		Online bool `json:"online"`
		// AsOf is Cradle's own date of this observation.
		AsOf      any    `json:"as_of" schema:"CradleTime" presence:"nullable"`
		Execution string `json:"execution"`
		// ControlExpiresAt is null while the agent is paused.
		ControlExpiresAt any `json:"control_expires_at" schema:"CradleTime" presence:"nullable"`
	} `json:"runtime"`
	// Observation is null until the runtime has sent one.
	Observation json.RawMessage `json:"observation" presence:"nullable"`
}

// Released answers release.
type Released struct {
	Released bool `json:"released"`
	// ExecutionPending is set if the character was under control, which then ends at the next tick.
	ExecutionPending bool `json:"execution_pending"`
}

// Serve answers one of Cradle's requests for the caller's agent, with Results, Released, or an observation as raw JSON.
func (p *Pilots) Serve(ctx context.Context, caller Caller, request Request) (any, error) {
	switch {
	case request.Commands != nil && request.Op != cradle.OpActions:
		return nil, resource.Invalid("commands", "goes only with the op actions")
	case request.IDs != nil && request.Op != cradle.OpResults:
		return nil, resource.Invalid("ids", "goes only with the op results")
	}
	switch request.Op {
	case cradle.OpObserve:
		return p.observe(ctx, caller)
	case cradle.OpActions:
		return p.actions(ctx, caller, request.Commands)
	case cradle.OpResults:
		if n := len(request.IDs); n < 1 || n > maxIDs {
			return nil, resource.Invalid("ids", "has %d entries; ask for 1 to %d", n, maxIDs)
		}
		return p.results(ctx, caller.Agent, request.IDs)
	case cradle.OpRelease:
		return p.release(ctx, caller)
	default:
		return nil, resource.Invalid("op", "must be one of: observe, actions, results, release")
	}
}

func (p *Pilots) observe(ctx context.Context, caller Caller) (json.RawMessage, error) {
	if err := caller.MayControl(); err != nil {
		return nil, err
	}
	view, err := p.Look(ctx, caller.Agent, answerPatience, false)
	if err != nil {
		return nil, err
	}
	relayed, err := p.toServe(ctx, &view)
	return view.reply(relayed), err
}

func (p *Pilots) actions(ctx context.Context, caller Caller, commands []json.RawMessage) (Results, error) {
	if n, most := len(commands), max(p.Fleet.Capabilities().Limits.Batch, cradle.ManualLimits.Batch); n < 1 || n > most {
		return Results{}, resource.Invalid("commands", "has %d entries; send 1 to %d", n, most)
	}
	terms := caller.actingTerms()
	terms.NoAdvice = true // Cradle's replies have no place for it
	receipt, err := p.Fleet.SubmitOn(ctx, caller.Agent, resource.Submission{Commands: commands, AcrossWorlds: true}, terms)
	if full, ok := errors.AsType[*resource.Error](err); ok && full.Code == resource.BacklogFull {
		full.Code = resource.QueueFull // which is the word that such a program knows
	}
	if err != nil {
		return Results{}, err
	}
	ids := make([]string, len(receipt.Commands))
	for i, c := range receipt.Commands {
		ids[i] = c.ID
	}
	return p.results(ctx, caller.Agent, ids)
}

func (p *Pilots) results(ctx context.Context, id string, ids []string) (Results, error) {
	agent, records, err := p.Fleet.Records(ctx, id, ids...)
	if err != nil {
		return Results{}, err
	}
	results := Results{Commands: make([]Result, len(records))}
	for i, c := range records {
		results.Commands[i] = Result{ID: c.ID, Verb: c.Verb, Phase: c.Phase, Reason: c.Reason, At: agent.State.Sight.Dial.Write(c.ChangedAt())}
		if c.Phase == cradle.Pending {
			results.Commands[i].Phase = cradle.Queued
		}
	}
	return results, nil
}

func (p *Pilots) release(ctx context.Context, caller Caller) (Released, error) {
	before, err := p.Fleet.Agent(ctx, caller.Agent)
	if err == nil {
		_, err = p.Release(ctx, caller, caller.Agent)
	}
	return Released{Released: true, ExecutionPending: before.ControlUntil != nil}, err
}
