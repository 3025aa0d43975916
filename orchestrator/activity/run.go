package activity

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// run is the worker of one activity.
func (d *Director) run(ctx context.Context, job orchestrator.Job) error {
	var watched phase
	var changed <-chan struct{}
	stop := func() {}
	defer func() { stop() }()

	for resumed := true; ; resumed = false {
		stored, err := d.fleet.Store.Activity(ctx, job.ID)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		record, err := decode(stored.Record)
		if err != nil || record.State.Ended() {
			return err
		}
		if record.Phase != watched {
			stop()
			watched = record.Phase
			changed, stop = d.fleet.Watch(record.topics()...)
		}
		if resumed && stored.Revision > 0 {
			// Time that the gateway was away is not held against the step.
			record.Since, record.Deadline = d.fleet.Now(), d.fleet.Now().Add(record.Deadline.Sub(record.Since))
		}
		wakeAt, err := d.advance(ctx, job, &record, stored)
		if err == nil {
			_, err = job.Sleep(ctx, wakeAt, changed)
		}
		if err != nil {
			return err
		}
	}
}

// topics are what the next step may depend on. A queue of activities need not follow every tick of a busy agent.
func (r *Record) topics() []orchestrator.Topic {
	topics := make([]orchestrator.Topic, len(r.Members))
	for i, member := range r.Members {
		if topics[i] = orchestrator.OrdersTopic(member.ID); r.inWorld() {
			topics[i] = orchestrator.AgentTopic(member.ID)
		}
	}
	return topics
}

// advance takes one step, and returns when to take the next if nothing happens before.
func (d *Director) advance(ctx context.Context, job orchestrator.Job, record *Record, stored store.Activity) (clock.Time, error) {
	script := d.scripts[record.Kind]()
	if err := json.Unmarshal(record.Script, script); err != nil {
		return 0, fmt.Errorf("reading activity %s: %w", job.ID, err)
	}
	stage, err := d.set(ctx, record)
	if err != nil {
		return 0, err
	}
	waitedUntil := record.Deadline
	stage.step(script, stored.Cancelled)

	if record.Script, err = json.Marshal(script); err != nil {
		return 0, err
	}
	step := store.ActivityStep{
		ID: job.ID, Kind: string(record.Kind), Revision: stored.Revision, Ended: record.State.Ended(),
		Reserve: record.holdsAgents(), InWorld: record.inWorld(), ReservedUntil: record.Deadline,
	}
	if step.Record, err = json.Marshal(record); err != nil || bytes.Equal(step.Record, stored.Record) {
		return min(stage.wakeAt, record.Deadline), err
	}
	for i, member := range record.Members {
		step.Members = append(step.Members, store.Member{Agent: member.ID})
		if stage.relayed != nil {
			if step.Members[i].Speech, err = json.Marshal(stage.relayed[i]); err != nil {
				return 0, err
			}
		}
	}
	if err = d.fleet.Store.SaveActivity(ctx, job.Fence, step); errors.Is(err, store.ErrBusy) {
		return waitedUntil, nil
	}
	return 0, err
}

// set prepares the stage, and submits the stored orders that the agents do not have yet.
func (d *Director) set(ctx context.Context, record *Record) (*Stage, error) {
	stage := &Stage{Record: record, commands: map[string]resource.Command{}, wakeAt: clock.Never}
	for _, order := range record.Orders {
		agent := record.Members[order.Member].ID
		known, err := d.fleet.Commands(ctx, agent, order.Command.ID)
		if err == nil && len(known) == 0 {
			err = d.fleet.SubmitFor(ctx, record.PublicID, agent, order.Command)
		} else if err == nil {
			stage.commands[order.Command.ID] = known[0]
		}
		if err != nil && !errors.Is(err, store.ErrStale) { // the agent was released, as the step will see
			return nil, err
		}
	}
	// The agents are read after their commands, so that no observation is older than a result.
	ids := make([]string, len(record.Members))
	for i, member := range record.Members {
		ids[i] = member.ID
	}
	agents, err := d.fleet.Observed(ctx, ids...)
	stage.Now = d.fleet.Now()
	for _, agent := range agents {
		stage.Actors = append(stage.Actors, actorOf(&agent, record.PublicID, stage.Now))
	}
	return stage, err
}

func actorOf(agent *orchestrator.Agent, activity string, now clock.Time) Actor {
	actor := Actor{
		Name: agent.Name, Status: agent.Status(now), Budget: agent.Budget(now), SeenAt: agent.State.Sight.At,
		released: agent.Reserved.Activity == activity && agent.Reserved.Withdrawn,
	}
	if agent.State.Control.Fresh {
		actor.Sight = cradle.ParseObservation(agent.Observation)
	}
	return actor
}

func decode(data []byte) (Record, error) {
	var record Record
	if err := json.Unmarshal(data, &record); err != nil {
		return record, fmt.Errorf("reading a stored activity: %w", err)
	}
	return record, nil
}
