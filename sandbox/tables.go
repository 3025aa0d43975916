package sandbox

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
)

const (
	labelPlaying     = "playing"
	tableLife        = 2 * time.Minute // after it closes
	strangerPatience = 2 * time.Minute
)

type tableState int

const (
	tableWaiting tableState = iota // for a directly controlled guest to join
	tableSeating
	tablePlaying
	tableFinished
	tableCancelled
)

type table struct {
	id        string
	rules     games.Rules
	game      games.Game
	moves     []games.Move
	furniture *thing
	seats     [2]*character
	state     tableState
	outcome   games.Outcome
	givesUpAt time.Time // if the host is a stranger
	closedAt  time.Time
}

func (t *table) closed() bool { return t.state >= tableFinished }

func (t *table) toMove() *character { return t.seats[t.game.Turn()] }

// sitting is the task of a play command: its ticks are the walk to the seat.
var sitting = task{label: labelPlaying, ticks: 1, open: true}

func planPlay(c *character, given arguments) (task, string) {
	rules, err := games.Lookup(given.Game)
	switch {
	case err != nil:
		return task{}, cradle.CodeNotAvailable
	case !c.fitToPlay():
		return task{}, cradle.CodeCannotNow
	case given.Match != nil:
		return sitting, c.join(rules, given.Match)
	}
	return sitting, c.invite(rules, given.Target)
}

func (c *character) join(rules games.Rules, match any) (failure string) {
	t := c.table
	if t == nil || t.state != tableWaiting || match != t.id || t.rules.Name != rules.Name {
		return cradle.CodeNotAvailable
	}
	t.state = tableSeating
	return ""
}

func (c *character) invite(rules games.Rules, target string) (failure string) {
	w := c.world
	if c.table != nil || !slices.Contains(cradle.TableScenes, c.scene.ID) {
		return cradle.CodeCannotNow
	}
	guest := first(w.people, func(other *character) bool { return other.scene == c.scene && !other.direct && other.free() })
	if target != "" {
		guest = c.neighbour(target)
	}
	if guest == nil {
		return cradle.CodeNoTarget
	}
	return c.openTable(w.now, rules, guest)
}

func (c *character) openTable(now time.Time, rules games.Rules, guest *character) (failure string) {
	w := c.world
	furniture := w.findThing(func(t *thing) bool { return t.scene == c.scene && t.kind == kindTable && !t.busyAt(now) })
	switch {
	case !guest.free() || !guest.fitToPlay():
		return cradle.CodeTargetBusy
	case furniture == nil:
		return cradle.CodeNotAvailable
	}
	var deal games.Deal
	if rules.Hidden {
		for i := range deal {
			deal[i] = byte(w.dice.Uint32())
		}
	}
	w.page.lastTable++
	t := &table{
		id: "table-" + strconv.Itoa(w.page.lastTable), rules: rules, game: rules.New(deal), furniture: furniture,
		seats: pick(w.opts.Dialect, [2]*character{c, guest}, [2]*character{guest, c}),
	}
	if !guest.direct {
		t.state = tableSeating
	}
	furniture.busy, c.table, guest.table = true, t, t
	w.page.tables = append(w.page.tables, t)
	return ""
}

// sendStranger brings in a character to invite this one. It stays until its table closes.
func (a *account) sendStranger(now time.Time, rules games.Rules) (invited bool) {
	w := a.world
	number := strconv.Itoa(w.strangers + 1)
	host := &character{world: w, id: "stranger-" + number, name: "Stranger " + number, scene: a.scene, needs: wellRested}
	if !slices.Contains(w.verbs, cradle.VerbPlay) || host.openTable(now, rules, a.character) != "" {
		return false
	}
	w.strangers++
	w.people = append(w.people, host)
	host.table.givesUpAt = now.Add(strangerPatience)
	if a.held { // though the runtime may not know it until the next tick
		host.table.state = tableWaiting
	}
	return true
}

func (w *world) runTables() {
	if len(w.page.tables) == 0 {
		return
	}
	w.page.tables = slices.DeleteFunc(w.page.tables, func(t *table) bool { return t.closed() && w.now.Sub(t.closedAt) >= tableLife })
	for _, t := range w.page.tables {
		switch {
		case t.state == tableWaiting && !t.givesUpAt.IsZero() && !w.now.Before(t.givesUpAt):
			t.seats[0].leaveTable("the host gave up waiting")
		case t.state == tableSeating && t.seats[0].seated() && t.seats[1].seated():
			t.state = tablePlaying
		case t.state == tablePlaying && !t.toMove().direct:
			t.play(oneOf(w.dice, t.game.Legal()))
		}
	}
}

// seated counts the last step to the seat, which is taken later in this tick.
func (c *character) seated() bool { return !c.direct || c.task.ticks <= 1 }

func (t *table) play(move games.Move) (legal bool) {
	if t.game.Play(move) != nil {
		return false
	}
	t.moves = append(t.moves, move)
	if outcome, over := t.game.Outcome(); over {
		t.close(tableFinished, outcome)
	}
	return true
}

// leaveTable cancels the character's game or invitation, if it has one.
func (c *character) leaveTable(why string) {
	if c.table != nil {
		c.table.close(tableCancelled, games.Outcome{Winner: games.Draw, Reason: why})
	}
}

func (t *table) close(state tableState, outcome games.Outcome) {
	t.vacate()
	t.state, t.outcome, t.closedAt = state, outcome, t.seats[0].world.now
	for _, c := range t.seats {
		switch {
		case c.task == nil || !c.task.open:
		case state == tableFinished:
			c.player.finishTask("")
		default:
			c.player.abandonTask(reasonTableClosed)
		}
	}
}

// vacate frees the table and its players, and enters the game in their ledgers.
func (t *table) vacate() {
	if t.closed() {
		return
	}
	record := TableRecord{
		ID: t.id, Game: t.rules.Name, Players: [2]string{t.seats[0].id, t.seats[1].id},
		Moves: append([]games.Move{}, t.moves...), Winner: games.Draw,
	}
	if outcome, over := t.game.Outcome(); over {
		record.Finished, record.Winner = true, outcome.Winner
	}
	t.furniture.busy = false
	for _, c := range t.seats {
		c.table = nil
		switch {
		case c.player != nil:
			c.player.book.logTable(record)
		case c.resident == nil: // a stranger
			c.world.people = slices.DeleteFunc(c.world.people, func(other *character) bool { return other == c })
		}
	}
}

// runMove carries out a gameMove beside the play command that keeps the seat.
func (a *account) runMove(cmd *command) {
	if cmd.phase == cradle.Accepted {
		a.start(cmd)
		cmd.ticksLeft = a.delays[cmd.Verb]
	}
	if cmd.ticksLeft > 0 {
		cmd.ticksLeft--
		return
	}
	var given struct {
		games.Move
		Match any `json:"match"`
	}
	decoder := json.NewDecoder(bytes.NewReader(cmd.Args))
	decoder.DisallowUnknownFields()
	t, failure := a.table, cradle.CodeMoveRejected
	if decoder.Decode(&given) == nil && t != nil && given.Match == t.id &&
		t.state == tablePlaying && t.toMove() == a.character && t.play(given.Move) {
		failure = ""
	}
	a.finish(cmd, failure)
}
