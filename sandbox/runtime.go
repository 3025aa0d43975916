package sandbox

import (
	"encoding/json"
	"slices"
	"time"

	"cradle-gateway/cradle"
)

// task is a command being carried out: a walk, then work, then its effect.
type task struct {
	label  string
	scene  *scene // where it is done; nil for on the spot
	ticks  int    // of work
	effect func() (failure string)
	open   bool // it lasts until its table closes

	cmd  *command
	walk int // ticks left
}

// syncControl is the runtime learning, at a tick, who decides for the character.
func (a *account) syncControl() {
	w := a.world
	a.checkLease(w.now)
	if reason := a.handBack; reason != "" {
		a.abandonTask(reason)
		a.leaveTable("a player left")
		a.cancelIf(w.now, reason, (*command).inRuntime)
		a.direct, a.handBack, a.nextWhim = false, "", w.whimTick()
	}
	if a.held && !a.direct {
		if a.table != nil && a.table.state != tableWaiting {
			a.leaveTable("a player left") // a game that automatic life was playing
		}
		a.direct = true
	}
}

// runQueue is one tick under direct control. Commands run one at a time, in
// order, and as many as take no time; a gameMove waits for none of them.
func (a *account) runQueue() {
	a.pickUp()
	if a.task != nil {
		a.work()
	}
	a.changeSessionIfDue()
	for _, cmd := range slices.Clone(a.unfinished) {
		switch {
		case cmd.hanging || cmd.phase.Ended():
		case cmd.Verb == cradle.VerbGameMove:
			a.runMove(cmd)
		case a.task == nil:
			a.begin(cmd)
		}
		a.changeSessionIfDue()
	}
}

func (a *account) pickUp() {
	for _, cmd := range slices.Clone(a.unfinished) {
		if cmd.phase != cradle.Queued || cmd.hanging {
			continue
		}
		if cmd.Interrupt {
			a.abandonTask(reasonInterrupted)
			a.cancelIf(a.world.now, reasonInterrupted, (*command).inRuntime) // later ones are still queued
		}
		a.setPhase(a.world.now, cmd, cradle.Accepted, "")
	}
}

func (a *account) start(cmd *command) {
	a.begun++
	a.setPhase(a.world.now, cmd, cradle.Started, "")
}

// finish ends a command that ran: completed, unless there is a failure to give.
func (a *account) finish(cmd *command, failure string) {
	phase := cradle.Completed
	if failure != "" {
		phase = cradle.Failed
	}
	a.setPhase(a.world.now, cmd, phase, failure)
}

func (a *account) begin(cmd *command) {
	a.start(cmd)
	t, failure := a.plan(cmd)
	t.cmd, a.task = cmd, &t
	if failure != "" {
		a.finishTask(failure)
		return
	}
	if t.scene != nil {
		t.walk = a.scene.ticksTo(t.scene)
	}
	if total := a.delays[cmd.Verb]; total > 0 {
		t.walk = min(t.walk, total)
		t.ticks = total - t.walk
	}
	a.finishIfDone()
}

func (a *account) plan(cmd *command) (task, string) {
	plan := planners[cmd.Verb]
	if plan == nil {
		return task{}, cradle.CodeNotAvailable
	}
	var given arguments
	if len(cmd.Args) > 0 && json.Unmarshal(cmd.Args, &given) != nil {
		return task{}, cradle.CodeActionFailed
	}
	return plan(a.character, given)
}

func (a *account) work() {
	switch t := a.task; {
	case t.walk > 0:
		if t.walk--; t.walk == 0 {
			a.leaveTable("the guest walked away")
			a.scene = t.scene
		}
	case t.ticks > 0:
		t.ticks--
	}
	a.finishIfDone()
}

func (a *account) finishIfDone() {
	t := a.task
	if t.open || t.walk > 0 || t.ticks > 0 {
		return
	}
	failure := ""
	if t.effect != nil {
		failure = t.effect()
	}
	a.finishTask(failure)
}

func (a *account) finishTask(failure string) {
	a.finish(a.task.cmd, failure)
	a.clearTask()
}

// abandonTask cancels the running command, if any, and the table that it sits at.
func (a *account) abandonTask(reason string) {
	t := a.task
	if t == nil {
		return
	}
	a.setPhase(a.world.now, t.cmd, cradle.Cancelled, reason)
	a.clearTask()
	if t.open {
		a.leaveTable("a player left")
	}
}

func (a *account) clearTask() {
	cmd := a.task.cmd
	a.ended = actionView{Phase: string(cmd.phase), Verb: cmd.Verb, Reason: cmd.reason}
	if cmd.Verb == cradle.VerbMove && cmd.phase == cradle.Completed {
		a.ended.Phase = "arrived"
	}
	a.task, a.endedTick = nil, a.world.tick
}

// changeSessionIfDue does, between two actions, what the runtime tool does every so many commands.
func (a *account) changeSessionIfDue() {
	if limit := a.world.opts.SessionCommands; limit > 0 && a.begun >= limit && a.task == nil {
		a.book.SessionChanges++
		a.newSession(a.world.now)
	}
}

func (a *account) newSession(now time.Time) {
	a.task, a.ended, a.begun = nil, actionView{}, 0
	a.loseQueue(now)
}
