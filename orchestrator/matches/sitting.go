package matches

import (
	"context"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// Sitting is a match with who is at the table, all as of one moment.
type Sitting struct {
	resource.Match
	// Sitters are the players from the fleet, by name.
	Sitters map[string]Sitter
	// MoveTime is what a Timed player has for each move, and Since is when the current wait began.
	MoveTime time.Duration
	Since    time.Time
	// Hand is the table as a person in an agent's seat sees it. It is nil unless it was asked for and there is one.
	Hand *Hand
}

// Sitter is a player from the fleet.
type Sitter struct {
	// ID still finds the agent if it is renamed.
	ID     string
	Brain  string
	Rating float64
	// ByHand is set while a person has its seat, and Handled if one ever had.
	ByHand, Handled bool
}

// Timed reports whether its moves are made against the clock.
func (s Sitter) Timed() bool { return s.ByHand || s.Brain == resource.BrainExternal }

// Hand is a table as the person who plays for Agent sees it, that agent's own cards included.
type Hand struct {
	Agent string
	resource.Table
}

// Sitting reads a match for someone who watches it. Only one who may play is to be given its Hand.
func (m Matches) Sitting(ctx context.Context, id string, withHand bool) (Sitting, error) {
	record, match, err := m.Read(ctx, id)
	if err != nil {
		return Sitting{}, err
	}
	ids := make([]string, len(record.Members))
	for side, member := range record.Members {
		ids[side] = member.ID
	}
	agents, err := m.Fleet.Observed(ctx, ids...)
	if err != nil {
		return Sitting{}, err
	}
	ratings, err := m.Strengths(ctx, match.Game, ids)
	if err != nil {
		return Sitting{}, err
	}

	sitting := Sitting{Match: show(&record, match), Sitters: map[string]Sitter{}, MoveTime: match.MoveTime, Since: record.Since.UTC()}
	for side, member := range record.Members {
		sitting.Sitters[member.Name] = Sitter{
			ID: member.ID, Brain: agents[side].Brain, Rating: ratings[member.ID],
			ByHand: match.ByHand[side] && !record.State.Ended(), Handled: match.Handled[side],
		}
	}
	if side := match.awaitedHand(); withHand && side >= 0 && record.State == resource.Running {
		var sight *cradle.Observation
		if match.Table.ID != nil {
			sight = cradle.ParseObservation(agents[side].Observation)
		}
		sitting.Hand = &Hand{Agent: record.Members[side].Name, Table: match.tableFor(&record, side, sight)}
	}
	return sitting, nil
}
