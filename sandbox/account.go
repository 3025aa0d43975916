package sandbox

import (
	"bytes"
	"slices"
	"time"

	"cradle-gateway/cradle"
)

// Reasons for a cancellation. The manuals name none, so a client must not depend on these.
const (
	reasonReleased    = "RELEASED"
	reasonLapsed      = "CONTROL_EXPIRED"
	reasonInterrupted = "INTERRUPTED"
	reasonNewSession  = "SESSION_CHANGED"
	reasonTableClosed = "TABLE_CLOSED"
)

// command is a stored command and how far it has come.
type command struct {
	cradle.Command
	received  time.Time
	changed   time.Time
	phase     cradle.Phase
	reason    string
	hanging   bool // the runtime lost it, but the server was not told
	ticksLeft int  // of a delayed gameMove
}

// inRuntime reports whether the game, and not only the server, holds an unfinished command.
func (c *command) inRuntime() bool { return c.phase != cradle.Queued && !c.hanging }

func (c *command) sameContent(other cradle.Command) bool {
	return c.Verb == other.Verb && c.Interrupt == other.Interrupt && c.Note == other.Note && bytes.Equal(c.Args, other.Args)
}

// account is the server's side of one ID. Calls change it at once; its character changes only on ticks.
type account struct {
	Account
	*character
	keys map[string]bool // whether each is valid
	book book

	archive archive

	held     bool // the lease
	expires  time.Time
	handBack string  // why control ended, until the runtime learns of it
	upload   *upload // nil until the first tick under control
	sawVerbs bool

	known      map[string]*command
	history    []*command // oldest first
	unfinished []*command // oldest first

	lastCall                 time.Time
	requests, actions, daily window
	retryAt                  time.Time // the Retry-After that the caller was told

	throttledUntil time.Time
	delays         map[string]int // ticks, by verb
	doomed         map[string]bool
}

func newAccount(public Account) *account {
	return &account{
		Account: public,
		keys:    map[string]bool{},
		book:    newBook(),
		archive: archive{requests: map[string]saveRequest{}},
		known:   map[string]*command{},
		delays:  map[string]int{},
		doomed:  map[string]bool{},
	}
}

// catchUp applies everything that time alone has done by now.
func (a *account) catchUp(now time.Time) {
	a.world.catchUp(now)
	a.checkLease(now)
	for len(a.history) > 0 && a.history[0].phase.Ended() && now.Sub(a.history[0].received) >= cradle.Memory {
		a.forget(a.history[0])
		a.history = a.history[1:]
	}
}

func (a *account) renewLease(now time.Time) { a.held, a.expires = true, now.Add(cradle.Lease) }

func (a *account) checkLease(now time.Time) {
	if !a.held || now.Before(a.expires) {
		return
	}
	a.book.Lapses++
	if len(a.unfinished) > 0 {
		a.book.LapsesMidCommand++
	}
	a.endControl(a.expires, reasonLapsed)
}

// endControl cancels what only the server holds. The runtime cancels the rest at its next tick.
func (a *account) endControl(now time.Time, reason string) {
	a.held, a.upload = false, nil
	if a.direct {
		a.handBack = reason
	}
	a.cancelIf(now, reason, func(cmd *command) bool { return !cmd.inRuntime() })
}

func (a *account) store(now time.Time, c cradle.Command) {
	cmd := &command{Command: c, received: now}
	a.known[c.ID] = cmd
	a.history = append(a.history, cmd)
	a.unfinished = append(a.unfinished, cmd)
	a.book.record(cmd).Stores++
	a.setPhase(now, cmd, cradle.Queued, "")
}

func (a *account) setPhase(now time.Time, cmd *command, phase cradle.Phase, reason string) {
	cmd.phase, cmd.reason, cmd.changed = phase, reason, now
	r := a.book.record(cmd)
	r.Phase, r.Reason = phase, reason
	switch {
	case phase == cradle.Started:
		if r.Starts++; r.Starts == 1 {
			r.StartedAt = now
		}
	case phase.Ended():
		r.EndedAt = now
		a.unfinished = slices.DeleteFunc(a.unfinished, func(other *command) bool { return other == cmd })
	}
}

func (a *account) cancelIf(now time.Time, reason string, chosen func(*command) bool) {
	for _, cmd := range slices.Clone(a.unfinished) {
		if chosen(cmd) {
			a.setPhase(now, cmd, cradle.Cancelled, reason)
		}
	}
}

func (a *account) forget(cmd *command) {
	if a.known[cmd.ID] == cmd {
		delete(a.known, cmd.ID)
		a.book.record(cmd).Forgotten = true
	}
}

// loseQueue is what the server makes of a runtime that starts afresh.
func (a *account) loseQueue(now time.Time) {
	if a.handBack != "" {
		// Control has already ended, and nothing would be left to cancel these.
		a.cancelIf(now, a.handBack, (*command).inRuntime)
	}
	effect := a.world.opts.OnReload
	for _, cmd := range slices.Clone(a.unfinished) {
		if effect == ReloadHangs {
			cmd.hanging, a.book.record(cmd).Hung = true, true
			continue
		}
		a.setPhase(now, cmd, cradle.Cancelled, reasonNewSession)
		if effect == ReloadForgets {
			a.forget(cmd)
		}
	}
}
