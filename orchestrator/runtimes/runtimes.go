// Package runtimes keeps a browser runtime open for each chosen agent, on the node that has its game save.
//
// The store holds a placement for each runtime: its node, and what operators have ordered. Any node can change
// one. The keeper on each node makes its own processes agree with the placements, and reports what it sees.
// It never calls Cradle, since to observe a character is to take control of it.
package runtimes

import (
	"context"
	"errors"
	"slices"

	"cradle-gateway/config"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// Options say whether and where a node runs browsers itself.
type Options struct {
	// Settings is nil on a node that only shows runtimes and passes on orders.
	Settings *config.Runtimes
	DataDir  string
}

// Runtimes is one node's handle on the whole fleet's runtimes.
type Runtimes struct {
	fleet  *orchestrator.Fleet
	keeper *keeper
}

// New gives the node its lasting identity, if it is to run browsers.
func New(fleet *orchestrator.Fleet, options Options) (r Runtimes, err error) {
	if r.fleet = fleet; options.Settings != nil {
		r.keeper, err = newKeeper(fleet, options)
	}
	return r, err
}

// Run keeps this node's runtimes until ctx ends, and returns once all their processes have ended.
func (r Runtimes) Run(ctx context.Context) {
	if r.keeper != nil {
		r.keeper.run(ctx)
	}
}

// Order starts, stops or restarts an agent's runtime. It returns once the order is stored.
func (r Runtimes) Order(ctx context.Context, ref string, order resource.RuntimeOrder) (resource.Runtime, error) {
	agent, b, err := r.find(ctx, ref)
	if err != nil {
		return resource.Runtime{}, err
	}
	if order == resource.RestartRuntime && !b.wanted(agent.ID) {
		return resource.Runtime{}, resource.Errorf(resource.ValidationFailed, "the runtime of %s is %s; start it instead", agent.Name, b.show(&agent).State)
	}
	if err := r.order(ctx, b, agent.ID, order); err != nil {
		return resource.Runtime{}, err
	}
	return r.Runtime(ctx, agent.ID)
}

// OrderEach is Order for a selection. It leaves out the agents that the order would do nothing for,
// and to it "all" means every runtime that is not off, so that starting all undoes stopping all.
func (r Runtimes) OrderEach(ctx context.Context, selection resource.Selection, order resource.RuntimeOrder) (resource.FleetReport, error) {
	agents, err := r.fleet.Select(ctx, selection)
	if err != nil {
		return resource.FleetReport{}, err
	}
	b, err := readBoard(ctx, r.fleet, "")
	if err != nil {
		return resource.FleetReport{}, err
	}
	agents = slices.DeleteFunc(agents, func(a orchestrator.Agent) bool {
		if order == resource.StartRuntime {
			return selection.All && b.show(&a).State == resource.RuntimeOff
		}
		return !b.wanted(a.ID)
	})
	return orchestrator.ForEach(agents, func(a *orchestrator.Agent) error { return r.order(ctx, b, a.ID, order) })
}

func (r Runtimes) order(ctx context.Context, b *board, id string, order resource.RuntimeOrder) error {
	switch {
	case order == resource.StartRuntime && len(b.nodes) == 0:
		return resource.Errorf(resource.ValidationFailed, "no node runs runtimes: add a runtimes section to the config file, and restart the gateway")
	case order == resource.StopRuntime && !b.wanted(id):
		return nil
	}
	_, err := amend(ctx, r.fleet.Store, id, func(p *placement) error {
		switch p.Orders++; order {
		case resource.RestartRuntime:
			p.Restarts++
		case resource.StopRuntime:
			p.Stopped = true
		case resource.StartRuntime:
			p.Stopped, p.Started = false, !b.chosen(id)
		}
		return nil
	})
	return err
}

// Move gives a runtime to another node. One that has a node already is left stopped,
// so that its game save can be copied before the new node opens the folder.
func (r Runtimes) Move(ctx context.Context, ref string, move resource.RuntimeMove) (resource.Runtime, error) {
	agent, b, err := r.find(ctx, ref)
	if err != nil {
		return resource.Runtime{}, err
	}
	target, err := b.findNode(move.Node)
	if err != nil {
		return resource.Runtime{}, err
	}
	_, err = amend(ctx, r.fleet.Store, agent.ID, func(p *placement) error {
		if p.Holder != "" && p.Holder != target && !b.online(p.Holder) {
			if !move.Force {
				return resource.Invalid("force", "is needed: the node %s is silent, and may still have the browser open. Make sure that it has not", b.nodes[p.Holder].Name)
			}
			p.Holder = ""
		}
		if p.Node != target {
			p.Node, p.Stopped, p.Orders = target, p.Stopped || p.Node != "", p.Orders+1
		}
		return nil
	})
	if err != nil {
		return resource.Runtime{}, err
	}
	return r.Runtime(ctx, agent.ID)
}

// Runtime shows an agent's runtime.
func (r Runtimes) Runtime(ctx context.Context, ref string) (resource.Runtime, error) {
	agent, b, err := r.find(ctx, ref)
	if err != nil {
		return resource.Runtime{}, err
	}
	return b.show(&agent), nil
}

func (r Runtimes) find(ctx context.Context, ref string) (orchestrator.Agent, *board, error) {
	agent, err := r.fleet.Find(ctx, ref)
	if err != nil {
		return agent, nil, err
	}
	b, err := readBoard(ctx, r.fleet, agent.ID)
	return agent, b, err
}

// List shows a page of the runtimes that are not off, and the nodes.
func (r Runtimes) List(ctx context.Context, page resource.Page) (resource.RuntimeList, error) {
	after, err := page.After()
	if err != nil {
		return resource.RuntimeList{}, err
	}
	b, err := readBoard(ctx, r.fleet, "")
	if err != nil {
		return resource.RuntimeList{}, err
	}
	byName := map[string]resource.Runtime{}
	var names []string
	for ids := range slices.Chunk(b.agentIDs(), resource.MaxPageSize) {
		agents, err := r.fleet.ByID(ctx, ids)
		if err != nil {
			return resource.RuntimeList{}, err
		}
		for i := range agents {
			if shown := b.show(&agents[i]); shown.State != resource.RuntimeOff {
				name := resource.FoldName(shown.Agent)
				byName[name], names = shown, append(names, name)
			}
		}
	}
	list := resource.RuntimeList{Runtimes: []resource.Runtime{}, Nodes: b.showNodes(), Total: len(names)}
	names = slices.DeleteFunc(names, func(name string) bool { return name <= after })
	if slices.Sort(names); len(names) > page.Size() {
		names = names[:page.Size()]
		list.NextCursor = resource.CursorAfter(names[len(names)-1])
	}
	for _, name := range names {
		list.Runtimes = append(list.Runtimes, byName[name])
	}
	return list, nil
}

// Nodes shows the nodes that are online or have a game save.
func (r Runtimes) Nodes(ctx context.Context) ([]resource.RuntimeNode, error) {
	b, err := readBoard(ctx, r.fleet, "")
	return b.showNodes(), err
}

// Log reads part of a runtime's log.
func (r Runtimes) Log(ctx context.Context, ref string, query resource.RuntimeLogQuery) (resource.RuntimeLog, error) {
	position, following := store.ParsePosition(query.After)
	log := resource.RuntimeLog{Lines: []resource.RuntimeLine{}, Position: position.String()}
	var after *store.Position
	if following {
		after = &position
	} else if query.After != "" {
		return log, resource.Invalid("after", "must be the position of an earlier reply")
	}
	id, err := r.fleet.IDOf(ctx, ref)
	if err != nil {
		return log, err
	}
	lines, err := r.fleet.Store.RuntimeLog(ctx, id, after, resource.Page{Limit: query.Limit}.Size())
	for _, line := range lines {
		log.Position = line.Position.String()
		log.Lines = append(log.Lines, resource.RuntimeLine{Position: log.Position, At: line.At.UTC(), Source: line.Source, Text: line.Text})
	}
	return log, err
}

// amend edits a placement, and starts again if someone else changes it meanwhile.
func amend(ctx context.Context, s *store.Store, id string, edit func(*placement) error) (placement, error) {
	for {
		read, err := s.Placement(ctx, id)
		if err != nil {
			return placement{}, err
		}
		p, err := decode[placement](read)
		if err == nil {
			err = edit(&p)
		}
		if err == nil {
			err = s.Place(ctx, id, read, cradle.Encode(p))
		}
		if !errors.Is(err, store.ErrStale) {
			return p, err
		}
	}
}
