package matches_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func connect4(staging resource.Staging) resource.Play {
	return resource.Play{Game: "connect4", Staging: staging}
}

func TestAllSixGamesArePlayedInAWorld(t *testing.T) {
	t.Parallel()
	for i, game := range games.Names() {
		t.Run(game, func(t *testing.T) {
			options := roomy
			options.Sandbox.Dialect = sandbox.Dialects[(i+1)%2] // chess gets the board that cannot be read
			c := open(t, options)
			match := c.playedOut(c.start(resource.Play{Game: game, Seed: new(uint64(1))}), resource.VenueWorld)
			require.Len(t, c.sent(cradle.VerbGameMove), len(match.Moves))
			require.Len(t, match.Ratings, 2)
			require.NoError(t, c.Client.MatchRecord(t.Context(), io.Discard, match.PublicID, ""))
			if game == "poker" {
				require.NotContains(t, match.Hands[0], games.FaceDown)
			}
		})
	}
}

func TestFaultsAndARestartInMidGameCostOnlyTime(t *testing.T) {
	eachDialect(t, func(t *testing.T, c *club) {
		c.Ended(ari, c.Submit(ari, `{"verb":"move","args":{"scene":"f2"}}`)[0].ID)
		match := c.start(connect4(resource.Staging{}))
		c.untilMoves(match, 1)
		c.Sandbox.SetFaults("", sandbox.Faults{LoseReply: 1, Ops: []cradle.Op{cradle.OpActions}, Count: 2})
		c.Sandbox.Throttle(time.Now(), c.accounts[0].ID, time.Second)
		c.untilMoves(match, 4)
		c.Restart()
		match = c.playedOut(match, resource.VenueWorld)
		require.Len(t, c.sent(cradle.VerbGameMove), len(match.Moves))
		require.Len(t, c.sent(cradle.VerbPlay), 2)
	})
}

func TestATableLostToAReloadIsPlayedAgain(t *testing.T) {
	t.Parallel()
	for i, effect := range sandbox.ReloadEffects {
		t.Run(effect.String(), func(t *testing.T) {
			options := roomy
			options.Sandbox.OnReload, options.Sandbox.Dialect = effect, sandbox.Dialects[i%2]
			c := open(t, options)
			match := c.start(connect4(resource.Staging{Venue: resource.VenueWorld, Pace: 0.5}))
			c.untilMoves(match, 2)
			c.Sandbox.Reload(time.Now(), c.accounts[0].ID)
			c.playedOut(match, resource.VenueWorld)
			require.Len(t, c.sent(cradle.VerbPlay), 4)
			require.Equal(t, 1, c.ratings("connect4")[0].Played)
		})
	}
}

func TestATableThatIsLostAgainAndAgainIsNoOnesLoss(t *testing.T) {
	c := open(t, roomy)
	c.SetBrain(resource.BrainExternal, ari)
	match := c.start(connect4(inWorld))
	for attempt := 1; attempt <= 3; attempt++ {
		c.until(match, func(m resource.Match) bool { return m.AnswerBy != nil && len(c.sent(cradle.VerbPlay)) == 2*attempt })
		c.Sandbox.Reload(time.Now(), c.accounts[0].ID)
	}
	require.Nil(t, c.ended(match, resource.Failed, "TABLE_LOST").Winner)
	require.Empty(t, c.ratings("connect4"))
}

func TestATakenTableOrATiredPlayerIsWorkedAround(t *testing.T) {
	eachDialect(t, func(t *testing.T, c *club) {
		for _, account := range c.accounts {
			c.Ended(account.Name, c.Submit(account.Name, `{"verb":"move","args":{"scene":"f1"}}`)[0].ID)
		}
		c.Sandbox.Weaken(time.Now(), c.accounts[1].ID)
		for _, scene := range []string{"f1", "dining"} {
			c.Sandbox.OccupyTables(time.Now(), c.accounts[0].ID, scene, time.Hour)
		}
		match := c.playedOut(c.start(resource.Play{Game: "poker", Staging: inWorld}), resource.VenueWorld)
		require.NotContains(t, []string{"f1", "dining"}, match.Scene)
		require.NotEmpty(t, c.sent("rest"))
	})
}

