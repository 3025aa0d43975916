package matches

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// The subjects of messages to a match, and of the one that it sends its tournament.
const (
	subjectResign = "resign"
	SubjectEnded  = "ended"
)

// maxJoins lets each player join both our table and Cradle's, and retry.
const maxJoins = 8

// Accept accepts an invitation for a player. Its own play command, naming the match, does the same.
func (m Matches) Accept(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	match, err := m.Answer(ctx, id, activity.SubjectAccept, answer, nil)
	if err == nil && match.State == resource.Cancelled && *match.Reason == resource.ReasonExpired {
		err = activity.ErrEnded
	}
	return match, err
}

// Decline refuses an invitation, or backs out of a match that has not begun.
func (m Matches) Decline(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return m.Answer(ctx, id, activity.SubjectDecline, answer, func(record *activity.Record) error {
		if record.State == resource.Running {
			return resource.Invalid("agent", "is already playing this match, and can only resign")
		}
		return nil
	})
}

// Resign gives a match up. Before it has begun, that is to decline.
func (m Matches) Resign(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return m.Answer(ctx, id, subjectResign, answer, nil)
}

// Hear takes a player's answer. One that is refused changes nothing.
func (m *script) Hear(s *activity.Stage, message orchestrator.Message) bool {
	side, args := s.MemberOf(message.Agent), convert[entry](message.Command.Args)
	refusal, code := "", cradle.CodeNotAvailable
	if message.Command.Verb == cradle.VerbGameMove {
		code = cradle.CodeMoveRejected
	}
	switch {
	case side < 0:
		refusal = "the agent is not in this match"
	case s.State.Ended():
		refusal = "the match has ended: " + s.Detail
	case message.Command.Verb == cradle.VerbPlay:
		refusal = m.hearJoin(s, side, message, convert[string](args["game"]))
	case message.Command.Verb == cradle.VerbGameMove && m.Table.Sent != nil && m.Table.Sent.Side != side:
		return false // the opponent's move shows on the board, but Cradle has yet to confirm it
	case message.Command.Verb == cradle.VerbGameMove:
		delete(args, "match")
		refusal = m.hearMove(s, side, message, args)
	case message.Subject == activity.SubjectAccept:
		m.agree(s, side)
	case message.Subject == subjectTakeSeat:
		m.handOver(s, side)
	case message.Subject == subjectLeaveSeat:
		m.handBack(s, side)
	case message.Subject == subjectHandMove:
		m.hearHandMove(s, side, message)
	case s.State == resource.Arranging:
		m.decline(s, side, cmp.Or(message.Text, "no reason given"))
	case message.Subject == subjectResign && m.Table.Sent != nil:
		return false // that move may end the game
	case message.Subject == subjectResign && !m.decided(s):
		m.concede(s, side, ReasonResigned, strings.TrimSuffix("resigned: "+message.Text, ": "))
	}
	if refusal != "" {
		s.Reply(message, cradle.Failed, code, refusal)
	}
	return true
}

// decided reports whether the game is over, though the match has yet to say so.
func (m *script) decided(s *activity.Stage) bool {
	game, followed := m.replay(s.Venue)
	_, over := game.Outcome()
	return over && followed || slices.ContainsFunc(playOrders[:], func(play string) bool { return s.Outcome(play).Phase == cradle.Completed })
}

func (m *script) hearJoin(s *activity.Stage, side int, message orchestrator.Message, game string) (refusal string) {
	switch {
	case game != m.Game:
		return "the game of this match is " + m.Game
	case len(m.Joins) == maxJoins:
		return "the players have joined already"
	}
	m.agree(s, side)
	m.Joins = append(m.Joins, message)
	s.Reply(message, cradle.Started, "", "")
	return ""
}

func (m *script) hearMove(s *activity.Stage, side int, message orchestrator.Message, move entry) (refusal string) {
	switch {
	case s.State != resource.Running:
		return "the game has not begun"
	case m.ByHand[side]:
		return "an operator has taken this agent's seat"
	case s.Actors[side].Brain != resource.BrainExternal:
		return "the brain " + s.Actors[side].Brain + " plays for this agent"
	}
	return m.takeMove(s, side, message, move)
}

func (m *script) takeMove(s *activity.Stage, side int, message orchestrator.Message, move entry) (refusal string) {
	if s.Venue == resource.VenueWorld {
		return m.relay(s, side, message, move)
	}
	if refusal = m.judge(s, side, move); refusal == "" {
		s.Reply(message, cradle.Completed, "", "")
	}
	return refusal
}
