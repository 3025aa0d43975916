package tournaments

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/pairing"
	"cradle-gateway/resource"
)

// What the forecast takes for granted.
const (
	// arrangingTicks is for looking, walking, inviting and sitting down.
	arrangingTicks = 10
	// externalThinking is a guess at how long the operator's own program takes over a move.
	externalThinking = 5 * time.Second
	// storing is what a game at the gateway costs beside the thinking.
	storing = 20 * time.Millisecond
)

// Forecast says what a tournament would take, and starts nothing. It never calls Cradle.
func (t Tournaments) Forecast(ctx context.Context, request resource.NewTournament) (resource.Forecast, error) {
	p, err := t.plan(ctx, request)
	if err != nil {
		return resource.Forecast{}, err
	}
	return t.forecast(p), nil
}

func (t Tournaments) forecast(p *plan) resource.Forecast {
	now, needs := t.desk.Fleet.Now(), matches.NeedsOf(p.rules)
	f := resource.Forecast{Rounds: p.outlook.Rounds, Games: p.outlook.Games, MostGames: p.outlook.MostGames, Fits: true}
	neighbours := map[cradle.ID]int{}
	for _, agent := range p.entrants {
		neighbours[agent.State.Sight.Stream]++
	}

	var short *resource.Spend
	var busiest, unseen int
	var thinking, computing, plyInWorld time.Duration
	for _, agent := range p.entrants {
		usual, most := p.worldGames(neighbours, agent.State.Sight.Stream)
		spend := resource.Spend{Agent: agent.Name, WorldGames: most, DayLeft: agent.Budget(now).DayLeft}
		if most > 0 {
			// A walk, a play and the moves for each game, and one allowance for setbacks.
			spend.Commands, spend.MostCommands = usual*(2+(p.rules.TypicalPlies+1)/2), most*needs.Cost()+needs.Reserve()
		}
		if spend.Fits = spend.MostCommands <= spend.DayLeft; !spend.Fits && short == nil {
			short = &spend
		}
		if agent.State.Sight.Stream == "" {
			unseen++
		}
		f.Spend, busiest = append(f.Spend, spend), max(busiest, usual)
		own := t.desk.Fleet.Brains.ThinkTime(agent.Brain) / time.Duration(len(p.entrants))
		if habits, _ := t.desk.Fleet.Brains.Habits(agent.Brain); agent.Brain == resource.BrainExternal {
			own = externalThinking / time.Duration(len(p.entrants))
		} else if !habits.Model {
			computing += own
		}
		thinking += own
		// A ply takes a tick, unless a player's minute runs out sooner.
		plyInWorld = max(plyInWorld, cmp.Or(agent.State.Tick.Period, cradle.Tick), time.Minute/time.Duration(2*agent.Orders.Limits.ActionsPerMinute))
	}

	plies, pace := float64(p.rules.TypicalPlies), activity.Seconds(p.Play.Pace)
	atGateway := plies*max(pace, thinking).Seconds() + storing.Seconds()
	inWorld := plies*max(pace, plyInWorld, thinking).Seconds() + arrangingTicks*plyInWorld.Seconds()
	waves := max(p.outlook.Depth, (p.outlook.Games+p.Parallel-1)/p.Parallel)
	worldWaves := busiest * waves / p.outlook.GamesEach
	f.Seconds = float64(worldWaves)*inWorld + float64(waves-worldWaves)*atGateway
	// Bots and engines take turns on the pool, however many games run at once.
	f.Seconds = max(f.Seconds, float64(p.outlook.Games)*plies*computing.Seconds()/float64(t.desk.Fleet.Brains.Places()))
	f.Seconds = math.Ceil(f.Seconds)
	f.FinishesAt = now.Add(activity.Seconds(f.Seconds)).UTC()

	switch venue := p.draft.Venue; {
	case short != nil && venue == resource.VenueWorld:
		f.Fits = false
		f.Detail = fmt.Sprintf("%s has %d commands left today, and its games may take %d; play fewer, or at the gateway venue, which takes none",
			short.Agent, short.DayLeft, short.MostCommands)
	case venue == resource.VenueWorld && len(neighbours)-min(unseen, 1) > 1:
		f.Detail = "the entrants were last seen on different pages; games between different browsers cannot be played in a world, and would be void"
	case short != nil:
		f.Detail = fmt.Sprintf("%s's day may run out; its later games would then be played at the gateway", short.Agent)
	case busiest > 0:
		f.Detail = "every entrant's day covers its worst case"
	case venue == resource.VenueAuto && unseen > 1:
		f.Detail = fmt.Sprintf("no entrants are known to share a browser, but %d have never been observed; any that do will play in Cradle, "+
			"more slowly, while their budgets last", unseen)
	default:
		f.Detail = "every game is at the gateway, and takes nothing from any budget"
	}
	return f
}

// worldGames is how many games an entrant would play in Cradle, usually and at most, going by the page that it was last seen on.
func (p *plan) worldGames(neighbours map[cradle.ID]int, stream cradle.ID) (usual, most int) {
	others := neighbours[stream] - 1
	switch {
	case p.draft.Venue == resource.VenueWorld:
		return p.outlook.GamesEach, p.outlook.MostGamesEach
	case p.draft.Venue == resource.VenueGateway || stream == "":
		return 0, 0
	case p.Config.Format == pairing.RoundRobin:
		return others * p.Config.Games, others * p.Config.Games
	default: // it meets each at most once, for as long as a tie can last
		return p.outlook.GamesEach * others / (len(p.entrants) - 1), p.outlook.MostGamesEach * min(others, p.outlook.Rounds) / p.outlook.Rounds
	}
}