func TestWithEveryTableTakenTheMatchWaits(t *testing.T) {
	c := open(t, roomy)
	occupy := func(d time.Duration) {
		for _, scene := range cradle.TableScenes {
			c.Sandbox.OccupyTables(time.Now(), c.accounts[0].ID, scene, d)
		}
	}
	occupy(time.Hour)
	match := c.start(resource.Play{Game: "poker", Staging: inWorld})
	c.until(match, func(m resource.Match) bool { return len(c.sent(cradle.VerbPlay)) >= 5 && m.Detail[:8] == "starting" })
	occupy(0)
	c.playedOut(match, resource.VenueWorld)
}

func TestAMatchThatIsStoppedGetsBothUpFromTheTable(t *testing.T) {
	eachDialect(t, func(t *testing.T, c *club) {
		match := c.start(connect4(resource.Staging{Pace: 60}))
		c.untilMoves(match, 1)
		_, err := c.Client.CancelMatch(t.Context(), match.PublicID)
		require.NoError(t, err)
		require.Nil(t, c.ended(match, resource.Cancelled, "STOPPED").Winner)
		for _, agent := range []string{ari, bora} {
			require.Equal(t, cradle.Completed, c.Ended(agent, c.Submit(agent, `{"verb":"say","args":{"text":"free"}}`)[0].ID).Phase)
		}
	})
}

func TestAWorldWithoutTablesPlaysAtTheGateway(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		c := &club{g, t, g.Enrol(g.Sandbox.AddWorld(time.Now(), sandbox.NewStyle, sandbox.Character{Name: ari}, sandbox.Character{Name: bora}))}
		c.playedOut(c.start(connect4(resource.Staging{})), resource.VenueGateway)
		c.ended(c.start(connect4(inWorld)), resource.Failed, "VERB_NOT_OFFERED")
	})
}

func TestTheWorstCaseIsCheckedAgainstTheDayFirst(t *testing.T) {
	c := open(t, gatewaytest.Options{LimitsFor: func(string, string) resource.Limits { return resource.Limits{CommandsPerDay: 90} }})
	_, err := c.Client.StartMatch(t.Context(), resource.NewMatch{Players: []string{ari, bora}, Play: resource.Play{Game: "chess", Staging: inWorld}}, "")
	require.Equal(t, resource.BudgetExhausted, gatewaytest.CodeOf(err))
	require.ErrorContains(t, err, "Ari has 90 commands left")
}

func TestAnExternalBrainPlaysInAWorld(t *testing.T) {
	eachDialect(t, func(t *testing.T, c *club) {
		c.SetBrain(resource.BrainExternal, bora)
		match := c.start(connect4(inWorld))
		require.True(t, c.table(bora, match).Invited)
		joined := c.answer(bora, cradle.VerbPlay, match, field("game", `"connect4"`))
		c.until(match, func(m resource.Match) bool { return m.Invited == nil })

		require.NotEmpty(t, c.table(bora, match).Legal)
		require.Equal(t, cradle.CodeMoveRejected, *c.move(bora, match, field("at", "3")).Reason)
		for table := c.table(bora, match); !table.Over; table = c.table(bora, match) {
			require.Equal(t, cradle.Completed, c.move(bora, match, table.Legal[0]).Phase)
		}
		match = c.playedOut(match, resource.VenueWorld)
		require.Len(t, c.sent(cradle.VerbGameMove), len(match.Moves), "the illegal move never went to Cradle")
		require.Equal(t, cradle.Completed, c.Ended(bora, joined.ID).Phase)
	})
}

func TestAnAgentPlaysOneOfTheGamesOwnCharacters(t *testing.T) {
	t.Parallel()
	for game, dialect := range map[string]sandbox.Dialect{"gomoku": sandbox.Nested, "poker": sandbox.Plain, "connect4": sandbox.Plain} {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			options := roomy
			options.Sandbox.Dialect = dialect
			g := gatewaytest.Start(t, options)
			c := &club{g, t, g.AddWorld(ari)}
			match, err := g.Client.StartMatch(t.Context(), resource.NewMatch{Players: []string{ari}, Character: resource.AnyCharacter, Play: resource.Play{Game: game}}, "")
			require.NoError(t, err)
			match = c.playedOut(match, resource.VenueWorld)
			require.Equal(t, game == "poker", match.MovesMissing, "the opponent's moves are read from the board")
			require.Equal(t, []string{ari, match.Outsider}, match.Players)
			require.NotEqual(t, resource.AnyCharacter, match.Outsider)
			require.Empty(t, c.ratings(game))
		})
	}
}

