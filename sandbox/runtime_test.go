package sandbox_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

var anHour = object{"minutes": 60}

func TestCommandsRunOnTicksInOrder(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		before, wait, after := c.start("say", object{"text": "a"}), c.start("wait", nil), c.start("say", object{"text": "b"})
		phases := func() []cradle.Phase { return []cradle.Phase{c.phase(before), c.phase(wait), c.phase(after)} }
		require.Equal(t, []cradle.Phase{cradle.Queued, cradle.Queued, cradle.Queued}, phases())
		s.pass(2 * tick)
		require.Equal(t, []cradle.Phase{cradle.Completed, cradle.Started, cradle.Accepted}, phases())
		s.pass(tick)
		require.Equal(t, []cradle.Phase{cradle.Completed, cradle.Completed, cradle.Completed}, phases())
	})
}

func TestTheObservationIsTheLastUpload(t *testing.T) {
	inBothDialects(t, sandbox.Options{Skew: time.Hour}, func(t *testing.T, s *stage) {
		c := s.solo()
		require.Nil(t, c.observe().Observation)
		move := c.start("move", object{"scene": "dining"})
		s.pass(2 * tick)
		require.Equal(t, cradle.Completed, c.phase(move))

		r, uploaded := c.observe(), c.record(move).EndedAt.Add(time.Hour)
		require.Equal(t, byDialect[any](s, uploaded.Format("2006-01-02T15:04:05.999Z"), float64(uploaded.UnixMilli())), r.Runtime.AsOf)
		require.Equal(t, byDialect(s, "dining", "f1"), r.Observation.Agent.Scene)
		require.Equal(t, byDialect(s, "arrived", "moving"), r.Observation.Action.Phase)
		seen := c.look()
		require.Equal(t, "dining", seen.Agent.Scene)
		require.Equal(t, byDialect(s, c.ID, "c1"), seen.Agent.ID)
		require.Equal(t, c.CharacterID, seen.Agent.ID)
		require.NotEqual(t, seen.Agent.Scene, seen.View.Scene)
	})
}

func TestResultsDoNotKeepTheLease(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		s.Delay(c.ID, "rest", 5*time.Minute)
		kept := c.start("rest", nil)
		require.Equal(t, "completed", c.await(kept))
		require.Equal(t, 5*time.Minute, c.record(kept).EndedAt.Sub(c.record(kept).StartedAt))

		dropped := c.start("rest", nil)
		s.pass(cradle.Lease - 1)
		require.Equal(t, cradle.Started, c.phase(dropped))
		require.True(t, c.ledger().Controlled)
		s.pass(1)
		require.False(t, c.ledger().Controlled)
		require.Nil(t, c.observe().Observation, "control begins afresh")
		s.pass(tick)
		require.Equal(t, cradle.Cancelled, c.phase(dropped), "renewing late saves nothing")

		s.pass(time.Hour)
		require.Equal(t, 2, c.ledger().Lapses)
		require.Equal(t, 1, c.ledger().LapsesMidCommand)
	})
}

func TestReleaseHandsBackToAutomaticLife(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		running := c.start("wait", anHour)
		s.pass(tick)
		queued := c.start("rest", nil)
		require.True(t, c.release().Pending)
		require.Equal(t, cradle.Cancelled, c.phase(queued))
		require.Equal(t, cradle.Started, c.phase(running))
		s.pass(tick)
		require.Equal(t, cradle.Cancelled, c.phase(running))
		require.False(t, c.release().Pending)

		visited := map[string]bool{}
		for range 10 {
			s.pass(10 * time.Minute)
			visited[c.look().Agent.Scene] = true
			c.release()
		}
		require.Greater(t, len(visited), 2)
		require.Equal(t, 12, c.ledger().Releases)
		require.Zero(t, c.ledger().Lapses)
	})
}

func TestAnInterruptCancelsOnlyWhatCameBefore(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		running, waiting := c.start("wait", anHour), c.start("rest", nil)
		s.pass(tick)
		queued, stop, after := c.start("rest", nil), c.submit(object{"id": "stop", "verb": "pray", "interrupt": true}), c.start("rest", nil)
		require.Equal(t, "completed", c.await(after))
		require.Equal(t, cradle.Completed, c.phase(stop))
		for _, id := range []string{running, waiting, queued} {
			require.Equal(t, cradle.Cancelled, c.phase(id))
		}
	})
}

func TestAnOfflineRuntimeStopsItsWorldAlone(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c, neighbour := s.pair()
		stranger := s.solo()
		id := c.start("rest", nil)
		s.SetOnline(s.now, neighbour.ID, false)
		require.Equal(t, "completed", stranger.do("rest", nil))
		require.Equal(t, cradle.Queued, c.phase(id))
		r := c.observe()
		require.Equal(t, http.StatusOK, r.Status)
		require.False(t, r.Runtime.Online)
		require.Equal(t, byDialect(s, "", cradle.CodeRuntimeOffline), r.Code)
		require.Equal(t, cradle.CodeRuntimeOffline, c.send(c.lines(1)...).Code)

		s.SetOnline(s.now, c.ID, true)
		require.Equal(t, "completed", c.await(id))
		require.Len(t, c.ledger().Commands, 1)
		c.requireOffences()
	})
}

