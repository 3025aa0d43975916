package orchestrator

import (
	"context"
	"sync"
)

// knownAgent is what most requests and events need of an agent.
type knownAgent struct {
	id, name string
	tags     []string
	revision int64
}

// directory spares them a read. An entry is dropped when the agent's event arrives, which on another
// node is a moment after the change, so whatever writes by an entry has the store check its revision.
type directory struct {
	mu sync.RWMutex
	// agents is keyed by name and by ID.
	agents map[string]knownAgent
	// changes counts what has been dropped, so that a read that began earlier is not kept.
	changes int
}

func (d *directory) forget(id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name := d.agents[id].name; d.agents[name].id == id {
		delete(d.agents, name)
	}
	delete(d.agents, id)
	d.changes++
}

func (d *directory) clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.agents, d.changes = map[string]knownAgent{}, d.changes+1
}

// resolve finds an agent by its public ID or its name.
func (f *Fleet) resolve(ctx context.Context, ref string) (knownAgent, error) {
	d := &f.directory
	d.mu.RLock()
	known, cached := d.agents[ref]
	changes := d.changes
	d.mu.RUnlock()
	if cached {
		return known, nil
	}
	agent, err := f.Find(ctx, ref)
	if err != nil {
		return knownAgent{}, err
	}
	known = knownAgent{agent.ID, agent.Name, agent.Profile.Tags, agent.Revision}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.changes == changes {
		delete(d.agents, d.agents[agent.ID].name)
		d.agents[agent.ID], d.agents[agent.Name] = known, known
	}
	return known, nil
}

// IDOf gives the public ID of the agent that a name or ID stands for.
func (f *Fleet) IDOf(ctx context.Context, ref string) (string, error) {
	known, err := f.resolve(ctx, ref)
	return known.id, err
}
