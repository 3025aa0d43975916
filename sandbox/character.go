package sandbox

import "time"

// needs run from 0 to 100, and more is better.
type needs struct{ health, energy, fullness float64 }

var wellRested = needs{health: 100, energy: 90, fullness: 85}

// Needs fall by the real hour, so that a short tick does not starve anyone.
const (
	energyPerHour   = 8
	fullnessPerHour = 10
	starvingPerHour = 20

	criticalHealth = 15
	criticalEnergy = 3
	weakHealth     = 25 // too little to play, and enough to keep survival away
	survivalTime   = 3 * time.Minute

	// Automatic life sees to a need only once it is under wanting, and raises it by as much.
	wanting = 30
)

// character is someone in a world: a player's, one of the game's own, or a stranger who came for one game.
type character struct {
	world    *world
	player   *account  // nil for the game's own and for a stranger
	resident *resident // nil for a player's and for a stranger
	id, name string
	scene    *scene
	table    *table // seated at, or invited to

	needs
	weak     bool // its health stays low until it rests
	fighter  bool
	level    int
	gp       int
	memories int            // not yet written down
	bag      map[string]int // its own
	bundle   map[string]int // on the way to the guild's store

	direct    bool // the runtime has it under direct control
	surviving int  // ticks left
	nextWhim  int  // the tick of automatic life's next step

	task      *task
	ended     actionView // how the last task ended
	endedTick int
	begun     int // commands in this session
}

func (c *character) restore(health, energy, fullness float64) {
	c.health = min(max(c.health+health, 1), 100)
	c.energy = min(max(c.energy+energy, 0), 100)
	c.fullness = min(max(c.fullness+fullness, 0), 100)
	if c.weak {
		c.health = min(c.health, weakHealth)
	}
}

// recuperate is restore by rest, which alone cures weakness.
func (c *character) recuperate(health, energy, fullness float64) {
	c.weak = false
	c.restore(health, energy, fullness)
}

// toil is the cost of a piece of work. It can empty the stomach, but never by itself stops a queue for survival.
func (c *character) toil() {
	const energy, fullness, weary = 4, 8, 4 * criticalEnergy
	c.restore(0, -min(max(c.energy-weary, 0), energy), -fullness)
}

// live is one tick of a player's character.
func (c *character) live() {
	c.wear()
	switch {
	case c.surviving > 0:
		if c.surviving--; c.surviving == 0 {
			c.recuperate(60, 70, 60)
		}
	case c.health < criticalHealth || c.energy < criticalEnergy:
		c.surviving = c.world.ticksIn(survivalTime)
		c.leaveTable("a player is unwell")
		c.world.speak(c, sourceSimulation, nil, "잠깐만, 숨 좀 돌리고.")
	case c.direct:
		c.player.runQueue()
	case c.world.tick >= c.nextWhim && c.table == nil:
		c.followWhim()
	}
}

func (c *character) wear() {
	hours := float64(c.world.opts.Tick) * (1 / float64(time.Hour))
	c.energy -= energyPerHour * hours
	if c.fullness -= fullnessPerHour * hours; c.fullness < 0 {
		c.fullness = 0
		c.health -= starvingPerHour * hours
	}
}

func (w *world) whimTick() int { return w.ticksFromNow(24, 72) }

// followWhim is automatic life: it looks after itself, delivers what was gathered, and wanders.
func (c *character) followWhim() {
	w := c.world
	c.nextWhim = w.whimTick()
	c.restore(10, 0, 0)
	if c.energy < wanting {
		c.restore(0, wanting, 0)
	}
	if c.fullness < wanting {
		c.restore(0, 0, wanting)
	}
	if len(c.bundle) == 0 {
		c.scene = oneOf(w.dice, safeScenes)
		return
	}
	c.scene = lobby
	for item, n := range c.bundle {
		w.stock[item] += n
		c.gp += n
	}
	clear(c.bundle)
}

// free reports whether the character could take up a talk or a game.
func (c *character) free() bool {
	return c.table == nil && c.task == nil && c.surviving == 0 && (c.resident == nil || !c.resident.absorbed)
}

func (c *character) fitToPlay() bool {
	return c.health >= 2*criticalHealth && c.energy >= 2*criticalEnergy
}

// neighbour finds someone else in the scene, by ID or else by name.
func (c *character) neighbour(target string) *character {
	var named *character
	for _, other := range c.world.people {
		switch {
		case other == c || other.scene != c.scene:
		case other.id == target:
			return other
		case other.name == target && named == nil:
			named = other
		}
	}
	return named
}

func (c *character) doing() string {
	switch {
	case c.surviving > 0:
		return "recovering"
	case c.task != nil:
		return c.task.label
	case c.table != nil && !c.direct:
		return labelPlaying
	case c.resident != nil:
		return c.resident.doing
	case c.direct:
		return "standing by"
	}
	return "wandering"
}
