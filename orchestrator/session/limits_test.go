package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestABacklogUsesTheActionAllowance(t *testing.T) {
	for _, tick := range []time.Duration{500 * time.Millisecond, time.Second, 5 * time.Second, 10 * time.Second} {
		for _, latency := range []time.Duration{5 * time.Millisecond, 400 * time.Millisecond} {
			t.Run(fmt.Sprint(tick, ",", latency), func(t *testing.T) {
				eachDialect(t, sandbox.Options{Tick: tick, Jitter: tick / 20, SessionCommands: -1}, func(t *testing.T, r *rig) {
					r.latency = latency
					r.submitMany(1000, say)
					backlogTime := bySize(5*time.Minute, time.Hour)
					r.runFor(backlogTime)
					sent, allowed := len(r.ledger().Commands), 12*int(backlogTime.Minutes())
					t.Logf("%d of %d", sent, allowed)
					require.GreaterOrEqual(t, sent*100, 97*allowed)
					require.Empty(t, r.ledger().Offences)
				})
			})
		}
	}
}

func TestAFloodAfterIdlenessStaysWithinAnyMinute(t *testing.T) {
	eachDialect(t, sandbox.Options{Tick: 500 * time.Millisecond}, func(t *testing.T, r *rig) {
		r.submit(say)
		r.at(time.Hour-2*time.Second, func() { r.submitMany(12, say) }) // just before the minute turns
		r.at(time.Hour+time.Second, func() { r.submitMany(30, say) })
		r.finish()
		arrived := r.ledger().Commands
		require.Len(t, arrived, 43)
		for i := range arrived[12:] {
			require.Greater(t, arrived[i+12].ReceivedAt.Sub(arrived[i].ReceivedAt), time.Minute)
		}
	})
}

func TestAWaitSpendsNothingAndEndsWhenItSaid(t *testing.T) {
	eachDialect(t, sandbox.Options{Tick: time.Second}, func(t *testing.T, r *rig) {
		ids := r.submitMany(13, say)
		r.runFor(25 * time.Second)
		obstacle, wait := r.wait(ids[12])
		require.Equal(t, resource.WaitActionBudget, obstacle)
		require.Equal(t, resource.Budget{RequestsLeft: 90 - len(r.ledger().Calls), DayLeft: 988}, r.stored().Remaining(r.now, r.orders))

		calls, promised := len(r.ledger().Calls), r.now.Add(wait)
		r.runFor(wait - time.Millisecond)
		require.LessOrEqual(t, len(r.ledger().Calls), calls+1, "only the lease is kept")
		r.finish()
		require.Equal(t, promised, r.command(ids[12]).SentAt)
	})
}

func TestTheDayHoldsTheQueueButNotTheCharacter(t *testing.T) {
	eachDialect(t, sandbox.Options{SessionCommands: -1}, func(t *testing.T, r *rig) {
		ids := r.submitMany(1003, say)
		r.runFor(2 * time.Hour)
		require.Len(t, r.ledger().Commands, 1000)
		obstacle, wait := r.wait(ids[1000])
		require.Equal(t, resource.WaitDayBudget, obstacle)
		require.InDelta(t, 22*time.Hour, wait, float64(6*time.Minute))
		require.Equal(t, resource.Parked, r.status())
		require.Equal(t, 1, r.ledger().Releases)

		calls := len(r.ledger().Calls)
		r.crash()
		r.runFor(21 * time.Hour)
		require.Len(t, r.ledger().Calls, calls)
		r.finish()
		require.Equal(t, "completed", r.outcome(ids[1002]))
	})
}

func TestTheFifthSlotIsKeptForAMove(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.world.Delay(r.account.ID, "rest", time.Minute)
		ids := r.submitMany(5, rest)
		r.runFor(20 * time.Second)
		require.Len(t, r.ledger().Commands, 4)
		obstacle, _ := r.wait(ids[4])
		require.Equal(t, resource.WaitSlot, obstacle)

		move := r.submit(`{"verb":"gameMove","args":{"match":"none","column":0}}`)
		r.runFor(time.Second)
		require.Equal(t, move, r.ledger().Commands[4].ID)
		r.finish()
	})
}

func TestRetryAfterIsHeededAcrossACrash(t *testing.T) {
	eachDialect(t, sandbox.Options{Skew: -40 * time.Minute}, func(t *testing.T, r *rig) {
		r.world.Throttle(r.now.UTC(), r.account.ID, 90*time.Second)
		id := r.submit(rest)
		r.runFor(time.Second)
		obstacle, wait := r.wait(id)
		require.Equal(t, resource.WaitRetryAfter, obstacle)
		require.InDelta(t, 90*time.Second, wait, float64(3*time.Second))
		r.crash()
		r.finish()
		require.Equal(t, "completed", r.outcome(id))
	})
}

func TestAFullCradleHoldsTheQueueAndIsProbedSlowly(t *testing.T) {
	eachDialect(t, sandbox.Options{Limits: sandbox.Limits{CommandsPerDay: 2}}, func(t *testing.T, r *rig) {
		// As when another client has used the ID: Cradle has less room than we count.
		ids := r.submitMany(3, rest)
		r.runFor(3 * time.Hour)
		obstacle, _ := r.wait(ids[2])
		require.Equal(t, resource.WaitCradleHistory, obstacle)
		require.Less(t, len(r.calls(cradle.OpActions)), 25)
		r.runFor(23 * time.Hour)
		for _, id := range ids {
			require.Equal(t, "completed", r.outcome(id))
		}
	})
	eachDialect(t, sandbox.Options{Limits: sandbox.Limits{InFlight: 1}}, func(t *testing.T, r *rig) {
		r.world.Delay(r.account.ID, "rest", time.Minute)
		ids := r.submitMany(3, rest)
		r.runFor(30 * time.Second)
		obstacle, _ := r.wait(ids[1])
		require.Equal(t, resource.WaitCradleQueue, obstacle)
		r.runFor(10 * time.Minute)
		for i, truth := range r.ledger().Commands {
			require.Equal(t, ids[i], truth.ID)
		}
		require.Equal(t, "completed", r.outcome(ids[2]))
	})
}
