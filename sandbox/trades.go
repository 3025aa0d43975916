package sandbox

import (
	"cmp"

	"cradle-gateway/cradle"
)

// The verbs that yield goods. Completing one promises no yield.

func planFish(c *character, _ arguments) (task, string) {
	return chore("fishing", lake, 20, func() { c.tryLuck("물고기") })
}

func planForage(c *character, _ arguments) (task, string) {
	if c.world.winter() {
		return task{}, cradle.CodeCannotNow
	}
	return chore("foraging", hill, 15, func() { c.tryLuck("산딸기") })
}

func (c *character) tryLuck(item string) {
	c.toil()
	c.memories++
	if c.world.dice.IntN(3) > 0 {
		c.bag[item]++
	}
}

// collect keeps the first of each kind in the bag, and bundles the rest for the store.
func (c *character) collect(item string, n int) {
	c.memories++
	if c.bag[item] == 0 {
		c.bag[item], n = 1, n-1
	}
	if n > 0 {
		c.bundle[item] += n
	}
}

func (t *thing) workable() bool { return t.amount > 0 || t.kind == kindField && t.stage != growing }

func planGather(c *character, given arguments) (task, string) {
	if given.Scene != "" {
		if barred := c.barredFrom(findScene(given.Scene)); barred != "" {
			return task{}, barred
		}
	}
	wanted := func(t *thing) bool {
		return t.resource == given.Resource && t.scene.ID == cmp.Or(given.Scene, t.scene.ID) && c.barredFrom(t.scene) == ""
	}
	if c.world.findThing(wanted) == nil {
		return task{}, cradle.CodeNoTarget
	}
	source := c.world.findThing(func(t *thing) bool { return wanted(t) && t.workable() })
	if source == nil {
		return task{}, cradle.CodeNotAvailable
	}
	return task{label: "gathering", scene: source.scene, ticks: gameTicks(15), effect: func() string {
		c.toil()
		switch {
		case !source.workable():
			return cradle.CodeActionFailed // someone was quicker
		case source.kind != kindField:
			source.amount--
			c.collect(source.resource, 1)
			c.credit(cradle.MissionGather, source.resource, 1)
		case source.stage == ripe:
			c.collect(source.resource, source.amount)
			c.credit(cradle.MissionGather, source.resource, source.amount)
			source.stage, source.amount = fallow, 0
		default:
			source.stage++
		}
		return ""
	}}, ""
}

func planHunt(c *character, given arguments) (task, string) {
	if !c.fighter {
		return task{}, cradle.CodeNotAFighter
	}
	ground := findScene(cmp.Or(given.Scene, c.scene.ID))
	if barred := c.barredFrom(ground); barred != "" {
		return task{}, barred
	}
	if c.world.prey(ground) == nil {
		return task{}, cradle.CodeNoTarget
	}
	return task{label: "hunting", scene: ground, ticks: gameTicks(20), effect: func() string {
		prey := c.world.prey(ground)
		if prey == nil {
			return cradle.CodeActionFailed
		}
		prey.slain = true
		c.restore(-5*float64(prey.Level), -3, 0)
		c.collect(prey.drop, 1)
		c.credit(cradle.MissionHunt, prey.Kind, 1)
		c.gp += prey.Level
		if c.world.dice.IntN(2*c.level) == 0 {
			c.level++
		}
		return ""
	}}, ""
}

func (w *world) prey(s *scene) *monster {
	for i := range w.monsters {
		if m := &w.monsters[i]; m.scene == s && !m.slain {
			return m
		}
	}
	return nil
}

// planCraft knows the shared recipes, which take from the guild's store and give back to it.
func planCraft(c *character, given arguments) (task, string) {
	materials, stock := recipes[given.Recipe], c.world.stock
	inStock := func() bool {
		for item, n := range materials {
			if stock[item] < n {
				return false
			}
		}
		return true
	}
	switch {
	case materials == nil:
		return task{}, cradle.CodeNotAvailable
	case !inStock():
		return task{}, cradle.CodeCannotNow
	}
	return task{label: "crafting", scene: workshop, ticks: gameTicks(25), effect: func() string {
		if !inStock() {
			return cradle.CodeActionFailed
		}
		c.toil()
		for item, n := range materials {
			stock[item] -= n
		}
		stock[given.Recipe]++
		return ""
	}}, ""
}
