package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
)

// An errand is always due, beside a character that is watched or left alone, and every tenth call is cut off by a crash.
func TestErrandsStayWithinTheRequestsAndTakeNoControl(t *testing.T) {
	for _, watched := range []bool{false, true} {
		begin := clock.Time(1_800_000_000_000)
		now, orders := begin, session.Orders{Limits: cradle.ManualLimits, ErrandAt: begin, InWorld: watched}
		m := session.Resume(now, session.State{}, orders, nil, time.Second)
		var calls []clock.Time
		ops := map[cradle.Op]int{}
		for now < begin.Add(10*time.Minute) {
			step := m.Plan(now)
			require.False(t, step.Park)
			if step.Call == nil {
				now = step.WakeAt
				continue
			}
			if calls, ops[step.Call.Op] = append(calls, now), ops[step.Call.Op]+1; len(calls) > 90 {
				require.Greater(t, now.Sub(calls[len(calls)-91]), time.Minute)
			}
			if now += 5; step.Call.Op == session.OpErrand {
				orders.ErrandAt = now
			}
			if len(calls)%10 == 0 {
				state, err := session.DecodeState(m.Encode())
				require.NoError(t, err)
				m = session.Resume(now, state, orders, nil, time.Second)
			} else {
				m.Settle(now, cradle.Reply{})
				m.Receive(now, orders, nil)
			}
		}
		require.Greater(t, ops[session.OpErrand], 300)
		require.Less(t, calls[14].Sub(begin), 2*time.Second, "five saves in a row need not wait")
		require.Equal(t, watched, ops[cradle.OpObserve] > 60, "%v", ops)
		require.Equal(t, watched, len(ops) > 1 || m.ControlUntil(now) != 0, "%v", ops)
	}
}
