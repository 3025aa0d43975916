package sandbox_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

func TestBadRequestsAreRefusedWholeAndRecorded(t *testing.T) {
	body := func(text string) func(*client, *sandbox.Request) {
		return func(c *client, r *sandbox.Request) { r.Body = []byte(strings.ReplaceAll(text, "KEY", c.Key)) }
	}
	besideAGoodOne := func(command string) func(*client, *sandbox.Request) {
		return body(`{"op":"actions","commands":[{"id":"good","verb":"rest"},` + command + `]}`)
	}
	header := func(name, value string) func(*client, *sandbox.Request) {
		return func(_ *client, r *sandbox.Request) { r.Header.Set(name, value) }
	}
	for name, tc := range map[string]struct {
		spoil func(*client, *sandbox.Request)
		want  sandbox.OffenceKind
	}{
		"no commands": {body(`{"op":"actions","commands":[]}`), sandbox.OffenceBatchSize},
		"six commands": {
			func(c *client, r *sandbox.Request) { *r = c.request(object{"op": "actions", "commands": c.lines(6)}) },
			sandbox.OffenceBatchSize,
		},
		"six ids":         {body(`{"op":"results","ids":["a","b","c","d","e","f"]}`), sandbox.OffenceTooManyIDs},
		"no ids":          {body(`{"op":"results"}`), sandbox.OffenceMalformed},
		"not JSON":        {body(`op=observe`), sandbox.OffenceMalformed},
		"huge":            {body(`{"op":"observe"}` + strings.Repeat(" ", 1<<16)), sandbox.OffenceMalformed},
		"unknown op":      {body(`{"op":"look"}`), sandbox.OffenceMalformed},
		"op in capitals":  {body(`{"OP":"observe"}`), sandbox.OffenceMalformed},
		"agent_id":        {body(`{"op":"observe","agent_id":"x"}`), sandbox.OffenceMalformed},
		"no id":           {besideAGoodOne(`{"verb":"rest"}`), sandbox.OffenceMalformed},
		"id twice":        {besideAGoodOne(`{"id":"good","verb":"rest"}`), sandbox.OffenceMalformed},
		"long line":       {besideAGoodOne(`{"id":"a","verb":"say","args":{"text":"` + strings.Repeat("😀", 41) + `"}}`), sandbox.OffenceMalformed},
		"invented verb":   {besideAGoodOne(`{"id":"a","verb":"fly"}`), sandbox.OffenceVerbNotOffered},
		"key in speech":   {besideAGoodOne(`{"id":"a","verb":"say","args":{"text":"psst KEY"}}`), sandbox.OffenceKeyExposed},
		"key in a note":   {besideAGoodOne(`{"id":"a","verb":"rest","note":"KEY"}`), sandbox.OffenceKeyExposed},
		"key in the URL":  {func(c *client, r *sandbox.Request) { r.Path, r.Header = r.Path+"?key="+c.Key, nil }, sandbox.OffenceKeyExposed},
		"origin":          {header("Origin", "http://localhost"), sandbox.OffenceHeaders},
		"cookie":          {header("Cookie", "a=b"), sandbox.OffenceHeaders},
		"fetch site":      {header("Sec-Fetch-Site", "none"), sandbox.OffenceHeaders},
		"no agent header": {header(cradle.AgentHeader, ""), sandbox.OffenceHeaders},
		"a form":          {header("Content-Type", "text/plain"), sandbox.OffenceHeaders},
	} {
		t.Run(name, func(t *testing.T) {
			inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
				c := s.solo()
				request := c.request(object{"op": "observe"})
				tc.spoil(c, &request)
				r := c.exchange(request)
				require.Equal(t, 4, r.Status/100)
				require.NotEmpty(t, r.Code)
				c.requireOffences(tc.want)
				require.Empty(t, c.ledger().Commands)
				require.False(t, c.ledger().Controlled)
				require.NotContains(t, c.ledger().Offences[0].Detail, c.Key)
			})
		})
	}
}

