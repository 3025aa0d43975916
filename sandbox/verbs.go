package sandbox

import (
	"cmp"
	"maps"
	"slices"

	"cradle-gateway/cradle"
)

// arguments has a field for each argument of every verb but gameMove.
type arguments struct {
	Scene, Thing, Text, Target, Book, Resource, Recipe, Game, Title, Body, Kind string

	Minutes, UID, Quantity float64
	Match, Mission         any
}

// A planner turns a command into a task, or gives the reason why it fails.
type planner func(*character, arguments) (task, string)

var planners = map[string]planner{
	"wait": planWait, "move": planMove, "goto": planGoto, "say": planSay, "talk": planTalk, "play": planPlay,
	"rest": planRest, "sleep": planSleep, "eat": planEat, "read": planRead, "write": planWrite, "pray": planPray,
	"routine": planRoutine, "fish": planFish, "forage": planForage, "gather": planGather, "hunt": planHunt, "craft": planCraft,
	"requestMission": planRequest, "acceptMission": aboutRequest(acceptRequest), "replyMission": aboutRequest(replyToRequest),
	"confirmMission": aboutRequest(confirmRequest), "reportMission": aboutRequest(reportRequest),
	"cancelMission": aboutRequest(cancelRequest), "deleteMission": aboutRequest(deleteRequest),
}

var (
	originalVerbs = append(slices.Sorted(maps.Keys(planners)), cradle.VerbGameMove)
	newStyleVerbs = []string{"eat", "move", "rest", "say", "sleep", "talk", "wait"}
)

// chore is a task that cannot fail once it has begun.
func chore(label string, where *scene, minutes float64, effect func()) (task, string) {
	return task{label: label, scene: where, ticks: gameTicks(minutes), effect: func() string {
		effect()
		return ""
	}}, ""
}

func (given arguments) stay() int { return gameTicks(cmp.Or(given.Minutes, 10)) }

// barredFrom gives the reason why the character may not enter a scene, if there is one.
func (c *character) barredFrom(s *scene) string {
	switch {
	case s == nil:
		return cradle.CodeSceneBlocked
	case s.danger > 0 && (!c.fighter || c.level < s.danger):
		return cradle.CodeTooDangerous
	}
	return ""
}

func (w *world) findThing(matches func(*thing) bool) *thing {
	for i := range w.things {
		if matches(&w.things[i]) {
			return &w.things[i]
		}
	}
	return nil
}

func planWait(_ *character, given arguments) (task, string) {
	return task{label: "waiting", ticks: given.stay()}, ""
}

func planMove(c *character, given arguments) (task, string) {
	to := findScene(given.Scene)
	return task{label: "walking", scene: to}, c.barredFrom(to)
}

func planGoto(c *character, given arguments) (task, string) {
	wanted := func(t *thing) bool {
		return t.scene == c.scene && (float64(t.uid) == given.UID || t.kind == given.Thing)
	}
	switch {
	case c.world.findThing(wanted) == nil:
		return task{}, cradle.CodeNoTarget
	case c.world.findThing(func(t *thing) bool { return wanted(t) && !t.busyAt(c.world.now) }) == nil:
		return task{}, cradle.CodeTargetBusy
	}
	return task{label: "looking around", ticks: given.stay()}, ""
}

func planRest(c *character, _ arguments) (task, string) {
	if c.scene.danger > 0 {
		return task{}, cradle.CodeCannotNow
	}
	return chore("resting", nil, 15, func() { c.recuperate(10, 20, 0) })
}

func planSleep(c *character, _ arguments) (task, string) {
	return chore("sleeping", bedrooms, 60, func() { c.recuperate(40, 100, 0) })
}

func planEat(c *character, _ arguments) (task, string) {
	if c.world.stock[meal] == 0 {
		return task{}, cradle.CodeCannotNow
	}
	c.world.stock[meal]--
	return chore("eating", dining, 15, func() { c.restore(5, 0, 60) })
}

func planRead(c *character, given arguments) (task, string) {
	if given.Book != "" && !slices.Contains(books, given.Book) {
		return task{}, cradle.CodeBookNotFound
	}
	return chore("reading", library, 20, func() { c.memories++ })
}

func planWrite(c *character, _ arguments) (task, string) {
	if c.memories < 2 {
		return task{}, cradle.CodeCannotNow
	}
	return chore("writing", library, 25, func() { c.memories = 0 })
}

func planPray(c *character, _ arguments) (task, string) {
	return chore("praying", roof, 10, func() { c.restore(0, 5, 0) })
}

func planRoutine(c *character, none arguments) (task, string) {
	switch {
	case c.energy < 40:
		return planSleep(c, none)
	case c.fullness < 40 && c.world.stock[meal] > 0:
		return planEat(c, none)
	}
	return oneOf(c.world.dice, []planner{planRead, planPray, planFish})(c, none)
}
