package matches_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
)

func TestAllSixGamesArePlayedAtTheGatewayWithoutCallingCradle(t *testing.T) {
	c := open(t, roomy)
	for _, game := range games.Names() {
		match := c.playedOut(c.start(resource.Play{Game: game, Staging: atGateway}), resource.VenueGateway)
		ratings := c.ratings(game)
		require.Len(t, ratings, 2)
		if match.Winner != nil {
			require.Equal(t, resource.Rating{
				Rank: 1, Agent: *match.Winner, PublicID: ratings[0].PublicID, Rating: 1662.31, Deviation: 290.32,
				Volatility: ratings[0].Volatility, Provisional: true, Played: 1, Wins: 1, PlayedAt: *match.EndedAt,
			}, ratings[0])
		}
	}
	require.Len(t, c.Ledger(c.accounts[0]).Calls, 1, "only the check of its key")
}

func TestASeedRepeatsAGameEvenAcrossARestart(t *testing.T) {
	c := open(t, gatewaytest.Options{Profiles: gatewaytest.Steady})
	c.SetBrain("steady", ari)
	play := resource.Play{Game: "gomoku", Seed: new(uint64(5)), Staging: atGateway}
	first := c.playedOut(c.start(play), resource.VenueGateway)
	play.Pace = 0.1
	second := c.start(play)
	c.untilMoves(second, 2)
	c.Restart()
	require.Equal(t, first.Moves, c.playedOut(second, resource.VenueGateway).Moves)
}

func (c *club) startByHand(play resource.Play) resource.Match {
	c.SetBrain(resource.BrainExternal, ari, bora)
	c.SetPolicy(bora, resource.Policy{Accept: resource.AcceptAuto})
	play.Staging = atGateway
	match := c.start(play)
	c.table(ari, match)
	return match
}

func TestAnIllegalMoveIsRejectedAndChangesNothing(t *testing.T) {
	c := open(t, roomy)
	c.AddWorld("bystander")
	match := c.startByHand(resource.Play{Game: "chess"})
	before := c.untilMoves(match, 0)
	step := func(from, to int) map[string]json.RawMessage {
		return map[string]json.RawMessage{"from": fmt.Append(nil, from), "to": fmt.Append(nil, to)}
	}
	for cause, rejected := range map[string]resource.Command{
		"not one of the legal": c.move(ari, match, step(52, 28)),
		"legal moves":          c.move(ari, match, field("column", "3")),
		"turn":                 c.move(bora, match, step(52, 36)),
		"not in this match":    c.move("bystander", match, step(52, 36)),
	} {
		require.Equal(t, cradle.CodeMoveRejected, *rejected.Reason)
		require.Contains(t, rejected.Detail, cause)
	}
	require.Equal(t, before, c.untilMoves(match, 0))

	for i, move := range [][2]int{{53, 45}, {12, 28}, {54, 38}, {3, 39}} { // the fool's mate
		require.Equal(t, cradle.Completed, c.move([]string{ari, bora}[i%2], match, step(move[0], move[1])).Phase)
	}
	require.Equal(t, bora, *c.playedOut(match, resource.VenueGateway).Winner)
	require.Contains(t, c.move(ari, match, step(52, 36)).Detail, "has ended")

	var pgn bytes.Buffer
	require.NoError(t, c.Client.MatchRecord(t.Context(), &pgn, match.PublicID, ""))
	require.Contains(t, pgn.String(), `[Black "보라"]`)
	require.Contains(t, pgn.String(), "1. f3 e5 2. g4 Qh4# 0-1")
	require.ErrorContains(t, c.Client.MatchRecord(t.Context(), &pgn, match.PublicID, "sgf"), "must be one of: pgn, json")
	require.Len(t, c.Ledger(c.accounts[0]).Calls, 1, "no answer went to Cradle")
}

func TestARepeatedMoveIsMadeOnce(t *testing.T) {
	c := open(t, roomy)
	match := c.startByHand(resource.Play{Game: "connect4"})
	command := fmt.Sprintf(`{"id":"first","verb":"gameMove","args":{"match":%q,"column":3}}`, match.PublicID)
	c.Ended(ari, c.Submit(ari, command)[0].ID)
	c.move(bora, match, field("column", "0"))
	require.Equal(t, cradle.Completed, c.Submit(ari, command)[0].Phase)
	require.Len(t, c.table(ari, match).Legal, 7)
	require.Len(t, c.untilMoves(match, 2).Moves, 2)
}

