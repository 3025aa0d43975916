package matches

import (
	"cmp"
	"context"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// maxChallenges is how many of its own invitations an agent may have in view. As a table stays
// for two minutes after its end, that is as many as the character could make in Cradle.
const maxChallenges = 24

// Seat is an agent's place in one of its matches.
type Seat struct {
	record activity.Record
	match  *script
	side   int
}

// Seats lists an agent's invitations and games, and those that ended in the last two minutes.
func (m Matches) Seats(ctx context.Context, agent string) ([]Seat, error) {
	return m.seatsAt(ctx, agent, m.Fleet.Now())
}

func (m Matches) seatsAt(ctx context.Context, agent string, at clock.Time) ([]Seat, error) {
	ids, err := m.Fleet.Store.Tables(ctx, agent, at)
	seats := make([]Seat, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		seat := &seats[i]
		seat.record, seat.match, err = m.Read(ctx, ids[i])
		seat.side = seat.record.MemberOf(agent)
	}
	if err != nil {
		return nil, err
	}
	return seats, nil
}

// Table shows the match as this player may see it. sight is its observation, which may be nil.
func (s Seat) Table(sight *cradle.Observation) resource.Table {
	table := s.match.tableFor(&s.record, s.side, sight)
	if s.match.ByHand[s.side] { // the person in its seat is asked, and not its program
		table.Invited, table.Legal, table.AnswerBy = false, nil, nil
	}
	return table
}

// ProposedInCradle reports whether a stranger opened the table, so that the player has known it by Cradle's ID from the first.
func (s Seat) ProposedInCradle() bool { return s.match.strangerInvites() }

// HeldAt reports whether a table, in an observation that was first seen at the given time, is this match's.
func (s Seat) HeldAt(t *cradle.Table, seenAt clock.Time) bool {
	switch m := s.match; {
	case m.Table.ID == nil:
		return s.record.State == resource.Running && m.isJustOpened(t)
	case s.record.State.Ended(): // Cradle may use the ID again
		return m.isOurs(t) && (t.Over || seenAt <= clock.At(*s.record.EndedAt))
	default:
		return m.isOurs(t)
	}
}

// MatchAt implements orchestrator.GameHost.
func (m Matches) MatchAt(ctx context.Context, agent string, table cradle.ID) (string, error) {
	seats, err := m.seatsAt(ctx, agent, m.Fleet.Now().Add(2*tableLife)) // by then, only the unfinished
	for _, seat := range seats {
		if seat.match.tableID() == table {
			return seat.record.PublicID, nil
		}
	}
	return "", err
}

// Challenge is Start for an agent's own program, which may do only what its character could.
func (m Matches) Challenge(ctx context.Context, agent string, request resource.NewMatch, key string) (resource.Match, error) {
	if len(request.Players) > 0 {
		if id, _ := m.Fleet.IDOf(ctx, request.Players[host]); id != agent {
			return resource.Match{}, resource.Errorf(resource.Forbidden, "an agent's token invites only as that agent, which must be the first of the players")
		}
	}
	if request.Seed != nil || cmp.Or(request.MoveTime, request.InvitationTime, request.Pace) != 0 {
		return resource.Match{}, resource.Errorf(resource.Forbidden, "only an operator may set move_time, invitation_time, pace or seed")
	}
	if key != "" {
		key = agent + "\x00" + key // no header can hold this, so no other caller can use or guess it
	}
	return m.Once(ctx, key, request, func(once store.Idempotency) (string, error) {
		turn := &m.challenging[store.PartitionOf(agent)]
		turn.Lock()
		defer turn.Unlock()
		if err := m.checkChallenges(ctx, agent); err != nil {
			return "", err
		}
		return m.propose(ctx, request, once)
	})
}

func (m Matches) checkChallenges(ctx context.Context, agent string) error {
	seats, err := m.Seats(ctx, agent)
	hosted := 0
	for _, seat := range seats {
		if seat.side == host && seat.match.Fixture == nil && !seat.ProposedInCradle() {
			hosted++
		}
	}
	if hosted < maxChallenges {
		return err
	}
	refusal := resource.Errorf(resource.RateLimited, "the agent has made %d invitations that are open or ended in the last two minutes, which is the most", hosted)
	refusal.RetryAfter = 30 * time.Second
	return refusal
}
