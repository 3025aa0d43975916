package session

import (
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// relayWait is Wait for a line that the gateway carries. Such lines cost Cradle nothing and
// take no control, but go no faster than a character could speak them.
func (s *State) relayWait(now clock.Time, orders Orders) (resource.Obstacle, clock.Time) {
	switch at := s.Relays.Turn(now, orders.Limits.ActionsPerMinute, 1, time.Minute); {
	case orders.Paused:
		return resource.WaitResume, clock.Never
	case at > now:
		return resource.WaitActionBudget, at
	default:
		return resource.WaitTurn, now
	}
}

// relay completes a held line if its turn has come, and otherwise returns when it will.
func (m *Machine) relay(now clock.Time, c *Command) (at clock.Time) {
	if _, at = m.relayWait(now, m.orders); at <= now {
		m.Relays.Add(now, now.Add(time.Minute), 1)
		c.Detail = "The gateway relayed the line; nothing was said in Cradle"
		m.end(now, c, cradle.Completed, "")
		m.changes.Relayed = append(m.changes.Relayed, c)
	}
	return at
}
