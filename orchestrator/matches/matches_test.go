package matches_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

var roomy = gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}}

func start(t *testing.T, g *gatewaytest.Gateway, staging resource.Staging) resource.Match {
	match, err := g.Client.StartMatch(t.Context(), resource.NewMatch{Players: []string{"Ari", "보라"}, Play: resource.Play{Game: "connect4", Staging: staging}}, "")
	require.NoError(t, err)
	return match
}

func untilMoves(t *testing.T, g *gatewaytest.Gateway, match resource.Match, n int) {
	gatewaytest.Until(t, func() (resource.Match, error) { return g.Client.Match(t.Context(), match.PublicID, 0) },
		func(match resource.Match) bool { return len(match.Moves) >= n })
}

// finished waits for the end, and checks that the moves, replayed, give the stated result.
func finished(t *testing.T, g *gatewaytest.Gateway, match resource.Match, venue resource.Venue) resource.Match {
	match, err := g.Client.Match(t.Context(), match.PublicID, gatewaytest.Patience)
	require.NoError(t, err)
	require.Equal(t, resource.Finished, match.State, match.Detail)
	require.Equal(t, venue, match.Venue)

	var game games.Connect4
	for _, entry := range match.Moves {
		var move struct {
			games.Move
			Player string
		}
		data, _ := json.Marshal(entry)
		require.NoError(t, json.Unmarshal(data, &move))
		require.Equal(t, match.Seats[game.Turn()], move.Player)
		require.NoError(t, game.Play(move.Move))
	}
	outcome, over := game.Outcome()
	require.True(t, over)
	if outcome.Winner == games.Draw {
		require.Nil(t, match.Winner)
	} else {
		require.Equal(t, match.Seats[outcome.Winner], *match.Winner)
	}
	return match
}

func commands(g *gatewaytest.Gateway, accounts []sandbox.Account, verb string) (records []sandbox.Record) {
	for _, account := range accounts {
		records = append(records, g.Ledger(account).Commands...)
	}
	return slices.DeleteFunc(records, func(r sandbox.Record) bool { return r.Verb != verb })
}

func TestTwoBotsPlayInAWorldThroughFaultsAndARestart(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := g.AddWorld("Ari", "보라")
		g.Ended("Ari", g.Submit("Ari", `{"verb":"move","args":{"scene":"f2"}}`)[0].ID)
		match := start(t, g, resource.Staging{})
		untilMoves(t, g, match, 2)
		g.Sandbox.SetFaults("", sandbox.Faults{LoseReply: 1, Ops: []cradle.Op{cradle.OpActions}, Count: 2})
		g.Sandbox.Throttle(time.Now(), accounts[0].ID, time.Second)
		untilMoves(t, g, match, 5)
		g.Restart()
		match = finished(t, g, match, resource.VenueWorld)

		moves := commands(g, accounts, cradle.VerbGameMove)
		require.Len(t, moves, len(match.Moves))
		require.Len(t, commands(g, accounts, cradle.VerbPlay), 2)
		for _, move := range moves {
			require.Equal(t, cradle.Completed, move.Phase)
		}
	})
}

func TestATableLostToAReloadIsPlayedAgain(t *testing.T) {
	for i, effect := range sandbox.ReloadEffects {
		t.Run(effect.String(), func(t *testing.T) {
			t.Parallel()
			options := roomy
			options.Sandbox.OnReload, options.Sandbox.Dialect = effect, sandbox.Dialects[i%2]
			g := gatewaytest.Start(t, options)
			accounts := g.AddWorld("Ari", "보라")
			match := start(t, g, resource.Staging{Venue: resource.VenueWorld})
			untilMoves(t, g, match, 2)
			g.Sandbox.Reload(time.Now(), accounts[0].ID)
			finished(t, g, match, resource.VenueWorld)
			require.Len(t, commands(g, accounts, cradle.VerbPlay), 4)
		})
	}
}

func TestAMatchThatIsStoppedGetsBothUpFromTheTable(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := g.AddWorld("Ari", "보라")
		match := start(t, g, resource.Staging{})
		untilMoves(t, g, match, 1)
		_, err := g.Client.CancelMatch(t.Context(), match.PublicID)
		require.NoError(t, err)
		for _, account := range accounts {
			require.Equal(t, cradle.Completed, g.Ended(account.Name, g.Submit(account.Name, `{"verb":"say","args":{"text":"free"}}`)[0].ID).Phase)
		}
		match, err = g.Client.Match(t.Context(), match.PublicID, 0)
		require.NoError(t, err)
		require.Equal(t, resource.Cancelled, match.State)
		require.Nil(t, match.Winner)
	})
}

func TestAMatchAtTheGatewayResumesAndNeverCallsCradle(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{})
	accounts := append(g.AddWorld("Ari"), g.AddWorld("보라")...)
	match := start(t, g, resource.Staging{Venue: resource.VenueGateway, Pace: 0.1})
	untilMoves(t, g, match, 2)
	g.Restart()
	finished(t, g, match, resource.VenueGateway)
	require.Len(t, g.Ledger(accounts[0]).Calls, 1, "only the check of its key")
}

func TestAWorldWithoutTablesPlaysAtTheGateway(t *testing.T) {
	gatewaytest.EachDialect(t, gatewaytest.Options{}, func(t *testing.T, g *gatewaytest.Gateway) {
		g.Enrol(g.Sandbox.AddWorld(time.Now(), sandbox.NewStyle, sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "보라"}))
		finished(t, g, start(t, g, resource.Staging{}), resource.VenueGateway)
		match, err := g.Client.Match(t.Context(), start(t, g, resource.Staging{Venue: resource.VenueWorld}).PublicID, gatewaytest.Patience)
		require.NoError(t, err)
		require.Equal(t, "VERB_NOT_OFFERED", *match.Reason)
	})
}