func TestReloadAndSessionChange(t *testing.T) {
	for effect, want := range map[sandbox.ReloadEffect]cradle.Phase{
		sandbox.ReloadCancels: cradle.Cancelled, sandbox.ReloadForgets: "", sandbox.ReloadHangs: cradle.Accepted,
	} {
		t.Run(effect.String(), func(t *testing.T) {
			inBothDialects(t, sandbox.Options{OnReload: effect}, func(t *testing.T, s *stage) {
				c := s.solo()
				stream := c.look().Speech.Stream
				for left := 299; left > 0; left -= 4 {
					c.send(c.lines(min(left, 4))...)
					s.pass(20 * time.Second)
				}
				c.hold(time.Minute)
				last, lost := c.start("wait", nil), c.start("rest", nil)
				require.Equal(t, "completed", c.await(last), "the session changes between actions")
				require.Equal(t, want, c.phase(lost))
				require.Equal(t, stream, c.look().Speech.Stream)
				require.Equal(t, 1, c.ledger().SessionChanges)

				c.hold(time.Minute)
				c.start("wait", anHour)
				lost = c.start("rest", nil)
				s.pass(tick)
				s.Reload(s.now, c.ID)
				seen := c.look()
				require.NotEqual(t, stream, seen.Speech.Stream)
				require.Equal(t, "idle", seen.Action.Phase)
				require.Equal(t, want, c.phase(lost))
				require.Equal(t, cradle.Completed, c.phase(last))
				c.requireOffences()
			})
		})
	}
}

func TestHangingCommandsHoldTheirSlotsUntilRelease(t *testing.T) {
	inBothDialects(t, sandbox.Options{OnReload: sandbox.ReloadHangs}, func(t *testing.T, s *stage) {
		c := s.solo()
		c.send(c.lines(4)...)
		s.Reload(s.now, c.ID)
		require.Equal(t, "completed", c.await(c.submit(object{"id": "stop", "verb": "rest", "interrupt": true})))
		require.Equal(t, cradle.CodeQueueFull, c.send(c.lines(2)...).Code)
		c.release()
		require.Equal(t, cradle.Cancelled, c.phase("say-1"))
		require.True(t, c.record("say-1").Hung)
		require.Len(t, c.send(c.lines(5)...).Commands, 5)
	})
}

func TestAReloadDoesNotUndoARelease(t *testing.T) {
	inBothDialects(t, sandbox.Options{OnReload: sandbox.ReloadHangs}, func(t *testing.T, s *stage) {
		c := s.solo()
		id := c.start("wait", anHour)
		s.pass(tick)
		require.True(t, c.release().Pending)
		s.Reload(s.now, c.ID)
		s.pass(tick)
		require.Equal(t, cradle.Cancelled, c.phase(id))
	})
}

func TestAForgottenCommandRunsAgainIfResent(t *testing.T) {
	inBothDialects(t, sandbox.Options{OnReload: sandbox.ReloadForgets}, func(t *testing.T, s *stage) {
		c := s.solo()
		rest := c.command("rest", nil)
		id := c.submit(rest)
		s.pass(tick)
		earlier := c.ledger()
		s.Reload(s.now, c.ID)
		require.Equal(t, "completed", c.await(c.submit(rest)))
		record := c.record(id)
		require.Equal(t, []any{2, 2, true}, []any{record.Stores, record.Starts, record.Forgotten})
		require.Len(t, c.ledger().Commands, 1)
		require.Equal(t, cradle.Started, earlier.Commands[0].Phase, "a ledger once read does not change")
	})
}

func TestSurvivalGoesFirst(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		s.Exhaust(s.now, c.ID)
		id := c.start("say", object{"text": "ouch"})
		c.hold(150 * time.Second)
		require.Equal(t, "survival", c.look().Action.Reason)
		require.Equal(t, cradle.Queued, c.phase(id))
		require.Equal(t, "completed", c.await(id))
		require.Greater(t, c.look().Agent.Health, 50)
	})
}

func TestNeedsLastHoursWhateverTheTick(t *testing.T) {
	inBothDialects(t, sandbox.Options{Tick: 500 * time.Millisecond}, func(t *testing.T, s *stage) {
		c := s.solo()
		c.hold(2 * time.Hour)
		require.Equal(t, 100, c.look().Agent.Health)
		c.hold(8 * time.Hour)
		require.Less(t, c.look().Agent.Health, 100)
	})
}

func TestKeysAndRefusalsBySwitch(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.open(sandbox.Original, sandbox.Character{Name: "Ari", Key: "my-own-key"})[0]
		require.Equal(t, "my-own-key", c.Key)
		s.RevokeKey(c.ID)
		issued := s.IssueKey(c.ID)
		require.Equal(t, http.StatusUnauthorized, c.me().Status)
		require.Equal(t, http.StatusUnauthorized, c.ledger().Calls[0].Status)
		c.Key = issued
		require.Contains(t, string(c.me().Body), c.ID)

		s.Refuse(c.ID, "say-2")
		batch := c.lines(2)
		require.Equal(t, http.StatusBadRequest, c.send(batch...).Status)
		require.Empty(t, c.ledger().Commands)
		require.Equal(t, []string{"say-1", "say-2"}, c.ledger().Calls[2].Commands)
		c.submit(batch[0])
		c.requireOffences()
	})
}
