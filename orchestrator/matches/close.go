package matches

import (
	"context"
	"encoding/json"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/journal"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// tableLife is how long a table stays in view after its end, as in Cradle.
const tableLife = cradle.Lease

// Close ends all that hung on the match. The result, the ratings and the word to
// the tournament are stored in one script, so each counts exactly once.
func (m *script) Close(ctx context.Context, s *activity.Stage) {
	m.dropSent(s)
	for _, join := range m.Joins {
		if s.State == resource.Finished {
			s.Reply(join, cradle.Completed, "", "")
		} else {
			s.Reply(join, cradle.Cancelled, resource.ReasonActivityEnded, s.Detail)
		}
	}
	m.Joins, m.Asked, m.Table = nil, [2]bool{}, table{ID: m.Table.ID}
	for side, actor := range s.Actors {
		m.AtFault[side] = m.AtFault[side] || actor.Released && s.State == resource.Cancelled
		s.Also(store.ShowTable(actor.ID, s.PublicID, s.Now, s.Now.Add(tableLife)))
		m.announce(s, side, store.EventResult, resource.MatchNews{Outcome: m.outcomeFor(s, side), Reason: *s.Reason, Detail: s.Detail})
		if m.result(s.Record).Played {
			entry := journal.Entry{Kind: resource.JournalPlayed, Game: m.Game, Who: m.names(s.Record)[1-side], Outcome: m.outcomeFor(s, side)}
			s.Also(orchestrator.Chronicle(actor.ID, s.Entry(entry)))
		}
	}
	s.Also(store.CloseInvitation(m.invitation(s), s.PublicID, 0))
	if m.result(s.Record).Played && m.Outsider == nil && m.Handled == [2]bool{} {
		s.Abandon(m.rate(ctx, s))
	}
	if m.Fixture != nil {
		message, err := json.Marshal(orchestrator.Message{At: s.Now, Subject: SubjectEnded, Text: s.PublicID})
		s.Abandon(err)
		s.Also(store.Tell(m.Fixture.Tournament, message))
	}
}

func (m *script) outcomeFor(s *activity.Stage, side int) string {
	switch {
	case s.State != resource.Finished:
		return "unplayed"
	case m.Winner == nil:
		return "drawn"
	case *m.Winner == side:
		return "won"
	default:
		return "lost"
	}
}

// Result is how a match ended, as a tournament needs it. The sides are the host and the guest.
type Result struct {
	// Played is set if it was decided at the board. Winner is then a side, or nil for a draw.
	Played bool
	Winner *int
	// AtFault marks the sides for which it went unplayed.
	AtFault [2]bool
	// Failed is set if the venue let it down.
	Failed bool
	Venue  resource.Venue
}

func (m *script) result(record *activity.Record) Result {
	return Result{
		Played: record.State == resource.Finished && m.AtFault == [2]bool{}, Winner: m.Winner,
		AtFault: m.AtFault, Failed: record.State == resource.Failed, Venue: record.Venue,
	}
}

// Result reads how a match ended.
func (m Matches) Result(ctx context.Context, id string) (Result, error) {
	record, match, err := m.Read(ctx, id)
	return match.result(&record), err
}
