package activity

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// Director runs the fleet's activities.
type Director struct {
	fleet   *orchestrator.Fleet
	workers map[resource.Kind]orchestrator.Worker
}

// NewDirector has the fleet host activities. Give it every kind before the fleet runs.
func NewDirector(fleet *orchestrator.Fleet) *Director {
	d := &Director{fleet: fleet, workers: map[resource.Kind]orchestrator.Worker{}}
	fleet.Host(store.Activities, d.dispatch)
	return d
}

// Direct runs a kind of activity by its script, given how to make an empty one.
func (d *Director) Direct(kind resource.Kind, blank func() Script) {
	d.Delegate(kind, func(ctx context.Context, job orchestrator.Job) error { return d.run(ctx, job, blank) })
}

// Delegate leaves a kind of activity to a worker of its own.
func (d *Director) Delegate(kind resource.Kind, worker orchestrator.Worker) { d.workers[kind] = worker }

func (d *Director) dispatch(ctx context.Context, job orchestrator.Job) error {
	stored, err := d.fleet.Store.Activity(ctx, job.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	record, err := Decode(stored.Record, nil)
	if err != nil {
		return err
	}
	return d.workers[record.Kind](ctx, job)
}

// Inbox decodes an activity's messages.
func Inbox(stored store.Activity) (inbox []orchestrator.Message, err error) {
	inbox = make([]orchestrator.Message, len(stored.Inbox))
	for i := 0; i < len(inbox) && err == nil; i++ {
		err = json.Unmarshal(stored.Inbox[i], &inbox[i])
	}
	return inbox, err
}

func (d *Director) run(ctx context.Context, job orchestrator.Job, blank func() Script) error {
	var watched []orchestrator.Topic
	var changed <-chan struct{}
	stop := func() {}
	defer func() { stop() }()

	for {
		stored, err := d.fleet.Store.Activity(ctx, job.ID)
		if err != nil {
			return err
		}
		script := blank()
		record, err := Decode(stored.Record, script)
		if err != nil || record.State.Ended() && len(stored.Inbox) == 0 {
			return err
		}
		if topics := record.topics(); !slices.Equal(topics, watched) {
			stop()
			watched = topics
			changed, stop = d.fleet.Watch(topics...)
		}
		wakeAt, err := d.advance(ctx, job, &record, script, stored)
		if err == nil {
			_, err = job.Sleep(ctx, wakeAt, changed)
		}
		if err != nil {
			return err
		}
	}
}

// topics are what the next step may depend on. A queue of activities need not follow every tick of a busy agent.
func (r *Record) topics() (topics []orchestrator.Topic) {
	for _, member := range r.Members {
		if r.inWorld() || len(r.Orders) > 0 {
			topics = append(topics, orchestrator.AgentTopic(member.ID))
		} else {
			topics = append(topics, orchestrator.OrdersTopic(member.ID), orchestrator.ProfileTopic(member.ID))
		}
	}
	return topics
}

// advance takes one step, and returns when to take the next if nothing happens before.
func (d *Director) advance(ctx context.Context, job orchestrator.Job, record *Record, script Script, stored store.Activity) (clock.Time, error) {
	inbox, err := Inbox(stored)
	if err != nil {
		return 0, err
	}
	stage, err := d.set(ctx, record)
	if err != nil {
		return 0, err
	}
	// Time that the gateway was away is not held against anyone: the wait begins again.
	switch since, steady := d.fleet.SteadySince(job); {
	case !steady && stage.Overdue():
		return 0, store.ErrUnavailable
	case since > record.Since && !record.State.Ended():
		record.Since, record.Deadline = since, since.Add(record.Deadline.Sub(record.Since))
	}

	waitedUntil, before := record.Deadline, record.Activity
	stage.needs = script.Needs()
	step := store.ActivityStep{ID: job.ID, Kind: string(record.Kind), Revision: stored.Revision}
	// Messages get a step to themselves, since one that finds the agents busy is not stored.
	if step.Taken = stage.hear(script, inbox); step.Taken == 0 || stored.Cancelled {
		stage.step(ctx, script, stored.Cancelled)
	}
	if responder, responds := script.(Responder); responds && record.State.Ended() && !before.State.Ended() {
		responder.Close(ctx, stage)
	}
	stage.Also(record.Tidings(stage.Now, before)...)
	if step.Record, err = record.Encode(script); stage.Abandon(err) || stage.err != nil {
		return 0, stage.err
	}
	if step.Taken == 0 && bytes.Equal(step.Record, stored.Record) {
		return min(stage.wakeAt, record.Deadline), nil
	}
	if err = d.save(ctx, job, stage, step); errors.Is(err, store.ErrBusy) {
		return waitedUntil, nil
	}
	return 0, err
}

func (d *Director) save(ctx context.Context, job orchestrator.Job, stage *Stage, step store.ActivityStep) (err error) {
	step.Ended, step.Effects = stage.State.Ended(), stage.effects
	step.Reserve, step.InWorld, step.ReservedUntil = stage.holdsAgents(), stage.inWorld(), stage.Deadline
	for i, member := range stage.Members {
		step.Members = append(step.Members, store.Member{Agent: member.ID})
		if stage.relayed != nil {
			if step.Members[i].Speech, err = json.Marshal(stage.relayed[i]); err != nil {
				return err
			}
		}
	}
	return d.fleet.Store.SaveActivity(ctx, job.Fence, step)
}

// set prepares the stage, and submits the stored orders that the agents do not have yet.
func (d *Director) set(ctx context.Context, record *Record) (*Stage, error) {
	stage := &Stage{Record: record, fleet: d.fleet, commands: map[string]resource.Command{}, wakeAt: clock.Never}
	for _, order := range record.Orders {
		agent := record.Members[order.Member].ID
		known, err := d.fleet.Commands(ctx, agent, order.Command.ID)
		if err == nil && len(known) == 0 {
			err = d.fleet.SubmitFor(ctx, record.PublicID, agent, order.Command)
		} else if err == nil {
			stage.commands[order.Command.ID] = known[0]
		}
		if err != nil && !errors.Is(err, store.ErrStale) && !errors.Is(err, store.ErrNotFound) { // the agent was released or removed, as the step will see
			return nil, err
		}
	}
	// The agents are read after their commands, so that no observation is older than a result.
	ids := make([]string, len(record.Members))
	for i, member := range record.Members {
		ids[i] = member.ID
	}
	agents, err := d.fleet.Observed(ctx, ids...)
	stage.cast(d.fleet.Now(), agents)
	return stage, err
}

func (s *Stage) cast(now clock.Time, agents []orchestrator.Agent) {
	s.Now = now
	for i, agent := range agents {
		if agent.Removed {
			agent.Name = s.Members[i].Name
		}
		actor := Actor{
			Agent: &agent, Status: agent.Status(now), Budget: agent.Budget(now), SeenAt: agent.State.Sight.At,
			Released: agent.Removed || agent.ReleaseSeq > s.Members[i].Seq,
		}
		if agent.State.Control.Fresh && s.inWorld() {
			actor.Sight = cradle.ParseObservation(agent.Observation)
		}
		s.Actors = append(s.Actors, actor)
	}
}