func TestCorsFetchModeIsAllowed(t *testing.T) {
	c := newStage(t, sandbox.Options{}).solo()
	request := c.request(object{"op": "observe"})
	request.Header.Set("Sec-Fetch-Mode", "cors")
	require.Equal(t, http.StatusOK, c.exchange(request).Status)
}

func TestEveryCommandNeedsASlot(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		five := c.lines(5)
		require.Len(t, c.send(five...).Commands, 5)
		require.Len(t, c.send(five...).Commands, 5, "a retry needs none")
		require.Equal(t, cradle.CodeQueueFull, c.send(object{"id": "stop", "verb": "rest", "interrupt": true}).Code)
		require.Equal(t, cradle.CodeQueueFull, c.send(c.command("gameMove", object{"match": "m", "column": 0})).Code)
		s.pass(tick)
		c.start("rest", nil)
		c.requireOffences(sandbox.OffenceQueueFull, sandbox.OffenceQueueFull)
	})
}

func (c *client) spendTwelve() (last []object) {
	for range 3 {
		last = c.lines(4)
		require.Len(c.t, c.send(last...).Commands, 4)
		c.pass(tick)
	}
	return last
}

func TestActionsAMinute(t *testing.T) {
	inBothDialects(t, sandbox.Options{Skew: 3*time.Hour + 300*time.Millisecond}, func(t *testing.T, s *stage) {
		c := s.solo()
		require.Len(t, c.send(c.spendTwelve()...).Commands, 4, "a retry is free")
		c.requireOffences()

		r := c.send(c.lines(1)...)
		require.Equal(t, http.StatusTooManyRequests, r.Status)
		require.Equal(t, 45*time.Second, r.retryAfter(t))
		s.pass(44 * time.Second)
		require.Equal(t, http.StatusTooManyRequests, c.observe().Status)
		s.pass(time.Second)
		require.Len(t, c.send(c.lines(4)...).Commands, 4)
		c.requireOffences(sandbox.OffenceActionRate, sandbox.OffenceRetryAfter)
	})
}

func TestABurstAcrossAMinutesEdgeOffendsEvenWhereItIsLetThrough(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		s.pass(45 * time.Second)
		c.spendTwelve()
		require.Equal(t, byDialect(s, http.StatusTooManyRequests, http.StatusOK), c.send(c.lines(1)...).Status)
		c.requireOffences(sandbox.OffenceActionRate)
	})
}

func TestRequestsAMinute(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c, other := s.solo(), s.solo()
		for range 45 {
			require.Equal(t, http.StatusOK, c.me().Status)
			require.Equal(t, http.StatusOK, c.observe().Status)
			s.pass(100 * time.Millisecond)
		}
		r := c.me()
		require.Equal(t, http.StatusTooManyRequests, r.Status)
		require.Equal(t, http.StatusOK, other.me().Status)
		s.pass(r.retryAfter(t))
		require.Equal(t, http.StatusOK, c.me().Status)
		c.requireOffences(sandbox.OffenceRequestRate)
	})
}

func TestADayOfHistory(t *testing.T) {
	inBothDialects(t, sandbox.Options{SessionCommands: -1}, func(t *testing.T, s *stage) {
		c := s.solo()
		for range 250 {
			require.Len(t, c.send(c.lines(4)...).Commands, 4)
			s.pass(20 * time.Second)
		}
		c.requireOffences()
		s.now = epoch.Add(cradle.Memory - 1)
		require.Equal(t, cradle.CodeHistoryFull, c.send(c.lines(1)...).Code)
		require.Equal(t, cradle.Completed, c.phase("say-1"))

		s.pass(1)
		require.Zero(t, c.result("say-1"))
		require.Equal(t, "completed", c.await(c.submit(object{"id": "say-1", "verb": "say", "args": object{"text": "again"}})))
		require.Equal(t, 2, c.record("say-1").Starts)
		c.requireOffences(sandbox.OffenceHistoryFull)
	})
}

