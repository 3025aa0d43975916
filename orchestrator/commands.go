package orchestrator

import (
	"context"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// Command shows one command, waiting up to so long for it to end. It never calls Cradle.
func (f *Fleet) Command(ctx context.Context, ref, id string, wait time.Duration) (resource.Command, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return resource.Command{}, err
	}
	return Await(ctx, f, commandTopic(known.id, id), wait, func() (resource.Command, bool, error) {
		commands, err := f.Commands(ctx, known.id, id)
		switch {
		case err != nil:
			return resource.Command{}, false, err
		case len(commands) == 0:
			return resource.Command{}, false, resource.Errorf(resource.NotFound, "the agent has no such command; one is remembered until 24 hours after it ends")
		default:
			return commands[0], commands[0].Phase.Ended(), nil
		}
	})
}

// Commands shows those of the named commands that an agent, given by its ID, has.
func (f *Fleet) Commands(ctx context.Context, agent string, ids ...string) ([]resource.Command, error) {
	return f.showCommands(f.Store.Commands(ctx, agent, ids...))
}

// Queue shows a page of the commands that have not ended, in order of arrival.
func (f *Fleet) Queue(ctx context.Context, ref string, page resource.Page) (resource.CommandList, error) {
	known, after, err := f.resolvePage(ctx, ref, page)
	if err != nil {
		return resource.CommandList{}, err
	}
	var list resource.CommandList
	stored, records, err := f.Store.Queue(ctx, known.id, after, page.Size()+1)
	if size := page.Size(); len(records) > size {
		records, list.NextCursor = records[:size], resource.CursorAt(records[size-1].Seq)
	}
	list.Commands, err = f.showCommands(stored, records, err)
	return list, err
}

// History shows a page of the commands that ended in the last 24 hours, newest first.
func (f *Fleet) History(ctx context.Context, ref string, page resource.Page) (resource.CommandList, error) {
	known, before, err := f.resolvePage(ctx, ref, page)
	if err != nil {
		return resource.CommandList{}, err
	}
	records, next, err := f.Store.History(ctx, known.id, before, page.Size())
	if err != nil {
		return resource.CommandList{}, err
	}
	list := resource.CommandList{Commands: make([]resource.Command, len(records)), NextCursor: resource.CursorAt(next)}
	for i, record := range records {
		c, err := session.DecodeCommand(record.ID, 0, record.Record)
		if err != nil {
			return resource.CommandList{}, err
		}
		list.Commands[i] = c.Resource()
	}
	return list, nil
}

func (f *Fleet) resolvePage(ctx context.Context, ref string, page resource.Page) (knownAgent, int64, error) {
	place, err := page.Place()
	if err != nil {
		return knownAgent{}, 0, err
	}
	known, err := f.resolve(ctx, ref)
	return known, place, err
}

// showCommands turns what the store returned into what callers see.
func (f *Fleet) showCommands(stored store.Agent, records []store.Command, err error) ([]resource.Command, error) {
	if err != nil {
		return nil, err
	}
	agent, err := f.decodeAgent(stored)
	if err != nil {
		return nil, err
	}
	now, commands := f.Now(), make([]resource.Command, len(records))
	for i, record := range records {
		c, err := session.DecodeCommand(record.ID, record.Seq, record.Record)
		if err != nil {
			return nil, err
		}
		if commands[i] = c.Resource(); c.Phase == cradle.Pending {
			commands[i].Wait = agent.waitOf(now, c, record.Rank)
		}
	}
	return commands, nil
}
