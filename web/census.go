package web

import (
	"context"
	"sync"
	"time"

	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

const (
	// maxTroubled is how many of the agents that need help are named at the top of the fleet page.
	maxTroubled = 5
	// A census is good for censusRest times as long as it took, which bounds its share of the node and of Redis.
	censusRest      = 20
	leastCensusLife = time.Second
	// staleCensus is how long past its time a count may still be shown while the next is made.
	staleCensus = time.Minute
)

// tally is what the fleet page says of all the agents, whichever of them it lists.
type tally struct {
	templates.Totals
	// running has the IDs of some activities that hold agents.
	running map[resource.Kind][]string
	// holding has them all.
	holding map[resource.Kind]map[string]bool
}

func (t *tally) add(agents []resource.Agent) {
	if t.States == nil {
		t.States, t.running = map[resource.AgentState]int{}, map[resource.Kind][]string{}
		t.holding = map[resource.Kind]map[string]bool{resource.Matches: {}, resource.Talks: {}}
	}
	for _, agent := range agents {
		t.States[agent.State]++
		t.Pending += agent.Pending
		if templates.NeedsHelp(agent.State) && len(t.Troubled) < maxTroubled {
			t.Troubled = append(t.Troubled, agent)
		}
		if held := agent.Activity; held != nil && !t.holding[held.Kind][held.PublicID] {
			t.holding[held.Kind][held.PublicID] = true
			if ids := t.running[held.Kind]; len(ids) < maxTroubled {
				t.running[held.Kind] = append(ids, held.PublicID)
			}
		}
	}
}

// census tallies a fleet of more than one page. That means reading every agent,
// so it is done in the background, for all pages at once, and only when one asks.
type census struct {
	fleet    *orchestrator.Fleet
	ctx      context.Context
	cancel   context.CancelFunc
	counting sync.WaitGroup

	mu     sync.Mutex
	latest tally
	due    time.Time
	busy   bool
}

func newCensus(fleet *orchestrator.Fleet) *census {
	ctx, cancel := context.WithCancel(context.Background())
	return &census{fleet: fleet, ctx: ctx, cancel: cancel}
}

func (c *census) close() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.counting.Wait()
}

// of tallies the fleet that a list is a page of. It never waits: with no recent count it returns the zero value.
func (c *census) of(list resource.AgentList) (t tally) {
	if len(list.Agents) == list.Total {
		t.add(list.Agents)
		return t
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	overdue := time.Since(c.due)
	if overdue > 0 && !c.busy && c.ctx.Err() == nil {
		c.busy = true
		c.counting.Go(c.refresh)
	}
	if overdue > staleCensus {
		return t
	}
	return c.latest
}

func (c *census) refresh() {
	began := time.Now()
	counted, err := c.count()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busy = false; err == nil { // the pages meet the same error, and report it
		c.latest, c.due = counted, time.Now().Add(max(censusRest*time.Since(began), leastCensusLife))
	}
}

func (c *census) count() (t tally, err error) {
	// Pages of the usual size keep each script short, and sessions' writes waiting little.
	for paging := (resource.Page{}); ; {
		list, err := c.fleet.Agents(c.ctx, resource.AgentFilter{}, paging)
		if t.add(list.Agents); err != nil || list.NextCursor == nil {
			return t, err
		}
		paging.Cursor = *list.NextCursor
	}
}
