package matches

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/crc32"
	"reflect"
	"slices"

	"cradle-gateway/brain"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

const (
	moveOrder     = "move"
	maxRejections = 3
)

// turnAt returns the table in Cradle if a member's own observation says that it is to move, in a position that it has not answered.
func (m *script) turnAt(s *activity.Stage, side int) *cradle.Table {
	actor := s.Actors[side]
	t := find(actor, m.isOurs)
	if t == nil || m.Table.Sent != nil || !t.TurnOf(m.Table.Characters[side]) || actor.SeenAt <= m.Table.RejectedAt || positionOf(t) == m.Table.Answered[side] {
		return nil
	}
	m.follow(s, side, t)
	return t
}

func positionOf(t *cradle.Table) uint32 {
	return crc32.ChecksumIEEE(append(convert[json.RawMessage](t.Legal), t.Board...))
}

// move answers for whichever member is to move.
func (m *script) move(ctx context.Context, s *activity.Stage) {
	for side := range s.Actors {
		t := m.turnAt(s, side)
		if t == nil {
			continue
		}
		game, followed := m.replay(s.Venue)
		question := brain.Question{Moves: m.moves(), Followed: followed && m.Seats[game.Turn()] == side, Legal: convert[[]games.Move](t.Legal)}
		question.View, _ = m.rules().ReadView(t.Board, nil, t.OwnHand)
		if index, decided := m.decide(ctx, s, side, question); decided {
			m.send(s, side, t, t.Legal[index], orchestrator.Message{})
		}
		return
	}
}

// relay sends a player's own move on to Cradle, or says why not. One that the table does not list would only waste budget.
func (m *script) relay(s *activity.Stage, side int, message orchestrator.Message, given entry) (refusal string) {
	t := m.turnAt(s, side)
	if t == nil {
		return "it is not this player's turn"
	}
	move := convert[games.Move](given)
	at := slices.IndexFunc(t.Legal, func(legal entry) bool {
		return !move.Equal(games.Move{}) && move.Equal(convert[games.Move](legal)) || reflect.DeepEqual(convert[any](legal), convert[any](given))
	})
	if at < 0 {
		return "it is not one of the legal moves"
	}
	s.Reply(message, cradle.Queued, "", "")
	m.send(s, side, t, t.Legal[at], message)
	return ""
}

// send gives Cradle a move, which is always a copy of an entry of legal.
func (m *script) send(s *activity.Stage, side int, t *cradle.Table, choice entry, sentFor orchestrator.Message) {
	m.Table.Sent, m.Table.SentFor, m.Table.Answered[side], m.Asked = &ply{side, choice}, sentFor, positionOf(t), [2]bool{}
	args := map[string]any{}
	for field, value := range choice {
		args[field] = value
	}
	args["match"] = m.Table.ID
	s.Expect(activity.StepTime, "waiting for Cradle to take %s's move", s.Actors[side].Name)
	s.Give(moveOrder, side, cradle.VerbGameMove, args)
}

func (m *script) settleMove(s *activity.Stage) {
	sent, outcome := m.Table.Sent, s.Outcome(moveOrder)
	reason := *cmp.Or(outcome.Reason, new(""))
	s.Reply(m.Table.SentFor, outcome.Phase, reason, outcome.Detail)
	s.Forget(moveOrder)
	m.Table.Sent, m.Table.SentFor = nil, orchestrator.Message{}
	switch {
	case outcome.Phase == cradle.Completed:
		m.played(s, *sent)
	case reason == resource.ReasonOutcomeUnknown || m.Table.Rejections == maxRejections:
		m.replayLost(s, activity.ReasonOf(outcome))
	default: // the board is unchanged: read it again
		m.Table.Rejections++
		m.Table.Answered[sent.Side], m.Table.RejectedAt = 0, s.Now
	}
}

// dropSent stops following a move that Cradle may or may not still make.
func (m *script) dropSent(s *activity.Stage) {
	s.Reply(m.Table.SentFor, cradle.Failed, resource.ReasonOutcomeUnknown, "the table closed before Cradle confirmed the move")
	m.Table.Sent, m.Table.SentFor = nil, orchestrator.Message{}
}
