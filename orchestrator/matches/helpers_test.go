package matches_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

const ari, bora = "Ari", "보라"

var (
	roomy     = gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy, Tick: 200 * time.Millisecond}}
	inWorld   = resource.Staging{Venue: resource.VenueWorld}
	atGateway = resource.Staging{Venue: resource.VenueGateway}
)

// club is a gateway with Ari and 보라 in one browser. Ari's bot beats 보라's, which keeps the games short.
type club struct {
	*gatewaytest.Gateway
	t        *testing.T
	accounts []sandbox.Account
}

func join(t *testing.T, g *gatewaytest.Gateway) *club {
	c := &club{g, t, g.AddWorld(ari, bora)}
	c.SetBrain("bot-random", bora)
	return c
}

func open(t *testing.T, options gatewaytest.Options) *club {
	t.Parallel()
	return join(t, gatewaytest.Start(t, options))
}

func eachDialect(t *testing.T, test func(*testing.T, *club)) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) { test(t, join(t, g)) })
}

func (c *club) start(play resource.Play, players ...string) resource.Match {
	c.t.Helper()
	if players == nil {
		players = []string{ari, bora}
	}
	match, err := c.Client.StartMatch(c.t.Context(), resource.NewMatch{Players: players, Play: play}, "")
	require.NoError(c.t, err)
	return match
}

func (c *club) until(match resource.Match, done func(resource.Match) bool) resource.Match {
	c.t.Helper()
	return gatewaytest.Until(c.t, func() (resource.Match, error) { return c.Client.Match(c.t.Context(), match.PublicID, 0) }, done)
}

func (c *club) untilMoves(match resource.Match, n int) resource.Match {
	c.t.Helper()
	return c.until(match, func(match resource.Match) bool { return len(match.Moves) >= n })
}

// ended waits for the end, and checks its state and reason.
func (c *club) ended(match resource.Match, state resource.ActivityState, reasons ...string) resource.Match {
	c.t.Helper()
	match, err := c.Client.Match(c.t.Context(), match.PublicID, 2*gatewaytest.Patience)
	require.NoError(c.t, err)
	require.Equal(c.t, state, match.State, match.Detail)
	require.Contains(c.t, reasons, *match.Reason, match.Detail)
	return match
}

// playedOut waits for the end, and checks the result: against the sandbox's in a world, and against the rules at the gateway.
func (c *club) playedOut(match resource.Match, venue resource.Venue) resource.Match {
	c.t.Helper()
	match = c.ended(match, resource.Finished, "WON", "DRAWN")
	require.Equal(c.t, venue, match.Venue)
	moves := make([]games.Move, len(match.Moves))
	for i, entry := range match.Moves {
		data, _ := json.Marshal(entry)
		require.NoError(c.t, json.Unmarshal(data, &moves[i]))
		if !match.MovesMissing {
			require.JSONEq(c.t, fmt.Sprintf("%q", match.Seats[i%2]), string(entry["player"]))
		}
	}

	rules, _ := games.Lookup(match.Game)
	winner := games.Draw
	switch {
	case venue == resource.VenueWorld:
		tables := c.Ledger(c.accounts[0]).Tables
		truth := tables[len(tables)-1]
		require.True(c.t, truth.Finished)
		require.Equal(c.t, slices.Index(match.Seats, ari), slices.Index(truth.Players[:], c.accounts[0].CharacterID))
		if winner = truth.Winner; !match.MovesMissing {
			require.Equal(c.t, truth.Moves, moves)
		}
	case rules.Hidden:
		first, second := games.Hand(match.Hands[0]).Rank(), games.Hand(match.Hands[1]).Rank()
		if first != second {
			winner = slices.Index([]games.HandRank{first, second}, max(first, second))
		}
	default:
		game, err := rules.Replay(games.Deal{}, moves)
		require.NoError(c.t, err)
		outcome, over := game.Outcome()
		require.True(c.t, over)
		winner = outcome.Winner
	}
	if winner == games.Draw {
		require.Nil(c.t, match.Winner)
	} else {
		require.Equal(c.t, &match.Seats[winner], match.Winner)
	}
	return match
}

// sent lists the commands with a verb that reached the sandbox.
func (c *club) sent(verb string) (records []sandbox.Record) {
	for _, account := range c.accounts {
		records = append(records, c.Ledger(account).Commands...)
	}
	return slices.DeleteFunc(records, func(r sandbox.Record) bool { return r.Verb != verb })
}

// table waits until the match wants the agent's answer or has ended, as the agent's own program would.
func (c *club) table(agent string, match resource.Match) (table resource.Table) {
	c.t.Helper()
	gatewaytest.Until(c.t, func() (resource.TableList, error) { return c.Client.Tables(c.t.Context(), agent, time.Second) },
		func(list resource.TableList) bool {
			table = list.Tables[slices.IndexFunc(list.Tables, func(t resource.Table) bool { return t.ID == match.PublicID })]
			return table.Invited || table.Over || len(table.Legal) > 0
		})
	return table
}

// answer submits one of the agent's own commands that names the match.
func (c *club) answer(agent, verb string, match resource.Match, args map[string]json.RawMessage) resource.Command {
	c.t.Helper()
	args = maps.Clone(args)
	args["match"], _ = json.Marshal(match.PublicID)
	command, _ := json.Marshal(map[string]any{"verb": verb, "args": args})
	return c.Submit(agent, string(command))[0]
}

// move submits a move, and waits for its end.
func (c *club) move(agent string, match resource.Match, move map[string]json.RawMessage) resource.Command {
	c.t.Helper()
	return c.Ended(agent, c.answer(agent, "gameMove", match, move).ID)
}

func field(name, value string) map[string]json.RawMessage {
	return map[string]json.RawMessage{name: json.RawMessage(value)}
}

func (c *club) ratings(game string) []resource.Rating {
	board, err := c.Client.Leaderboard(c.t.Context(), game, resource.Page{})
	require.NoError(c.t, err)
	return board.Ratings
}
