package session

import (
	"slices"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// How long the oldest command may show no progress before it is taken to hang.
// They are generous because a character in need sees to its survival first.
const (
	idlePatience    = 3 * time.Minute // while the character is seen doing nothing
	unclearPatience = time.Hour       // while it is not seen to be at work
)

// Watchdog notices commands that a reload or a new control session has left
// hanging. They would hold their slots for a day, so the session releases.
type Watchdog struct {
	// Oldest is the ID and phase of the oldest sent command, which has stood so from Since.
	Oldest string     `cbor:"1,keyasint,omitzero"`
	Since  clock.Time `cbor:"2,keyasint,omitzero"`
	// IdleSince and WorkSeenAt are from the observations.
	IdleSince  clock.Time `cbor:"3,keyasint,omitzero"`
	WorkSeenAt clock.Time `cbor:"4,keyasint,omitzero"`
	// ReloadAt is when a new page was noticed. Stranded is set if Oldest certainly belonged to the old one.
	ReloadAt clock.Time `cbor:"5,keyasint,omitzero"`
	Stranded bool       `cbor:"6,keyasint,omitzero"`
}

// calm holds new commands for a few ticks after a reload, so that a release would not catch them too.
func (w Watchdog) calm(tick Tick) Backoff {
	if w.ReloadAt == 0 {
		return Backoff{}
	}
	return Backoff{For: resource.WaitConfirmation, Until: w.ReloadAt.Add(tick.atMost(5))}
}

func (m *Machine) watchForReload(now clock.Time, o *cradle.Observation, lastLook clock.Time) {
	if len(m.sent) == 0 {
		return
	}
	w := &m.Watch
	if before := m.currentStream(); before != "" && o.Speech.Stream != "" && o.Speech.Stream != before {
		w.ReloadAt, w.Stranded = now, m.Control.Fresh && w.Since != 0 && w.Since < lastLook
	}
	switch phase := o.Action.Phase; {
	case phase == "moving" || phase == "acting",
		slices.ContainsFunc(o.Games, func(t cradle.Table) bool { return !t.Over && t.Seat(o.Agent.ID) >= 0 }):
		w.IdleSince, w.WorkSeenAt = 0, now
	case !slices.Contains([]string{"idle", "arrived", "completed", "failed", "cancelled"}, phase):
		w.IdleSince = 0
	case w.IdleSince == 0:
		w.IdleSince = now
	}
}

// checkForHang runs on fresh results.
func (m *Machine) checkForHang(now clock.Time) {
	if len(m.sent) == 0 || m.Offline.active() {
		return
	}
	if giveUpAt := m.Release.GiveUpAt; giveUpAt != 0 {
		if m.Control.LookedAt >= giveUpAt { // the runtime is there, so it has had the release
			for _, c := range slices.Clone(m.sent) {
				m.giveUp(now, c, lostAfterRelease)
			}
		}
		return
	}
	w, oldest := &m.Watch, m.sent[0]
	if standing := oldest.ID + " " + string(oldest.Phase); standing != w.Oldest {
		w.Oldest, w.Since, w.Stranded = standing, now, false
	}
	if oldest.SentAt > w.ReloadAt {
		w.ReloadAt = 0
	}
	var idleFor time.Duration
	if w.IdleSince != 0 {
		idleFor = m.Control.LookedAt.Sub(max(w.IdleSince, w.Since))
	}
	grace := m.Tick.atMost(3)
	dropped := w.ReloadAt != 0 && now.Sub(w.ReloadAt) >= grace && (w.Stranded || idleFor >= grace)
	// To wait, or to stay beside a thing, may well show as doing nothing.
	lingering := oldest.Phase == cradle.Started && (oldest.Verb == cradle.VerbWait || oldest.Verb == cradle.VerbGoto)
	if !oldest.inDoubt() && (dropped || idleFor >= idlePatience && !lingering || now.Sub(max(w.Since, w.WorkSeenAt)) >= unclearPatience) {
		m.Release.Owed, m.Release.Ordered = true, false
	}
}
