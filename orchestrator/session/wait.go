package session

import (
	"cmp"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// Wait says what a pending command waits for, and the earliest that it can go,
// given how many held commands go before it. The planner sends by this same
// answer, so what callers are told is what holds the command.
func (s *State) Wait(now clock.Time, orders Orders, c *Command, ahead int) (resource.Obstacle, clock.Time) {
	if c.RelayTo != "" {
		return s.relayWait(now, orders)
	}
	obstacle, until := resource.WaitTurn, now
	if c.SentAt == 0 {
		for _, budget := range [...]Backoff{
			{For: resource.WaitDayBudget, Until: s.Budget.DayAt(now, orders.Limits, s.InFlight+ahead+1)},
			{For: resource.WaitActionBudget, Until: s.actionAt(now, orders.Limits, ahead+1)},
			{For: resource.WaitRequestBudget, Until: s.Budget.RequestAt(now, orders.Limits)},
		} {
			if budget.Until > until {
				obstacle, until = budget.For, budget.Until
			}
		}
	}
	// Trouble says more than a budget does, unless it is the day's.
	name := func(trouble resource.Obstacle, at clock.Time) {
		if obstacle != resource.WaitDayBudget || at > until {
			obstacle = trouble
		}
		until = max(until, at)
	}
	if awaited, at := s.awaited(now, orders, c, ahead); awaited != "" && (awaited != resource.WaitSlot || obstacle == resource.WaitTurn) {
		name(awaited, max(at, now))
	}
	for _, b := range [...]Backoff{{For: resource.WaitRelease, Until: s.Release.QuietUntil}, s.Watch.calm(s.Tick), s.Full, s.Hold} {
		if b.Until > now {
			name(b.For, b.Until)
		}
	}
	switch {
	case c.SentAt != 0:
	case orders.Paused:
		return resource.WaitResume, clock.Never
	case orders.Activity != "" && c.lane() == ordinaryLane && (obstacle != resource.WaitDayBudget || until < orders.ReservedUntil):
		return resource.WaitActivity, max(until, orders.ReservedUntil)
	}
	return obstacle, until
}

// StandIn is a command that waits as the first of the held ones does, for a reader that has only the State.
func (s *State) StandIn() *Command {
	c := &Command{Interrupt: s.NextLane == urgentLane}
	if s.NextLane == activityLane {
		c.Activity = "its own"
	}
	return c
}

// actionAt counts the commands of an open call, which a reader of the stored state may meet.
func (s *State) actionAt(now clock.Time, limits cradle.Limits, nth int) clock.Time {
	if s.Intent != nil {
		return s.Budget.ActionAt(now, limits, nth+s.Intent.actions())
	}
	return s.Budget.ActionAt(now, limits, nth)
}

// awaited names what must change at Cradle before the command can go, with when Cradle is next asked, or "".
func (s *State) awaited(now clock.Time, orders Orders, c *Command, ahead int) (resource.Obstacle, clock.Time) {
	slots := orders.Limits.InFlight
	if c.lane() != urgentLane {
		slots = max(slots-1, 1) // the last is kept for an interrupt or a move
	}
	switch {
	case s.Offline.active():
		return resource.WaitRuntime, s.Offline.Until
	case s.Release.Owed || s.Release.GiveUpAt != 0:
		return resource.WaitRelease, s.Release.QuietUntil
	case s.Doubt.Step != noDoubt || c.SentAt != 0:
		return resource.WaitConfirmation, now
	case s.InFlight+ahead >= slots:
		return resource.WaitSlot, s.Tick.next(max(s.ResultsAt, now))
	default:
		return "", 0
	}
}

// Status is the agent's state as operators see it.
func (s *State) Status(now clock.Time, orders Orders) resource.AgentState {
	switch {
	case s.Hold.For == resource.WaitKey && orders.KeyCheckedAt <= s.KeyCheckedAt:
		return resource.KeyRejected
	case orders.Paused:
		return resource.Paused
	case s.Offline.active():
		return resource.Offline
	case s.InFlight > 0 || s.Control.held() && s.Control.TouchedAt.Add(cradle.Lease) > now:
		return resource.Active
	default:
		return resource.Parked
	}
}

// ControlUntil is when the lease runs out unless it is renewed, or 0.
func (s *State) ControlUntil(now clock.Time) clock.Time {
	if until := s.Control.RenewedAt.Add(cradle.Lease); until > now {
		return until
	}
	return 0
}

// Remaining is where the ID stands against its limits.
func (s *State) Remaining(now clock.Time, orders Orders) resource.Budget {
	requests, actions := s.Budget.Requests.Used(now), s.Budget.Actions.Used(now)
	if s.Intent != nil {
		requests, actions = requests+1, actions+s.Intent.actions()
	}
	return resource.Budget{
		InFlight:     s.InFlight,
		ActionsLeft:  max(orders.Limits.ActionsPerMinute-actions, 0),
		RequestsLeft: max(orders.Limits.RequestsPerMinute-requests, 0),
		DayLeft:      max(orders.Limits.CommandsPerDay-s.Budget.Day.Used(now)-s.InFlight, 0),
	}
}

// Lower applies an operator's limits, where they are set and lower.
func Lower(limits cradle.Limits, by resource.Limits) cradle.Limits {
	lower := func(limit, by int) int { return min(limit, cmp.Or(by, limit)) }
	limits.InFlight = lower(limits.InFlight, by.InFlight)
	limits.ActionsPerMinute = lower(limits.ActionsPerMinute, by.ActionsPerMinute)
	limits.RequestsPerMinute = lower(limits.RequestsPerMinute, by.RequestsPerMinute)
	limits.CommandsPerDay = lower(limits.CommandsPerDay, by.CommandsPerDay)
	return limits
}
