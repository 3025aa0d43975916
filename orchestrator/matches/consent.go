package matches

import (
	"slices"
	"strings"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// crossingTime is how long after a bot has accepted that its own invitation still counts as made at once.
const crossingTime = 2 * time.Second

// invitation names the match's invitation. It is the zero value unless one agent invited another.
func (m *script) invitation(s *activity.Stage) store.Invitation {
	if m.Outsider != nil || m.Fixture != nil {
		return store.Invitation{}
	}
	return store.Invitation{Game: m.Game, Host: s.Members[host].ID, Guest: s.Members[guest].ID}
}

// Invite puts the invitation to each side's policy, and then waits for those that want to be asked.
func (m *script) Invite(s *activity.Stage) bool {
	var waiting []string
	for side, actor := range s.Actors {
		if m.Agreed[side] {
			continue
		}
		if objection := m.objection(s, side); objection != "" {
			m.decline(s, side, objection)
			return false
		}
		if m.Agreed[side] = actor.Policy().Accept == resource.AcceptAuto; !m.Agreed[side] {
			waiting = append(waiting, actor.Name)
		} else {
			s.Decide("%s accepted by its policy.", actor.Name)
			m.announce(s, side, store.EventInvitation, resource.MatchNews{})
		}
	}
	switch {
	case len(waiting) == 0:
		m.Asked = [2]bool{}
		s.Also(store.CloseInvitation(m.invitation(s), s.PublicID, crossingTime))
		return true
	case m.Asked == [2]bool{}:
		for side := range s.Actors {
			if !m.Agreed[side] {
				m.ask(s, side)
			}
		}
		s.Expect(m.InvitationTime, "waiting for %s to accept", strings.Join(waiting, " and "))
	case s.Overdue():
		m.AtFault = [2]bool{!m.Agreed[host], !m.Agreed[guest]}
		s.Cancel(resource.ReasonExpired, "%s did not accept in time", strings.Join(waiting, " and "))
	}
	return false
}

// objection gives the reason why a side declines without being asked, or "".
func (m *script) objection(s *activity.Stage, side int) string {
	actor := s.Actors[side]
	var other *orchestrator.Agent
	if m.Outsider == nil {
		other = s.Actors[1-side].Agent
	}
	switch {
	case !slices.Contains(actor.Policy().Games, m.Game):
		return "its policy does not allow " + m.Game
	case !actor.MayBeInvitedBy(other):
		return "its policy does not allow invitations from " + m.names(s.Record)[1-side]
	case actor.Brain != resource.BrainExternal && !m.fleet.Brains.Plays(actor.Brain, m.Game):
		return "its brain does not play " + m.Game
	case other == nil && actor.Budget.DayLeft-m.Needs().Cost() < actor.Orders.Limits.CommandsPerDay/2:
		return "strangers may not take the second half of its day's budget"
	default:
		return ""
	}
}

// ask marks a side's answer as awaited, and wakes whoever watches its tables.
func (m *script) ask(s *activity.Stage, side int) {
	m.Asked[side] = true
	s.Also(store.ShowTable(s.Members[side].ID, s.PublicID, s.Now, clock.Never))
	kind, within := store.EventTurn, m.MoveTime
	if s.State == resource.Arranging {
		kind, within = store.EventInvitation, m.InvitationTime
	}
	m.announce(s, side, kind, resource.MatchNews{AnswerBy: s.Now.Add(within).OrNil()})
}

// announce tells the listeners news of the match as it concerns one side.
func (m *script) announce(s *activity.Stage, side int, kind store.EventType, news resource.MatchNews) {
	news.PublicID, news.Game, news.Opponent = s.PublicID, m.Game, m.names(s.Record)[1-side]
	s.Also(orchestrator.Announce(kind, s.Members[side].ID, s.PublicID, news))
}

func (m *script) agree(s *activity.Stage, side int) {
	if !m.Agreed[side] {
		m.Agreed[side] = true
		s.Decide("%s accepted.", s.Members[side].Name)
	}
}

func (m *script) decline(s *activity.Stage, side int, why string) {
	m.AtFault[side] = true
	s.Cancel(activity.ReasonDeclined, "%s declined: %s", s.Members[side].Name, why)
}
