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
	labelPlaying = "playing"
	tableLife    = 2 * time.Minute // after it closes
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
	furniture *thing
	seats     [2]*character
	state     tableState
	outcome   games.Outcome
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
	furniture := w.findThing(func(t *thing) bool { return t.scene == c.scene && t.kind == kindTable && !t.busy })
	switch {
	case guest == nil:
		return cradle.CodeNoTarget
	case !guest.free() || !guest.fitToPlay():
		return cradle.CodeTargetBusy
	case furniture == nil:
		return cradle.CodeNotAvailable
	}
	w.page.lastTable++
	t := &table{
		id: "table-" + strconv.Itoa(w.page.lastTable), rules: rules, game: rules.New(games.Deal{}), furniture: furniture,
		seats: pick(w.opts.Dialect, [2]*character{c, guest}, [2]*character{guest, c}),
	}
	if !guest.direct {
		t.state = tableSeating
	}
	furniture.busy, c.table, guest.table = true, t, t
	w.page.tables = append(w.page.tables, t)
	return ""
}

func (w *world) runTables() {
	if len(w.page.tables) == 0 {
		return
	}
	w.page.tables = slices.DeleteFunc(w.page.tables, func(t *table) bool { return t.closed() && w.now.Sub(t.closedAt) >= tableLife })
	for _, t := range w.page.tables {
		switch {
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

func (t *table) vacate() {
	if !t.closed() {
		t.furniture.busy, t.seats[0].table, t.seats[1].table = false, nil, nil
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

type playerView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type tableView struct {
	ID      string        `json:"id"`
	Game    string        `json:"game"`
	Status  string        `json:"status"`
	Players [2]playerView `json:"players"`
	Turn    int           `json:"turn"`
	Board   []int         `json:"board"`
	Legal   []games.Move  `json:"legal,omitempty"`
	Over    bool          `json:"over"`
	Winner  *int          `json:"winner"`
	Reason  string        `json:"reason,omitempty"`
	Score   any           `json:"score,omitempty"`
}

// The manuals name only waiting and playing.
var (
	plainStatuses  = [...]string{"waiting", "waiting", "playing", "finished", "cancelled"}
	nestedStatuses = [...]string{"waiting", "gathering", "playing", "ended", "ended"}
)

// visibleTables lists the character's own tables and, in Nested, the games that it can watch.
func (c *character) visibleTables() (views []tableView) {
	d := c.world.opts.Dialect
	for _, t := range c.world.page.tables {
		if slices.Contains(t.seats[:], c) || d == Nested && !t.closed() && t.furniture.scene == c.scene {
			views = append(views, t.viewFor(c, d))
		}
	}
	return views
}

func (t *table) viewFor(c *character, d Dialect) tableView {
	view := tableView{
		ID: t.id, Game: t.rules.Name, Status: pick(d, plainStatuses, nestedStatuses)[t.state],
		Turn: t.game.Turn(), Board: t.game.View(games.Spectator).Board, Over: t.closed(), Reason: t.outcome.Reason,
	}
	for seat, player := range t.seats {
		view.Players[seat] = playerView{player.id, player.name}
	}
	if t.state == tablePlaying && t.toMove() == c {
		view.Legal = t.game.Legal()
	}
	if t.state == tableFinished {
		points := [2]float64{0.5, 0.5}
		if winner := t.outcome.Winner; winner != games.Draw {
			view.Winner, points[winner], points[1-winner] = &winner, 1, 0
		}
		view.Score = pick[any](d, points, object{"first": points[0], "second": points[1]})
	}
	return view
}
