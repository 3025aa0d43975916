package life

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"

	"cradle-gateway/brain"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/orchestrator/talks"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// newsPerStep is more lines than anyone could be owed answers to.
const newsPerStep = 100

// Host has the fleet run a life for each agent whose brain has one. Call it before the fleet runs.
func Host(t talks.Talks, m matches.Matches) {
	t.Fleet.Host(store.Lives, func(ctx context.Context, job orchestrator.Job) error {
		err := (&runner{fleet: t.Fleet, talks: t, matches: m, job: job}).run(ctx)
		if errors.Is(err, store.ErrNotFound) { // the agent was removed
			return nil
		}
		return err
	})
}

// runner does the I/O for one life.
type runner struct {
	fleet   *orchestrator.Fleet
	talks   talks.Talks
	matches matches.Matches
	job     orchestrator.Job

	state  State
	stored []byte
	agent  orchestrator.Agent
	// outage is the store's failure during a step, which is then taken again.
	outage error
}

func (r *runner) run(ctx context.Context) (err error) {
	if r.stored, err = r.fleet.Store.Life(ctx, r.job.ID); err != nil {
		return err
	}
	if r.state.Seed = rand.Uint64(); len(r.stored) > 0 {
		if err := json.Unmarshal(r.stored, &r.state); err != nil {
			return fmt.Errorf("reading a stored life: %w", err)
		}
	}
	for lives := true; lives && err == nil; {
		lives, err = r.stepAndSleep(ctx)
	}
	return err
}

func (r *runner) stepAndSleep(ctx context.Context) (lives bool, err error) {
	id, inBout := r.job.ID, r.state.Bout != nil
	topics := []orchestrator.Topic{orchestrator.SpeechTopic(id), orchestrator.OrdersTopic(id)}
	if inBout {
		topics = []orchestrator.Topic{orchestrator.AgentTopic(id)}
	}
	changed, stop := r.fleet.Watch(topics...)
	defer stop()

	facts, lives, err := r.read(ctx)
	if err != nil {
		return false, err
	} else if !lives {
		return false, r.retire(ctx)
	}
	choices := r.state.Choices
	decisions, wakeAt := r.state.Step(ctx, facts, r)
	if err := errors.Join(ctx.Err(), r.outage); err != nil {
		return false, err
	}
	for i, order := range r.state.Orders {
		if order.At == facts.Now && r.state.Choices != choices {
			r.state.Orders[i].At = r.fleet.Now() // a model may have thought for long
		}
	}
	if err := r.save(ctx, decisions); err != nil || r.state.Choices != choices || inBout != (r.state.Bout != nil) {
		return true, err
	}
	for news := false; err == nil && !news; news = news || r.fleet.Now() >= wakeAt {
		news, err = r.job.Sleep(ctx, wakeAt, changed)
	}
	return true, err
}

// read gathers the facts, and submits the stored orders that the agent does not have yet.
func (r *runner) read(ctx context.Context) (facts Facts, lives bool, err error) {
	ids := make([]string, len(r.state.Orders))
	for i, order := range r.state.Orders {
		ids[i] = order.Command.ID
	}
	agent, records, err := r.fleet.Records(ctx, r.job.ID, ids...)
	if r.agent = agent; err != nil {
		return facts, false, err
	}
	facts = Facts{Agent: &r.agent, Caps: r.fleet.ModelCaps.Agent, Outcomes: map[string]resource.Command{}}
	if facts.Habits, lives = r.fleet.Brains.Habits(agent.Brain); !lives {
		return facts, false, nil
	}
	for _, record := range records {
		facts.Outcomes[record.ID] = record.Resource()
	}
	open := agent.Open
	for _, order := range r.state.Orders {
		c := order.Pending()
		if _, known := facts.Outcomes[c.ID]; known || c.ExpiresAt <= r.fleet.Now() || agent.ReleaseSeq > r.state.ReleaseSeq {
			continue
		}
		if err := r.fleet.SubmitOwn(ctx, &agent, c); err == nil {
			facts.Outcomes[c.ID], open = c.Resource(), open+1
		} else if _, refused := errors.AsType[*resource.Error](err); !refused {
			return facts, false, err
		}
	}
	// The observation is read after the commands, so that it is no older than their results.
	if r.state.Bout != nil {
		if r.agent, err = r.fleet.Seen(ctx, r.job.ID); err != nil {
			return facts, false, err
		}
	}
	r.agent.Open = open
	facts.News, err = r.fleet.LatestEntries(ctx, r.job.ID, r.state.ReadTo, newsPerStep)
	facts.Now = r.fleet.Now()
	return facts, true, err
}

func (r *runner) save(ctx context.Context, decisions []resource.Step) error {
	record, err := json.Marshal(r.state)
	if err != nil || bytes.Equal(record, r.stored) {
		return err
	}
	step := store.LifeStep{Record: record, BoutUntil: r.state.HoldUntil()}
	step.Note, _ = json.Marshal(r.state.Note) // these hold only text, numbers and times
	for _, decision := range decisions {
		entry, _ := json.Marshal(decision)
		step.Decisions = append(step.Decisions, entry)
	}
	r.stored = record
	return r.fleet.Store.SaveLife(ctx, r.job.Fence, r.agent.Agent, step)
}

// retire lets go of the character of an agent that has another brain now.
func (r *runner) retire(ctx context.Context) error {
	if len(r.stored) == 0 {
		return nil
	}
	return r.fleet.Store.SaveLife(ctx, r.job.Fence, r.agent.Agent, store.LifeStep{})
}

// heed sets aside a failure that is not the brain's, so that it is not held against it.
func (r *runner) heed(err error) error {
	switch {
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, brain.ErrClosed):
		r.outage = err
	case err != nil && r.state.Strikes == 0 && !errors.Is(err, context.Canceled):
		r.fleet.Log.Warn("a brain gave no decision", "agent", r.agent.Name, "brain", r.agent.Brain, "error", err)
	}
	return err
}