// invitedByStranger keeps Ari active until a stranger's invitation shows up as a match.
func (c *club) invitedByStranger(game string) resource.Match {
	c.Ended(ari, c.Submit(ari, `{"verb":"move","args":{"scene":"hall"}}`)[0].ID)
	require.True(c.t, c.Sandbox.Invite(time.Now(), c.accounts[0].ID, game))
	c.Submit(ari, `{"verb":"say","args":{"text":"Anyone here?"}}`)
	list := gatewaytest.Until(c.t, func() (resource.MatchList, error) { return c.Client.Matches(c.t.Context(), resource.Page{}) },
		func(list resource.MatchList) bool { return len(list.Matches) > 0 })
	require.Equal(c.t, game, list.Matches[0].Game)
	require.Equal(c.t, []string{list.Matches[0].Outsider, ari}, list.Matches[0].Players)
	return list.Matches[0]
}

func TestAStrangersInvitationIsPlayedUnderThePolicy(t *testing.T) {
	eachDialect(t, func(t *testing.T, c *club) {
		c.playedOut(c.invitedByStranger("connect4"), resource.VenueWorld)
		list, err := c.Client.Matches(t.Context(), resource.Page{})
		require.NoError(t, err)
		require.Len(t, list.Matches, 1)
	})
}

func TestAStrangersInvitationIsDeclinedUnderThePolicy(t *testing.T) {
	eachDialect(t, func(t *testing.T, c *club) {
		c.SetPolicy(ari, resource.Policy{From: []string{resource.FromFleet}})
		require.Contains(t, c.ended(c.invitedByStranger("chess"), resource.Cancelled, "DECLINED").Detail, "policy")
		require.Empty(t, c.sent(cradle.VerbPlay))
	})
}

func TestAPlayerThatInterruptsItsGameHasResigned(t *testing.T) {
	c := open(t, roomy)
	c.SetBrain(resource.BrainExternal, ari)
	match := c.start(connect4(inWorld))
	c.table(ari, match)
	c.Submit(ari, `{"verb":"rest","interrupt":true}`)
	require.Equal(t, bora, *c.ended(match, resource.Finished, "RESIGNED").Winner)
}

// tableInCradle waits for the agent's observation to show a table that fits.
func (c *club) tableInCradle(agent string, fits func(cradle.Table) bool) cradle.Table {
	seen := gatewaytest.Until(c.t, func() (*cradle.Observation, error) {
		stored, err := c.Client.Observation(c.t.Context(), agent)
		return cradle.ParseObservation(stored.Observation), err
	}, func(o *cradle.Observation) bool { return o != nil && slices.ContainsFunc(o.Games, fits) })
	return seen.Games[slices.IndexFunc(seen.Games, fits)]
}

func TestAnAgentsOwnGameGoesOnWhileAMatchWaitsForIt(t *testing.T) {
	c := open(t, roomy)
	c.Ended(ari, c.Submit(ari, `{"verb":"move","args":{"scene":"f1"}}`)[0].ID)
	own := c.Submit(ari, `{"verb":"play","args":{"game":"poker"}}`)[0]
	table := c.tableInCradle(ari, func(t cradle.Table) bool { return len(t.Legal) > 0 })
	match := c.start(resource.Play{Game: "poker", Staging: inWorld})
	c.until(match, func(m resource.Match) bool { return strings.Contains(m.Detail, "earlier commands") })

	move := c.Submit(ari, fmt.Sprintf(`{"verb":"gameMove","args":{"match":%s,"discard":[]}}`, table.ID))[0]
	require.Equal(t, cradle.Completed, c.Ended(ari, move.ID).Phase)
	require.Equal(t, cradle.Completed, c.Ended(ari, own.ID).Phase)
	c.playedOut(match, resource.VenueWorld)
}

func TestJoiningAStrangersTableByCradlesIDAcceptsTheMatch(t *testing.T) {
	c := open(t, roomy)
	c.SetPolicy(ari, resource.Policy{Accept: resource.AcceptAsk})
	match := c.invitedByStranger("poker")
	table := c.tableInCradle(ari, func(t cradle.Table) bool { return t.Status == cradle.TableWaiting })
	joined := c.Submit(ari, fmt.Sprintf(`{"verb":"play","args":{"game":"poker","match":%s}}`, table.ID))[0]
	c.playedOut(match, resource.VenueWorld)
	require.Equal(t, cradle.Completed, c.Ended(ari, joined.ID).Phase)
	require.Len(t, c.sent(cradle.VerbPlay), 1)
}
