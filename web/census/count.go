package census

import (
	"cmp"
	"maps"
	"slices"

	"cradle-gateway/resource"
)

// Count is the whole fleet at one moment. It is never changed.
type Count struct {
	// Agents are in the order of their names, as are those of each concern.
	Agents    []*Agent
	Concerned map[Concern][]*Agent
	States    map[resource.AgentState]int
	// Activities has how many of each kind hold an agent.
	Activities map[resource.Kind]int
	// Worlds has how many agents were last observed in each.
	Worlds map[string]int
	// Thinkers has how many agents have each brain.
	Thinkers map[string]int
	// Tags and Brains are those in use, in order.
	Tags, Brains      []string
	Pending, InFlight int
	Pulse             Pulse
}

func countOf(agents []*Agent, pulse Pulse) *Count {
	c := &Count{
		Agents: agents, Pulse: pulse, Thinkers: map[string]int{},
		Concerned: map[Concern][]*Agent{}, States: map[resource.AgentState]int{}, Activities: map[resource.Kind]int{}, Worlds: map[string]int{},
	}
	tags, activities := map[string]bool{}, map[resource.ActivityRef]bool{}
	for _, a := range agents {
		c.States[a.State]++
		c.Thinkers[a.Brain]++
		c.Pending, c.InFlight = c.Pending+a.Pending, c.InFlight+a.Budget.InFlight
		if a.Concern != "" {
			c.Concerned[a.Concern] = append(c.Concerned[a.Concern], a)
		}
		if a.Activity != nil && !activities[*a.Activity] {
			activities[*a.Activity] = true
			c.Activities[a.Activity.Kind]++
		}
		if a.World != "" {
			c.Worlds[a.World]++
		}
		for _, tag := range a.Tags {
			tags[tag] = true
		}
	}
	c.Tags, c.Brains = slices.Sorted(maps.Keys(tags)), slices.Sorted(maps.Keys(c.Thinkers))
	return c
}

// orderOf gives agents' IDs in the order that the API lists them.
func orderOf(agents map[string]*Agent) []string {
	ids := make([]string, 0, len(agents))
	for _, a := range slices.SortedFunc(maps.Values(agents), func(a, b *Agent) int { return cmp.Compare(a.folded, b.folded) }) {
		ids = append(ids, a.PublicID)
	}
	return ids
}

// World is the agents that were last observed in one browser page, and so can meet in Cradle.
type World struct {
	ID     string
	Size   int
	Scenes []Scene
}

// Scene is the agents of a world that were last observed in one place.
type Scene struct {
	Place  string
	Agents []*Agent
}

// WorldsOf lists the worlds that have any of the agents, the most peopled first.
func (c *Count) WorldsOf(agents []*Agent) []string {
	var worlds []string
	seen := map[string]bool{"": true}
	for _, a := range agents {
		if !seen[a.World] {
			worlds, seen[a.World] = append(worlds, a.World), true
		}
	}
	return ranked(worlds, func(id string) int { return -c.Worlds[id] })
}

// Peopled gives worlds with all their agents, scene by scene.
func (c *Count) Peopled(ids []string) []World {
	worlds, byID := make([]World, len(ids)), map[string]*World{}
	for i, id := range ids {
		worlds[i], byID[id] = World{ID: id, Size: c.Worlds[id]}, &worlds[i]
	}
	for _, a := range c.Agents {
		if w := byID[a.World]; w != nil {
			place := cmp.Or(a.Place, a.Scene)
			i, found := slices.BinarySearchFunc(w.Scenes, place, func(s Scene, place string) int { return cmp.Compare(s.Place, place) })
			if !found {
				w.Scenes = slices.Insert(w.Scenes, i, Scene{Place: place})
			}
			w.Scenes[i].Agents = append(w.Scenes[i].Agents, a)
		}
	}
	return worlds
}

// ranked sorts by a rank that it works out once for each entry. Those of one rank stay in order.
func ranked[T any](entries []T, rank func(T) int) []T {
	type place struct{ rank, index int }
	places := make([]place, len(entries))
	for i, entry := range entries {
		places[i] = place{rank(entry), i}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.index-b.index) })
	sorted := make([]T, len(entries))
	for i, p := range places {
		sorted[i] = entries[p.index]
	}
	return sorted
}
