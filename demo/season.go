package demo

import (
	"context"
	"time"

	"cradle-gateway/pairing"
	"cradle-gateway/resource"
)

// events are held in this order. A pace is in seconds a move, and is quicker for a longer game.
var events = []struct {
	name, game string
	pace       float64
}{
	{"Rooftop Cup", "gomoku", 1.5},
	{"Tower Masters", "chess", 1},
	{"호숫가 대회", "reversi", 1},
	{"Lantern Night", "poker", 5},
	{"Windy Hill Open", "go", 1},
	{"Lobby League", "connect4", 1.5},
}

var formats = []pairing.Format{pairing.RoundRobin, pairing.Knockout, pairing.Swiss}

// season holds every event in every format, changing both each time.
func (f *fleet) season() (rounds []func(context.Context) error) {
	for lap := range formats {
		for i, event := range events {
			rounds = append(rounds, f.hold(resource.NewTournament{
				Name: event.name, Format: string(formats[(lap+i)%len(formats)]), Players: entrants,
				Play: resource.Play{Game: event.game, Staging: resource.Staging{Venue: resource.VenueGateway, Pace: event.pace}},
			}))
		}
	}
	return rounds
}

func (f *fleet) hold(request resource.NewTournament) func(context.Context) error {
	return func(ctx context.Context) error {
		tournament, err := f.gateway.StartTournament(ctx, request, "")
		for err == nil && !tournament.State.Ended() {
			tournament, err = f.gateway.Tournament(ctx, tournament.PublicID, time.Minute)
		}
		return unlessRefused(err)
	}
}
