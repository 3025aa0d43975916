package sandbox

import (
	"maps"
	"slices"
	"time"

	"cradle-gateway/cradle"
)

// The longest lists that an observation shows. The atlas has fewer than its 40 places.
const (
	maxPeople   = 8
	maxThings   = 12
	maxMonsters = 6
	maxBag      = 16
	maxRecent   = 3
)

// outcomeTicks is how long action shows the end of a command before it goes idle.
const outcomeTicks = 3

// upload is the server's copy of what the runtime last sent. It is encoded once, and only if someone asks.
type upload struct {
	at          time.Time
	observation observation
	json        []byte
}

func (u *upload) encoded() []byte {
	if u.json == nil {
		o := &u.observation
		o.Games = make([]string, len(o.tables))
		for i, t := range o.tables {
			o.Games[i] = string(encode(t))
		}
		u.json = encode(o)
	}
	return u.json
}

type observation struct {
	Agent    agentView     `json:"agent"`
	View     cameraView    `json:"view"`
	Action   actionView    `json:"action"`
	Needs    any           `json:"needs"`
	Places   []*scene      `json:"places"`
	Here     hereView      `json:"here"`
	Bag      any           `json:"bag"`
	GP       int           `json:"gp"`
	Recent   []recentView  `json:"recent"`
	Speech   speechView    `json:"speech"`
	Games    []string      `json:"games"`
	Missions []requestView `json:"missions"`
	Verbs    any           `json:"verbs,omitempty"`
	Frame    int           `json:"frame,omitempty"` // in no manual: a client must pass over it

	tables []tableView
}

type agentView struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Scene  string `json:"scene"`
	Health int    `json:"health"`
	Level  int    `json:"level"`
	Doing  string `json:"doing"`
	Queued int    `json:"queued"`
}

type cameraView struct {
	Scene string `json:"scene"`
}

type actionView struct {
	Phase       string `json:"phase"`
	Verb        string `json:"verb,omitempty"`
	Destination string `json:"destination,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

type hereView struct {
	People   []personView `json:"people"`
	Things   []thingView  `json:"things"`
	Monsters []monster    `json:"monsters"`
}

type personView struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Doing string `json:"doing"`
}

type thingView struct {
	UID    int    `json:"uid"`
	Thing  string `json:"thing"`
	Name   string `json:"name"`
	Busy   bool   `json:"busy"`
	Amount *int   `json:"amount,omitempty"`
}

type recentView struct {
	ID    string       `json:"id"`
	Verb  string       `json:"verb"`
	Phase cradle.Phase `json:"phase"`
}

// look copies what the character can see, sharing nothing that a later tick changes.
func (a *account) look() observation {
	w, d := a.world, a.world.opts.Dialect
	o := observation{
		Agent:    agentView{ID: a.id, Name: a.name, Scene: a.scene.ID, Health: int(a.health), Level: a.level, Doing: a.doing()},
		View:     cameraView{Scene: yard.ID},
		Action:   a.action(),
		Needs:    a.needsView(d),
		Places:   scenes,
		Here:     a.surroundings(),
		Bag:      a.bagView(d),
		GP:       a.gp,
		Recent:   make([]recentView, 0, maxRecent),
		Speech:   w.speechIn(a.scene),
		Missions: a.boardView(),
		Verbs:    w.verbsView,
		Frame:    pick(d, 0, w.tick),
		tables:   a.visibleTables(),
	}
	if a.scene == yard {
		o.View.Scene = lobby.ID
	}
	for _, cmd := range a.unfinished {
		if cmd.phase == cradle.Accepted && !cmd.hanging {
			o.Agent.Queued++
		}
	}
	for _, cmd := range a.history[max(len(a.history)-maxRecent, 0):] {
		if cmd.phase.Ended() && a.known[cmd.ID] == cmd {
			o.Recent = append(o.Recent, recentView{cmd.ID, cmd.Verb, cmd.phase})
		}
	}
	return o
}

func (a *account) action() actionView {
	hanging := slices.ContainsFunc(a.unfinished, func(cmd *command) bool { return cmd.hanging })
	switch t := a.task; {
	case a.surviving > 0:
		return actionView{Phase: "automatic", Reason: "survival"}
	case t != nil && t.walk > 0:
		return actionView{Phase: "moving", Verb: t.cmd.Verb, Destination: t.scene.ID}
	case t != nil:
		return actionView{Phase: "acting", Verb: t.cmd.Verb}
	case a.ended.Phase != "" && a.world.tick-a.endedTick < outcomeTicks && !hanging:
		return a.ended
	}
	return actionView{Phase: "idle"}
}

func (c *character) surroundings() hereView {
	w := c.world
	here := hereView{People: []personView{}, Things: []thingView{}, Monsters: []monster{}}
	// Those who came into the world just after the character count as nearest.
	self := slices.Index(w.people, c)
	for i := 1; i < len(w.people) && len(here.People) < maxPeople; i++ {
		if other := w.people[(self+i)%len(w.people)]; other.scene == c.scene {
			here.People = append(here.People, personView{other.id, other.name, other.doing()})
		}
	}
	for i := range w.things {
		if t := &w.things[i]; t.scene == c.scene && len(here.Things) < maxThings {
			here.Things = append(here.Things, t.view(w.now))
		}
	}
	for _, m := range w.monsters {
		if m.scene == c.scene && !m.slain && len(here.Monsters) < maxMonsters {
			here.Monsters = append(here.Monsters, m)
		}
	}
	return here
}

func (t *thing) view(now time.Time) thingView {
	view := thingView{UID: t.uid, Thing: t.kind, Name: t.name, Busy: t.busyAt(now)}
	if t.resource != "" {
		view.Amount = new(t.amount)
	}
	if t.kind == kindField {
		view.Name += stageNames[t.stage]
	}
	return view
}

func (n needs) needsView(d Dialect) any {
	energy, fullness := int(max(n.energy, 0)), int(n.fullness)
	if d == Plain {
		return struct {
			Energy   int `json:"energy"`
			Fullness int `json:"fullness"`
		}{energy, fullness}
	}
	type gauge struct {
		Key   string  `json:"key"`
		Value float64 `json:"value"`
	}
	return []gauge{{"energy", float64(energy) / 100}, {"fullness", float64(fullness) / 100}}
}

func (c *character) bagView(d Dialect) any {
	type stack struct {
		Name  string `json:"name"`
		Count int    `json:"count"`
	}
	stacks, counts := []stack{}, map[string]int{}
	items := slices.Sorted(maps.Keys(c.bag))
	for _, item := range items[:min(len(items), maxBag)] {
		stacks, counts[item] = append(stacks, stack{item, c.bag[item]}), c.bag[item]
	}
	return pick[any](d, stacks, counts)
}
