package pilot

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/resource"
)

// Table is one of an agent's games in one form, whoever runs it.
type Table struct {
	resource.Table
	// Seat is the agent's own place among the Players.
	Seat int
	// CradleID is set for a table that is no match of the gateway's, because the character's own play opened it.
	CradleID json.RawMessage
}

// WantsAnswer reports whether the table waits for this player's consent or move.
func (t Table) WantsAnswer() bool { return t.Invited || len(t.Legal) > 0 }

// AwaitTables gives an agent's games once done accepts them, or as they stand when the wait is over. It takes no control.
func (p *Pilots) AwaitTables(ctx context.Context, id string, wait time.Duration, done func([]Table) bool) ([]Table, error) {
	return orchestrator.Await(ctx, p.Fleet, orchestrator.AgentTopic(id), wait, func() ([]Table, bool, error) {
		tables, err := p.Tables(ctx, id)
		return tables, err == nil && done(tables), err
	})
}

// Tables gives an agent's invitations and games, and those that have just ended. It takes no control.
func (p *Pilots) Tables(ctx context.Context, id string) ([]Table, error) {
	// The seats are read first, so that the observation is at least as new as the turn that they announce.
	seats, err := p.Matches.Seats(ctx, id)
	if err != nil {
		return nil, err
	}
	agent, err := p.Fleet.Seen(ctx, id)
	if err != nil {
		return nil, err
	}
	var sight *cradle.Observation
	if agent.State.InView() {
		sight = cradle.ParseObservation(agent.Observation)
	}
	var tables []Table
	for _, seat := range seats {
		table := seat.Table(sight)
		tables = append(tables, Table{Table: table, Seat: slices.IndexFunc(table.Players, func(p resource.TablePlayer) bool { return p.ID == id })})
	}
	for i := 0; sight != nil && i < len(sight.Games); i++ {
		theirs := &sight.Games[i]
		if theirs.Seat(sight.Agent.ID) < 0 || slices.ContainsFunc(seats, func(s matches.Seat) bool { return s.HeldAt(theirs, agent.State.Sight.At) }) {
			continue
		}
		table := ownTable(theirs, sight.Agent.ID)
		if match, err := p.Matches.MatchAt(ctx, id, cradle.ID(table.ID)); err != nil {
			return nil, err
		} else if match == "" {
			tables = append(tables, table)
		}
	}
	return tables, nil
}

func ownTable(theirs *cradle.Table, character cradle.ID) Table {
	var id cradle.ID
	_ = json.Unmarshal(theirs.ID, &id) // an ID of another shape stays empty
	t := Table{Seat: theirs.Seat(character), CradleID: cradle.Encode(theirs.ID), Table: resource.Table{
		ID: string(id), Game: theirs.GameName(), Venue: resource.VenueWorld, Status: theirs.Status,
		Turn: theirs.Turn, Board: theirs.Board, Over: theirs.Over, Reason: theirs.Reason,
	}}
	for seat, player := range theirs.Players {
		t.Players = append(t.Players, resource.TablePlayer{ID: string(player), Name: theirs.Names[seat]})
	}
	if rules, err := games.Lookup(t.Game); err == nil {
		view, _ := rules.ReadView(nil, theirs.Hands, theirs.OwnHand)
		t.Hands, t.OwnHand = view.Hands, view.OwnHand
	}
	if theirs.TurnOf(character) {
		t.Legal = theirs.Legal
	}
	if winner, _ := theirs.Verdict(); t.Over && winner != "" {
		t.Winner = new(theirs.Seat(winner))
	}
	return t
}
