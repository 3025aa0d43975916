// Package matches holds games between two agents.
package matches

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"

	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// Matches starts and shows matches.
type Matches struct {
	*activity.Desk[*script, resource.Match]
}

// New has the director run matches.
func New(director *activity.Director) Matches {
	return Matches{activity.Register(director, resource.Matches, func() *script { return new(script) }, show)}
}

// Start begins a match, in which the first player invites the second.
func (m Matches) Start(ctx context.Context, request resource.NewMatch, idempotencyKey string) (resource.Match, error) {
	if _, err := games.Lookup(request.Game); err != nil {
		return resource.Match{}, resource.Invalid("game", "%s", err)
	}
	return m.Create(ctx, activity.Request[*script]{
		Field: "players", Agents: request.Players, Staging: request.Staging, IdempotencyKey: idempotencyKey, Body: request,
		Write: func(agents []orchestrator.Agent) (*script, error) {
			for i, agent := range agents {
				if agent.Brain != resource.BrainBot {
					return nil, resource.Invalid(fmt.Sprintf("players[%d]", i), "is %s, whose brain is %s; a player needs the bot brain", agent.Name, agent.Brain)
				}
			}
			return &script{Game: request.Game, Seed: rand.Uint64()}, nil
		},
	})
}

func show(record *activity.Record, s *script) resource.Match {
	names, game := record.Names(), s.replay()
	match := resource.Match{
		Activity: record.Activity, Game: s.Game, Players: names,
		Seats: make([]string, len(s.Seats)), Moves: make([]resource.Move, len(s.Plies)), Board: game.View(games.Spectator).Board,
	}
	for seat, member := range s.Seats {
		match.Seats[seat] = names[member]
	}
	for i, ply := range s.Plies {
		match.Moves[i] = resource.Move{}
		maps.Copy(match.Moves[i], ply.Move)
		match.Moves[i]["player"], _ = json.Marshal(names[ply.Member]) // a string always marshals
	}
	if _, over := game.Outcome(); !over && len(s.Seats) > 0 && record.State == resource.Running {
		match.Turn = &match.Seats[game.Turn()]
	}
	if s.Winner != nil {
		match.Winner = &names[*s.Winner]
	}
	return match
}
