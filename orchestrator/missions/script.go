package missions

import (
	"context"
	"encoding/json"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// The reasons for ending that are a mission's own, or its removal's.
const (
	ReasonReported        = "REPORTED"
	ReasonReportDelivered = "REPORT_DELIVERED"
	ReasonDeleted         = "DELETED"
	ReasonNotOnBoard      = "NOT_ON_BOARD"
	ReasonAmbiguous       = "AMBIGUOUS_REQUEST"
	ReasonOutOfSight      = "OUT_OF_SIGHT"
	ReasonTaken           = "TAKEN_BY_ANOTHER"
	ReasonClosedAtCradle  = "CLOSED_AT_CRADLE"
	ReasonNotConfirmed    = "NOT_CONFIRMED"
	ReasonAttemptsUsedUp  = "ATTEMPTS_EXHAUSTED"
)

// The members, in order.
const (
	client = iota
	worker
)

// script is a mission's progress. It keeps no step of its own: each time, the board says what is next.
type script struct {
	fleet *orchestrator.Fleet

	// Parties are the client and the worker. The record's members are only the client during a removal.
	Parties    []activity.Member `json:"parties"`
	Kind       string            `json:"kind"`
	Title      string            `json:"title"`
	Body       string            `json:"body"`
	Scene      string            `json:"scene,omitempty"`
	Target     string            `json:"target,omitempty"`
	Quantity   int               `json:"quantity,omitempty"`
	Attempts   int               `json:"attempts,omitempty"`
	AnswerTime time.Duration     `json:"answer_time"`
	Seed       uint64            `json:"seed"`

	Post posting `json:"post,omitzero"`
	// Board is nil until the request has been found on it.
	Board *resource.Posting `json:"board,omitempty"`
	// Absence counts the uploads in a row that should have shown the request and did not.
	Absence lull   `json:"absence,omitzero"`
	Errand  errand `json:"errand,omitzero"`
	Reply   reply  `json:"reply,omitzero"`
	Work    work   `json:"work,omitzero"`

	// Remove is set from a request to delete until the removal begins, and Removed once it has succeeded.
	Remove  bool `json:"remove,omitempty"`
	Removed bool `json:"removed,omitempty"`
}

func (m *script) Needs() activity.Needs {
	needs := activity.Needs{Anywhere: true, WorldOnly: true, Verbs: []string{cradle.VerbRequestMission, cradle.VerbAcceptMission, cradle.VerbReportMission}}
	switch {
	case m.Errand.Removal:
		needs.Verbs, needs.ByMember = []string{cradle.VerbDeleteMission}, []int{2 * deskTries}
	case m.Kind == cradle.MissionMessage:
		needs.Verbs = append(needs.Verbs, cradle.VerbReplyMission, cradle.VerbConfirmMission)
		needs.ByMember = []int{2*deskTries + confirmTries + confirmsBeforeResending, 4 * deskTries}
	default:
		needs.Verbs = append(needs.Verbs, m.workVerb())
		needs.ByMember = []int{2 * deskTries, 2*deskTries + m.Attempts}
	}
	return needs
}

// Invite asks only the worker's policy, since an operator has chosen both agents.
func (m *script) Invite(s *activity.Stage) bool {
	if s.Final == nil && !s.Actors[worker].MayBeInvitedBy(s.Actors[client].Agent) {
		s.Cancel(activity.ReasonDeclined, "%s declined: its policy does not allow invitations from %s", s.Actors[worker].Name, s.Actors[client].Name)
		return false
	}
	return true
}

func (m *script) Perform(ctx context.Context, s *activity.Stage) {
	switch {
	case s.Final != nil:
		m.remove(s)
	case s.Ending != nil:
		m.withdraw(ctx, s)
	case m.Board == nil:
		m.post(s)
	default:
		m.advance(ctx, s)
	}
}

// advance does what the request's state calls for.
func (m *script) advance(ctx context.Context, s *activity.Stage) {
	seen, theirs := m.read(s), m.find(s, worker)
	switch state := m.Board.State; {
	case state == cradle.MissionReported:
		m.finish(s)
	case state == cradle.MissionFailed:
		s.Owing = false
		s.Fail(ReasonClosedAtCradle, "the board shows the request as failed, although the gateway did not withdraw it")
	case state == cradle.MissionSubmitted && seen: // the worker may see it only once it is posted
		m.awaitReception(s, "waiting for the receptionist to post the request")
	case theirs == nil:
		m.miss(s, seen)
	case state == cradle.MissionPosted:
		m.visit(s, worker, cradle.VerbAcceptMission, theirs.CanAccept)
	case state != cradle.MissionAccepted && state != cradle.MissionReady:
		m.awaitReception(s, "waiting for the receptionist, while the board shows the request as "+state)
	case theirs.State != state: // only the client's observation has caught up
	case !theirs.AssignedToMe:
		s.Fail(ReasonTaken, "someone other than %s accepted the request", s.Actors[worker].Name)
	case m.Kind == cradle.MissionMessage && !m.Reply.Delivered:
		m.answer(ctx, s)
	case theirs.CanReport, m.Errand.Verb == cradle.VerbReportMission,
		state == cradle.MissionReady && (m.Kind != cradle.MissionMessage || m.Errand.Verb == cradle.VerbConfirmMission && m.Errand.delivered()):
		m.visit(s, worker, cradle.VerbReportMission, theirs.CanReport)
	case m.Kind == cradle.MissionMessage:
		m.confirm(s)
	case m.Board.Progress >= m.Quantity:
		m.awaitReception(s, "waiting for the board to show the request as ready")
	default:
		m.toil(s)
	}
	if theirs != nil || s.Ending != nil {
		m.Absence = lull{}
	}
}

func (m *script) finish(s *activity.Stage) {
	s.Finish(ReasonReported, "%s reported the request, and the board shows it closed", m.Parties[worker].Name)
}

// miss deals with a request that the worker's observation does not list.
func (m *script) miss(s *activity.Stage, clientSees bool) {
	sight := s.Actors[worker].Sight
	switch {
	case sight == nil:
	// Cradle does not say which requests it lists, so one that is closed may at once make way for others.
	case m.Errand.Verb == cradle.VerbReportMission && !m.underway(s, worker) && m.Errand.delivered() && !clientSees:
		if m.Absence.outlasts(s, worker, longLull) {
			s.Finish(ReasonReportDelivered, "%s handed in the report, and the board has not listed the request since", m.Parties[worker].Name)
		}
	case !sight.ShowsWholeBoard():
		if s.Overdue() {
			// A report that was delivered may well have closed it, and must not be undone.
			s.Owing = m.Errand.Verb != cradle.VerbReportMission
			s.Fail(ReasonOutOfSight, "the request, last seen as %s, is not among those that Cradle shows, which are %d at most", m.Board.State, cradle.BoardSize)
		}
	case !m.Absence.outlasts(s, worker, longLull):
	case clientSees:
		s.Fail(activity.ReasonDifferentWorlds, "the board that %s sees does not have %s's request, so they are in different browsers", s.Actors[worker].Name, s.Actors[client].Name)
	default:
		s.Owing, m.Removed = false, true
		s.Fail(ReasonNotOnBoard, "the request has gone from the board, although the gateway did not delete it")
	}
}

// Hear takes the worker's reply, or a request to delete.
func (m *script) Hear(s *activity.Stage, message orchestrator.Message) bool {
	if message.Subject != subjectDelete {
		m.takeReply(s, message)
		return true
	}
	switch {
	case s.Final != nil && !s.State.Ended():
	case !s.State.Ended():
		if m.Remove = true; s.Ending == nil {
			s.Cancel(ReasonDeleted, "deleted on request")
		}
	case m.Board != nil && !m.Removed:
		m.Remove, m.Errand, m.Absence = false, errand{Removal: true}, lull{}
		s.Decide("Asked to delete the request.")
		s.Reopen(client)
	default:
		m.Remove = false
	}
	return true
}

// Close settles the worker's own command, and hands on to a removal that has been asked for.
func (m *script) Close(_ context.Context, s *activity.Stage) {
	m.dropReply(s)
	if s.Final != nil {
		s.Members = m.Parties
		s.Decide("The removal ended as %s (%s): %s.", s.State, *s.Reason, s.Detail)
	} else if m.Remove {
		message, err := json.Marshal(orchestrator.Message{At: s.Now, Subject: subjectDelete})
		s.Abandon(err)
		s.Also(store.Tell(s.PublicID, message))
	}
}
