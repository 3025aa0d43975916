package runtimes

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"cradle-gateway/clock"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// board is what the store says of the runtimes. Any node can read it.
type board struct {
	now        clock.Time
	placements map[string]placement
	nodes      map[string]nodeRecord
	// nodeIDs is sorted, and statuses is keyed by node and then by agent.
	nodeIDs  []string
	statuses map[string]map[string]status
}

// readBoard reads all that concerns one agent, or with "" every agent.
func readBoard(ctx context.Context, fleet *orchestrator.Fleet, only string) (b *board, err error) {
	s := fleet.Store
	one := func(record string, err error) (map[string]string, error) { return map[string]string{only: record}, err }
	b = &board{now: fleet.Now(), statuses: map[string]map[string]status{}}
	if only == "" {
		b.placements, err = decodeEach[placement](s.Placements(ctx))
	} else {
		b.placements, err = decodeEach[placement](one(s.Placement(ctx, only)))
	}
	if err == nil {
		b.nodes, err = decodeEach[nodeRecord](s.RuntimeNodes(ctx))
	}
	b.nodeIDs = slices.Sorted(maps.Keys(b.nodes))
	for _, node := range b.nodeIDs {
		switch {
		case err != nil:
		case only == "":
			b.statuses[node], err = decodeEach[status](s.RuntimeStatuses(ctx, node))
		default:
			b.statuses[node], err = decodeEach[status](one(s.RuntimeStatus(ctx, node, only)))
		}
	}
	return b, err
}

func (b *board) online(node string) bool { return b.nodes[node].online(b.now) }

func (b *board) agentIDs() []string {
	ids := slices.Collect(maps.Keys(b.placements))
	for _, statuses := range b.statuses {
		ids = slices.AppendSeq(ids, maps.Keys(statuses))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// speaker is the node whose word on a runtime counts: the one that may have it open, else its own, else one that would take it.
func (b *board) speaker(id string) string {
	if node := cmp.Or(b.placements[id].Holder, b.placements[id].Node); node != "" {
		return node
	}
	for _, node := range b.nodeIDs {
		if _, willing := b.statuses[node][id]; willing && b.online(node) {
			return node
		}
	}
	return ""
}

// chosen reports whether the config file of the runtime's own node, or of one that would take it, chooses the agent.
func (b *board) chosen(id string) bool {
	return b.statuses[cmp.Or(b.placements[id].Node, b.speaker(id))][id].Chosen
}

// wanted errs toward yes for a runtime whose node has not said whether it chooses it, so that it can be stopped.
func (b *board) wanted(id string) bool {
	p := b.placements[id]
	_, told := b.statuses[p.Node][id]
	return p.wanted(b.chosen(id) || p.Node != "" && !told)
}

func (b *board) show(agent *orchestrator.Agent) resource.Runtime {
	p, speaker := b.placements[agent.ID], b.speaker(agent.ID)
	s, told := b.statuses[speaker][agent.ID]
	// Where no node speaks for it, or not yet, the placement does.
	presume := func(state resource.RuntimeState, detail string) {
		s = status{State: state, Detail: detail, Orders: s.Orders, Profile: s.Profile, Failures: s.Failures, LastFailure: s.LastFailure}
	}
	switch online := b.online(speaker); {
	case online && told && (s.Orders >= p.Orders || s.hasProcesses()):
	case !online && p.Holder != "":
		presume(resource.RuntimeUnknown, "its node, "+b.nodes[speaker].Name+", has gone silent")
	case p.Stopped:
		presume(resource.RuntimeStopped, "")
	case !b.wanted(agent.ID):
		presume(resource.RuntimeOff, "")
	case !online && p.Node != "":
		presume(resource.RuntimeWaiting, "its node, "+b.nodes[speaker].Name+", is not running runtimes")
	default:
		presume(resource.RuntimeWaiting, "no node has taken it up yet")
	}
	return resource.Runtime{
		PublicID: agent.ID, Agent: agent.Name, State: s.State, Detail: s.Detail, OrderPending: speaker != "" && s.Orders < p.Orders,
		Node: p.Node, NodeName: b.nodes[p.Node].Name, Profile: b.statuses[p.Node][agent.ID].Profile,
		PID: s.PID, Processes: s.Processes, MemoryBytes: s.Memory, StartedAt: s.StartedAt.OrNil(), RetryAt: s.RetryAt.OrNil(),
		Failures: s.Failures, LastFailure: s.LastFailure,
	}
}

func (b *board) showNodes() []resource.RuntimeNode {
	hasSave := map[string]bool{}
	for _, p := range b.placements {
		hasSave[p.Node], hasSave[p.Holder] = true, true
	}
	nodes := []resource.RuntimeNode{}
	for _, id := range b.nodeIDs {
		record := b.nodes[id]
		node := resource.RuntimeNode{
			PublicID: id, Name: record.Name, Online: b.online(id), SeenAt: record.SeenAt.UTC(),
			Max: record.Max, MachineBytes: record.Machine, AvailableBytes: record.Available,
		}
		for _, s := range b.statuses[id] {
			if node.Online && s.hasProcesses() {
				node.Running, node.MemoryBytes = node.Running+1, node.MemoryBytes+s.Memory
			}
		}
		if node.Online || hasSave[id] {
			nodes = append(nodes, node)
		}
	}
	slices.SortStableFunc(nodes, func(a, b resource.RuntimeNode) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}

// findNode takes an ID, or a name that only one node has. Its error does not repeat the text, which may be a key.
func (b *board) findNode(ref string) (string, error) {
	var named, all []string
	for _, id := range b.nodeIDs {
		if resource.FoldName(ref) == id {
			return id, nil
		}
		if all = append(all, id+" ("+b.nodes[id].Name+")"); resource.FoldName(ref) == resource.FoldName(b.nodes[id].Name) {
			named = append(named, id)
		}
	}
	switch len(named) {
	case 0:
		return "", resource.Invalid("node", "must be one that runs runtimes: %s", cmp.Or(strings.Join(all, ", "), "there is none"))
	case 1:
		return named[0], nil
	default:
		return "", resource.Invalid("node", "is the name of several; give one of their IDs: %s", strings.Join(named, ", "))
	}
}
