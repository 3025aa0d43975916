package orchestrator

import (
	"context"
	"time"

	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// releaseWait is how long Release waits to report the release as done. The order stands in any case.
const releaseWait = 2 * time.Second

// Pause holds an agent's queue. What Cradle already has runs to its end, and then the character is handed back.
func (f *Fleet) Pause(ctx context.Context, ref string) (resource.Agent, error) {
	return f.show(f.order(ctx, ref, store.Pause))
}

// Resume undoes Pause.
func (f *Fleet) Resume(ctx context.Context, ref string) (resource.Agent, error) {
	return f.show(f.order(ctx, ref, store.Resume))
}

// Release cancels an agent's commands and its activity, and hands the character back.
func (f *Fleet) Release(ctx context.Context, ref string) (resource.Agent, error) {
	ordered, err := f.order(ctx, ref, store.Release)
	if err != nil {
		return resource.Agent{}, err
	}
	return Await(ctx, f, AgentTopic(ordered.ID), releaseWait, func() (resource.Agent, bool, error) {
		agent, err := f.Find(ctx, ordered.ID)
		if err != nil {
			return resource.Agent{}, false, err
		}
		release := agent.State.Release
		return agent.resource(f.Now()), release.Seq >= ordered.ReleaseSeq && !release.Owed && !agent.Reserved.Withdrawn, nil
	})
}

func (f *Fleet) order(ctx context.Context, ref string, order store.Order) (store.Agent, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return store.Agent{}, err
	}
	return f.Store.Order(ctx, known.id, order)
}
