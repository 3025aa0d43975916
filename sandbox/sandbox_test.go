package sandbox_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

func TestTheCapabilityDocumentGivesTheLimitsInForce(t *testing.T) {
	inBothDialects(t, sandbox.Options{Limits: sandbox.Limits{ActionsPerMinute: 6}}, func(t *testing.T, s *stage) {
		var document struct{ Limits json.RawMessage }
		require.NoError(t, json.Unmarshal(s.Exchange(s.now, sandbox.Request{Method: http.MethodGet, Path: cradle.PathAgent}).Body, &document))
		require.JSONEq(t, byDialect(s,
			`{"max_batch":5,"max_pending":5,"actions_per_minute":6,"requests_per_minute":90,"history_size":1000}`,
			`{"maxBatch":5,"maxPending":5,"actionsPerMinute":6,"requestsPerMinute":90,"historySize":1000}`,
		), string(document.Limits))
	})
}

func TestEachWorldTicksOnItsOwnPhaseWithinTheJitter(t *testing.T) {
	s := newStage(t, sandbox.Options{Jitter: time.Second})
	firstTicks, gaps := map[time.Duration]bool{}, map[time.Duration]bool{}
	for range 5 {
		c, opened := s.solo(), s.now
		var previous time.Time
		for i := range 10 {
			id := c.start("say", object{"text": "a"})
			for c.phase(id) != cradle.Completed {
				s.pass(time.Second)
			}
			at := c.record(id).StartedAt
			if i == 0 {
				firstTicks[at.Sub(opened)] = true
			} else {
				require.InDelta(t, tick, at.Sub(previous), float64(time.Second))
				gaps[at.Sub(previous)] = true
			}
			previous = at
		}
	}
	require.Len(t, firstTicks, 5)
	require.Greater(t, len(gaps), 1)
}

// riot has three neighbours do things at random, and returns all that they were told.
// Whatever they do, each command must end, and start no more often than it was stored.
func riot(t *testing.T, seed uint64, watched bool) (told []string) {
	dice := rand.New(rand.NewPCG(seed, 0))
	s := newStage(t, sandbox.Options{
		Seed: seed, Dialect: sandbox.Dialects[seed%2], OnReload: sandbox.ReloadEffects[seed%3], Jitter: time.Second, SessionCommands: 20,
	})
	three := s.open(sandbox.Original, slices.Repeat([]sandbox.Character{{Name: "Twin", Fighter: true}}, 3)...)
	for range 400 {
		c, other := three[dice.IntN(3)], three[dice.IntN(3)]
		match := []string{"table-1", "table-2", "table-3"}[dice.IntN(3)]
		commands := []object{
			c.command("play", object{"game": "connect4", "target": other.CharacterID}), c.command("play", object{"game": "connect4", "match": match}),
			c.command("gameMove", object{"match": match, "column": dice.IntN(7)}), c.command("talk", object{"target": other.CharacterID}),
			c.command("move", object{"scene": "f1"}), c.command([]string{"routine", "hunt", "rest", "wait"}[dice.IntN(4)], nil),
		}
		switch n := dice.IntN(100); {
		case n < 60:
			commands[n%6]["interrupt"] = dice.IntN(5) == 0
			told = append(told, string(c.send(commands[n%6]).Body))
		case n < 90:
			told = append(told, string(c.observe().Body))
		case n < 94:
			c.release()
		case n < 96:
			s.Reload(s.now, c.ID)
		case n < 97:
			s.Exhaust(s.now, c.ID)
		default:
			s.SetOnline(s.now, c.ID, n > 97)
		}
		for range 1 + dice.IntN(dice.IntN(20)+1) {
			if s.pass(time.Second); watched {
				other.ledger()
			}
		}
	}
	s.SetOnline(s.now, three[0].ID, true)
	s.pass(cradle.Lease + 2*tick)
	for _, c := range three {
		for _, r := range c.ledger().Commands {
			require.True(t, r.Phase.Ended(), "seed %d: %+v", seed, r)
			require.LessOrEqual(t, r.Starts, r.Stores, "seed %d: %+v", seed, r)
		}
	}
	return told
}

func TestASeedGivesTheSameRepliesHoweverOftenItIsWatched(t *testing.T) {
	for seed := range uint64(6) {
		require.Equal(t, riot(t, seed, false), riot(t, seed, true), "seed %d", seed)
	}
	require.NotEqual(t, newStage(t, sandbox.Options{Seed: 1}).solo().Key, newStage(t, sandbox.Options{Seed: 2}).solo().Key)
}

func BenchmarkExchange(b *testing.B) {
	for _, op := range []cradle.Op{cradle.OpObserve, cradle.OpResults, cradle.OpActions} {
		b.Run(string(op), func(b *testing.B) {
			c := newStage(b, sandbox.Options{Limits: sandbox.Limits{CommandsPerDay: 1 << 30, InFlight: 100, RequestsPerMinute: 1 << 30}}).solo()
			request := c.request(object{"op": op})
			step := tick // the worst case: no call finds its tick already run
			if op == cradle.OpResults {
				request = c.request(object{"op": op, "ids": []string{c.start("rest", nil)}})
				step = 0 // or the command would be forgotten
			}
			var response sandbox.Response
			for i := 0; b.Loop(); i++ {
				if op == cradle.OpActions {
					request.Body = fmt.Appendf(request.Body[:0], `{"op":"actions","commands":[{"id":"a%d","verb":"say","args":{"text":"hello"}}]}`, i)
				}
				c.pass(step)
				response = c.Exchange(c.now, request)
			}
			c.requireOffences()
			b.ReportMetric(float64(len(response.Body)), "reply-bytes")
		})
	}
}

func BenchmarkIdleDay(b *testing.B) {
	c := newStage(b, sandbox.Options{}).solo()
	for b.Loop() {
		c.pass(24 * time.Hour)
		c.ledger()
	}
}