func TestAnIDKeepsItsContent(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		line := object{"id": "a", "verb": "say", "args": object{"text": "hi"}}
		c.await(c.submit(line))
		require.Equal(t, cradle.Completed, c.send(line).Commands[0].Phase)
		line["note"] = "changed"
		require.Equal(t, cradle.CodeIDConflict, c.send(line).Code)
		s.pass(tick)
		require.Equal(t, 1, c.record("a").Starts)
		c.requireOffences(sandbox.OffenceIDConflict)
	})
}

func TestAVerbThatIsNotOffered(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.open(sandbox.NewStyle, sandbox.Character{Name: "Ari"})[0]
		require.Equal(t, http.StatusBadRequest, c.send(c.command("fish", nil)).Status)
		c.requireOffences() // it has not seen the list yet
		verbs := string(c.look().Verbs)
		require.Contains(t, verbs, byDialect(s, `,"say",`, `{"verb":"say"}`))
		require.NotContains(t, verbs, "fish")
		require.Equal(t, http.StatusBadRequest, c.send(c.command("fish", nil)).Status)
		require.Equal(t, "completed", c.do("rest", nil))
		c.requireOffences(sandbox.OffenceVerbNotOffered)
	})

	c := newStage(t, sandbox.Options{}).solo()
	require.Nil(t, c.look().Verbs)
	require.Equal(t, cradle.CodeNotAvailable, c.do("acceptMission", object{"mission": 12}))
	c.requireOffences()
}

func TestThrottleBindsOnlyACallerWhoWasTold(t *testing.T) {
	inBothDialects(t, sandbox.Options{Skew: -90*time.Second - 700*time.Millisecond}, func(t *testing.T, s *stage) {
		c := s.solo()
		s.Throttle(s.now, c.ID, 9500*time.Millisecond)
		unheard := c.request(object{"op": "observe"})
		unheard.ReplyLost = true
		require.Equal(t, http.StatusTooManyRequests, c.exchange(unheard).Status)
		wait := c.observe().retryAfter(t)
		require.Equal(t, 10*time.Second, wait)
		c.requireOffences()

		s.pass(wait - 1500*time.Millisecond)
		require.Equal(t, http.StatusTooManyRequests, c.observe().Status)
		s.pass(1500 * time.Millisecond)
		require.Equal(t, http.StatusOK, c.observe().Status)
		c.requireOffences(sandbox.OffenceRetryAfter)
	})
}

func TestTheLedgerAgreesWithACountOfTheCalls(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		const limit = 4
		c := newStage(t, sandbox.Options{
			Dialect: rapid.SampledFrom(sandbox.Dialects).Draw(r, "dialect"),
			Skew:    time.Duration(rapid.IntRange(-90_000, 90_000).Draw(r, "skew")) * time.Millisecond,
			Limits:  sandbox.Limits{RequestsPerMinute: limit},
		}).solo()
		var calls, want, got []time.Time
		for _, gap := range rapid.SliceOfN(rapid.IntRange(0, 50), 1, 40).Draw(r, "gaps") {
			c.pass(time.Duration(gap) * 500 * time.Millisecond)
			over := len(calls) >= limit && c.now.Sub(calls[len(calls)-limit]) < time.Minute
			if calls = append(calls, c.now); over {
				want = append(want, c.now)
			}
			if reply := c.me(); reply.Status != http.StatusOK {
				require.True(r, over, "refused a caller who kept the limit and every Retry-After")
				c.pass(reply.retryAfter(t))
			}
		}
		for _, o := range c.ledger().Offences {
			require.Equal(r, sandbox.OffenceRequestRate, o.Kind)
			got = append(got, o.At)
		}
		require.Equal(r, want, got)
	})
}
