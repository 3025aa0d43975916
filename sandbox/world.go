package sandbox

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Game time runs on ticks, so it stands still while the runtime is offline.
const (
	minutesPerTick = 5
	ticksPerSeason = 7 * 24 * 60 / minutesPerTick
	regrowEvery    = 60
)

// world is the game in one browser.
type world struct {
	opts      *Options
	dice      *rand.Rand
	verbs     []string
	verbsView any // nil where the observation does not list them

	online bool
	tick   int       // ticks run so far
	now    time.Time // of the latest
	beat   time.Time // of the next, before jitter
	next   time.Time

	players   []*account
	people    []*character // the game's own, then the players' and any strangers
	things    []thing
	monsters  []monster
	stock     map[string]int // the guild's store
	nextChat  int
	strangers int // who have come so far

	desk desk
	page page
}

// page is what a reload loses.
type page struct {
	stream     string
	lastSpeech int
	speech     map[*scene][]utterance
	lastTable  int
	tables     []*table
}

func newWorld(opts *Options, dice *rand.Rand, kind WorldKind, now time.Time) *world {
	w := &world{
		opts: opts, dice: dice, verbs: originalVerbs, online: true,
		things: slices.Clone(firstThings), monsters: slices.Clone(firstMonsters), stock: maps.Clone(firstStock),
	}
	if kind == NewStyle {
		w.verbs = newStyleVerbs
	}
	if kind == NewStyle || opts.Dialect == Nested {
		w.verbsView = opts.Dialect.verbList(w.verbs)
	}
	for i := range w.things {
		w.things[i].uid = 101 + i
	}
	for _, r := range residents {
		w.people = append(w.people, &character{world: w, id: r.id, name: r.name, scene: r.home, resident: &r, needs: wellRested})
	}
	w.nextChat = w.ticksFromNow(3, 9)
	w.openPage()
	w.beat = now.Add(-time.Duration(dice.Int64N(int64(opts.Tick)))) // each world has its own phase
	w.schedule()
	return w
}

func (w *world) admit(a *account, fighter bool) {
	a.character = &character{
		world: w, player: a, id: a.CharacterID, name: a.Name, scene: lobby,
		needs: wellRested, fighter: fighter, level: 1, bag: map[string]int{}, bundle: map[string]int{},
		nextWhim: w.whimTick(),
	}
	w.players, w.people = append(w.players, a), append(w.people, a.character)
}

func (w *world) openPage() {
	w.page = page{stream: fmt.Sprintf("sandbox-%012x", w.dice.Uint64()>>16), speech: map[*scene][]utterance{}}
}

func (w *world) reload(now time.Time) {
	for _, a := range w.players {
		a.checkLease(now)
		a.newSession(now)
	}
	for _, t := range w.page.tables {
		t.vacate()
	}
	w.openPage()
}

func (w *world) schedule() {
	w.beat = w.beat.Add(w.opts.Tick)
	due := w.beat
	if w.opts.Jitter > 0 {
		due = due.Add(time.Duration(w.dice.Int64N(int64(w.opts.Jitter) + 1)))
	}
	w.next = later(w.next, due)
}

func (w *world) catchUp(now time.Time) {
	for !w.next.After(now) {
		at := w.next
		w.schedule()
		if w.online {
			// Only the last upload can be seen, so the others are never made.
			w.step(at, w.next.After(now))
		}
	}
}

func (w *world) step(at time.Time, seen bool) {
	w.tick++
	w.now = at
	for _, a := range w.players {
		a.syncControl()
	}
	lagging := w.opts.Dialect == Nested
	if seen && lagging {
		w.uploadAll()
	}
	w.runTables()
	w.receive()
	for _, a := range w.players {
		a.live()
	}
	if w.tick >= w.nextChat {
		w.chatter()
	}
	if w.tick%regrowEvery == 0 {
		w.regrow()
	}
	if seen && !lagging {
		w.uploadAll()
	}
}

func (w *world) uploadAll() {
	for _, a := range w.players {
		if a.held {
			a.upload = &upload{at: w.now, observation: a.look()}
		}
	}
}

func (w *world) regrow() {
	for i := range w.things {
		w.things[i].regrow(w.winter())
	}
	for i := range w.monsters {
		w.monsters[i].slain = false
	}
	w.stock[meal] = min(w.stock[meal]+len(w.players), firstStock[meal])
}

func (w *world) winter() bool { return w.tick/ticksPerSeason%4 == 3 }

func (w *world) ticksIn(d time.Duration) int { return int((d + w.opts.Tick - 1) / w.opts.Tick) }

func (w *world) ticksFromNow(least, most int) int { return w.tick + least + w.dice.IntN(most-least+1) }

func gameTicks(minutes float64) int { return int(math.Ceil(minutes / minutesPerTick)) }

func oneOf[T any](dice *rand.Rand, choices []T) T { return choices[dice.IntN(len(choices))] }
