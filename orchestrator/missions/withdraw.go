package missions

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/store"
)

// withdraw takes the request back before the mission ends. Whatever end it gives only adds how that went.
func (m *script) withdraw(ctx context.Context, s *activity.Stage) {
	conclude := func(format string, values ...any) { s.Fail("", format, values...) }
	m.recall(ctx, s)
	if m.Board == nil && m.search(s) {
		conclude("the request was never posted")
	}
	if s.State.Ended() {
		return
	}
	seen := m.Board != nil && m.read(s)
	switch owner := s.Actors[client]; {
	case seen && m.Board.State == cradle.MissionReported:
		m.finish(s)
	case seen && m.Board.State == cradle.MissionFailed:
		conclude("the request was withdrawn")
	case owner.Released:
		conclude("%s, since %s is released", m.notWithdrawn(), owner.Name)
	case owner.Unseeing(s.Now):
		conclude("%s, since %s is %s", m.notWithdrawn(), owner.Name, strings.ReplaceAll(string(owner.Status), "_", " "))
	case s.Overdue():
		conclude("%s in time", m.notWithdrawn())
	case m.Board == nil:
	case m.gone(s, seen):
		m.Removed = true
		conclude("the request is no longer on the board")
	case m.Board.State == cradle.MissionCancelling:
		m.awaitReception(s, "waiting for the receptionist to close the request")
	default:
		m.visit(s, client, cradle.VerbCancelMission, true)
	}
}

func (m *script) notWithdrawn() string {
	switch {
	case m.Board == nil:
		return "the request may have been handed in, and could not be withdrawn"
	case m.Board.State == cradle.MissionCancelling:
		return "the receptionist has the withdrawal, but the request was not seen to close"
	default:
		return fmt.Sprintf("the request, last seen as %s, could not be withdrawn", m.Board.State)
	}
}

// recall keeps the mission's last command from going to Cradle, if it has not gone yet.
func (m *script) recall(ctx context.Context, s *activity.Stage) {
	if last := s.Outcome(order); last.Phase == cradle.Pending && last.SentAt == nil && last.Verb != cradle.VerbCancelMission {
		if _, err := m.fleet.Store.CancelCommand(ctx, s.Members[s.Orders[order].Member].ID, last.ID); !errors.Is(err, store.ErrNotFound) {
			s.Abandon(err)
		}
	}
}

// gone reports whether the client has seen the whole board without the request, and not for a moment only.
func (m *script) gone(s *activity.Stage, seen bool) bool {
	if sight := s.Actors[client].Sight; seen || sight == nil || !sight.ShowsWholeBoard() {
		m.Absence = lull{}
		return false
	}
	return m.Absence.outlasts(s, client, shortLull)
}

// remove deletes the request of a mission that has ended, and first withdraws one that is still open.
func (m *script) remove(s *activity.Stage) {
	sight, e := s.Actors[client].Sight, &m.Errand
	seen, deleting := m.read(s), e.Verb == cradle.VerbDeleteMission
	if deleting {
		m.underway(s, client)
	}
	// On a board that is cut, its going counts only if it was in view until the client asked.
	left := !seen && sight != nil && deleting && e.delivered() && e.InView
	switch {
	case left, m.gone(s, seen):
		m.Removed = true
		s.Finish(ReasonDeleted, "the request is no longer on the board")
	case sight == nil, !seen && sight.ShowsWholeBoard():
	case !seen && deleting && e.delivered():
		s.Fail(ReasonOutOfSight, "the deletion was handed in, but Cradle shows too little of the board to tell whether it took effect")
	case seen && m.Board.State == cradle.MissionCancelling:
		m.awaitReception(s, "waiting for the receptionist to close the request")
	case seen && !cradle.MissionClosed(m.Board.State):
		m.visit(s, client, cradle.VerbCancelMission, true)
	default:
		m.visit(s, client, cradle.VerbDeleteMission, true)
		e.InView = e.InView || seen
	}
}