func TestResignation(t *testing.T) {
	c := open(t, roomy)
	match := c.startByHand(resource.Play{Game: "go"})
	_, err := c.Client.Decline(t.Context(), match.PublicID, resource.Answer{Agent: bora})
	require.ErrorContains(t, err, "can only resign")
	_, err = c.Client.Resign(t.Context(), match.PublicID, resource.Answer{Agent: bora})
	require.NoError(t, err)
	require.Equal(t, ari, *c.ended(match, resource.Finished, "RESIGNED").Winner)
	require.Equal(t, 1, c.ratings("go")[1].Losses)
	_, err = c.Client.Resign(t.Context(), match.PublicID, resource.Answer{Agent: ari})
	require.Equal(t, resource.AlreadyEnded, gatewaytest.CodeOf(err))
}

func TestAPlayerThatNeverMovesForfeitsOnTimeUnrated(t *testing.T) {
	c := open(t, roomy)
	require.Equal(t, bora, *c.ended(c.startByHand(resource.Play{Game: "reversi", MoveTime: 1}), resource.Finished, "OUT_OF_TIME").Winner)
	require.Empty(t, c.ratings("reversi"))
}

func TestTimeThatTheGatewayWasDownIsNotCharged(t *testing.T) {
	const moveTime = 5 * time.Second
	t.Parallel()
	for _, outage := range []string{"gateway", "redis"} {
		t.Run(outage, func(t *testing.T) {
			redis, options := redistest.StartTCP(t), roomy
			options.RedisURL = redis.URL()
			c := open(t, options)
			match := c.startByHand(resource.Play{Game: "connect4", MoveTime: moveTime.Seconds()})
			stop, start := c.Stop, c.Restart
			if outage == "redis" {
				stop, start = redis.Kill, redis.Restart
			}
			stop()
			time.Sleep(moveTime) // the clock would have run out by now
			back := time.Now()
			start()
			match = c.until(match, func(m resource.Match) bool { return m.State.Ended() })
			require.Equal(t, "OUT_OF_TIME", *match.Reason)
			require.False(t, match.EndedAt.Before(back.Add(moveTime-10*time.Millisecond)))
		})
	}
}

func TestAPokerHandReachesOnlyItsOwnerBeforeTheShowdown(t *testing.T) {
	c := open(t, roomy)
	c.SetBrain(resource.BrainExternal, ari, bora)
	match := c.start(resource.Play{Game: "poker", Seed: new(uint64(1)), Staging: atGateway})
	require.Empty(t, c.table(bora, match).OwnHand, "no cards before it accepts")
	_, err := c.Client.Accept(t.Context(), match.PublicID, resource.Answer{Agent: bora})
	require.NoError(t, err)
	hand := c.table(ari, match).OwnHand
	require.Len(t, hand, 5)
	c.move(ari, match, field("discard", "[]"))

	hidden := [][]int{{-1, -1, -1, -1, -1}, {-1, -1, -1, -1, -1}}
	theirs := c.table(bora, match)
	require.Equal(t, hidden, theirs.Hands)
	require.NotEqual(t, hand, theirs.OwnHand)
	list, err := c.Client.Matches(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Equal(t, hidden, list.Matches[0].Hands)
	var record bytes.Buffer
	require.NoError(t, c.Client.MatchRecord(t.Context(), &record, match.PublicID, ""))
	cards, _ := json.Marshal(hand)
	require.NotContains(t, record.String()+c.Log(), string(cards))
	require.NotContains(t, record.String(), "deal")

	c.move(bora, match, field("discard", "[0,4]"))
	require.Equal(t, hand, c.playedOut(match, resource.VenueGateway).Hands[0])
	again := c.startByHand(resource.Play{Game: "poker", Seed: new(uint64(1))})
	require.NotEqual(t, hand, c.table(ari, again).OwnHand, "a caller's seed says nothing of the deal")
}

func TestAnEnginePlaysItsOwnGameAndNoOther(t *testing.T) {
	stockfish := redistest.Program(t, "stockfish", "/usr/games/stockfish")
	options := roomy
	options.Profiles = map[string]brain.Profile{"fish": {Kind: brain.KindEngine, Protocol: "uci", Command: []string{stockfish}, Think: 10 * time.Millisecond}}
	c := open(t, options)
	c.SetBrain("fish", ari)
	require.Equal(t, ari, *c.playedOut(c.start(resource.Play{Game: "chess", Staging: atGateway}), resource.VenueGateway).Winner)
	_, err := c.Client.StartMatch(t.Context(), resource.NewMatch{Players: []string{ari, bora}, Play: resource.Play{Game: "go"}}, "")
	require.ErrorContains(t, err, "fish does not play go")
}
