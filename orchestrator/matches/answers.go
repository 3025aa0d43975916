package matches

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// The subjects of messages to a match, and of the one that it sends its tournament.
const (
	subjectResign    = "resign"
	subjectInterrupt = "interrupt"
	SubjectEnded     = "ended"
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

// WalkAway resigns for a player, given by its ID, that is about to be released. Before the game has begun, it does nothing.
func (m Matches) WalkAway(ctx context.Context, id, agent string) error {
	record, _, err := m.Read(ctx, id)
	if err == nil && record.State == resource.Running {
		_, err = m.Tell(ctx, id, orchestrator.Message{Agent: agent, Subject: subjectResign, Text: "it released its character"})
	}
	return err
}

// Interrupted implements orchestrator.GameHost. At a table in a world, Cradle itself takes the player away.
func (m Matches) Interrupted(ctx context.Context, agent string) error {
	seats, err := m.Seats(ctx, agent)
	for _, seat := range seats {
		joined := slices.ContainsFunc(seat.match.Joins, func(join orchestrator.Message) bool { return join.Agent == agent })
		if joined && err == nil && (seat.record.Venue == resource.VenueGateway || seat.record.State == resource.Arranging) {
			err = m.Fleet.Tell(ctx, seat.record.PublicID, orchestrator.Message{Agent: agent, Subject: subjectInterrupt})
		}
	}
	return err
}

// Hear takes a player's answer. One that is refused changes nothing.
func (m *script) Hear(s *activity.Stage, message orchestrator.Message) bool {
	side, args := s.MemberOf(message.Agent), convert[entry](message.Command.Args)
	if message.Subject == subjectInterrupt {
		m.dropJoins(s, message.Agent)
		message.Subject, message.Text = subjectResign, "it left the table with an interrupt"
	}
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

func (m *script) dropJoins(s *activity.Stage, agent string) {
	m.Joins = slices.DeleteFunc(m.Joins, func(join orchestrator.Message) bool {
		if join.Agent == agent {
			s.Reply(join, cradle.Cancelled, resource.ReasonInterrupted, "")
		}
		return join.Agent == agent
	})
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
	number := len(m.Plies) + 1
	if s.Venue == resource.VenueWorld {
		refusal = m.relay(s, side, message, move)
	} else if refusal = m.judge(s, side, move); refusal == "" {
		s.Reply(message, cradle.Completed, "", "")
	}
	if refusal == "" {
		s.Decide("Took move %d from %s, %s.", number, s.Members[side].Name, cradle.Encode(convert[games.Move](move)))
	}
	return refusal
}
