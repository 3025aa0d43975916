package sandbox

import (
	"time"

	"cradle-gateway/games"
)

// SetOnline stops or resumes the ticks of the ID's whole world, as a computer's sleep does. The page is not reloaded.
func (s *Sandbox) SetOnline(now time.Time, id string, online bool) {
	s.at(now, id, func(a *account) { a.world.online = online })
}

// Reload reloads the page of the ID's world: speech and tables vanish, the
// stream changes, and every character's unfinished commands meet Options.OnReload.
func (s *Sandbox) Reload(now time.Time, id string) {
	s.at(now, id, func(a *account) { a.world.reload(now) })
}

// RevokeKey makes every key of the ID invalid.
func (s *Sandbox) RevokeKey(id string) {
	s.with(id, func(a *account) {
		for key := range a.keys {
			a.keys[key] = false
		}
	})
}

// IssueKey returns a new valid key for the ID. Earlier keys stay as they are.
func (s *Sandbox) IssueKey(id string) (key string) {
	s.with(id, func(a *account) {
		s.grant(a, "")
		key = a.Key
	})
	return key
}

// Exhaust drains health and energy, so that survival goes first for three minutes from the next tick.
func (s *Sandbox) Exhaust(now time.Time, id string) {
	s.at(now, id, func(a *account) { a.health, a.energy = criticalHealth/2, 0 })
}

// Weaken makes the character too unwell to play until it has rested or slept, and cancels
// its table. Its health shows as 25, which is not so low that survival goes first.
func (s *Sandbox) Weaken(now time.Time, id string) {
	s.at(now, id, func(a *account) {
		a.weak, a.health = true, weakHealth
		a.leaveTable("a player is unwell")
	})
}

// Invite has a stranger come and invite the ID to a game. If the ID is under direct control, the table waits
// two minutes for it to join. The stranger plays at random. Nothing happens, and ok is false,
// unless the game is known, the character is free and well, and its scene has a free table.
func (s *Sandbox) Invite(now time.Time, id, game string) (ok bool) {
	s.at(now, id, func(a *account) {
		rules, err := games.Lookup(game)
		ok = err == nil && a.sendStranger(now, rules)
	})
	return ok
}

// OccupyTables makes every table in one scene of the ID's world busy for d; 0 frees them. A game in progress goes on.
func (s *Sandbox) OccupyTables(now time.Time, id, scene string, d time.Duration) {
	s.at(now, id, func(a *account) {
		for i := range a.world.things {
			if t := &a.world.things[i]; t.kind == kindTable && t.scene.ID == scene {
				t.takenUntil = now.Add(d)
			}
		}
	})
}

// Delay makes a verb take d, rounded up to whole ticks; 0 restores its own length.
// For play it is the time taken to sit down.
func (s *Sandbox) Delay(id, verb string, d time.Duration) {
	s.with(id, func(a *account) { a.delays[verb] = a.world.ticksIn(d) })
}

// SlowReception makes the receptionist of the ID's world take d, rounded up to whole ticks, over
// each paper, those already handed in included; 0 restores the usual two ticks.
func (s *Sandbox) SlowReception(id string, d time.Duration) {
	s.with(id, func(a *account) { a.world.desk.review = a.world.ticksIn(d) })
}

// Refuse answers 400 to any batch that brings this command, valid though it is.
func (s *Sandbox) Refuse(id, commandID string) {
	s.with(id, func(a *account) { a.doomed[commandID] = true })
}

// Throttle answers the ID's calls with 429 for d, although it broke no limit.
// Only a call before a Retry-After that the caller was told is an offence.
func (s *Sandbox) Throttle(now time.Time, id string, d time.Duration) {
	s.with(id, func(a *account) { a.throttledUntil = now.Add(d) })
}
