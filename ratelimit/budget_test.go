package ratelimit_test

import (
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/ratelimit"
)

const start clock.Time = 1.8e12

// requireWithin checks that no span, both ends included, has more than limit of the ascending times.
func requireWithin(t require.TestingT, times []clock.Time, limit int, span time.Duration) {
	for i := limit; i < len(times); i++ {
		if times[i].Sub(times[i-limit]) <= span {
			require.Failf(t, "over the limit", "%d in %s", limit+1, times[i].Sub(times[i-limit]))
		}
	}
}

func TestCradleNeverCountsMoreThanTheLimitAtAnyLatency(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limits := cradle.Limits{ActionsPerMinute: rapid.IntRange(1, 12).Draw(t, "actions"), RequestsPerMinute: rapid.IntRange(6, 90).Draw(t, "requests")}
		latency := rapid.Map(rapid.IntRange(0, rapid.SampledFrom([]int{0, 200, 15000}).Draw(t, "slowest")), func(ms int) clock.Time { return clock.Time(ms) })
		commands := rapid.IntRange(0, rapid.IntRange(0, min(5, limits.ActionsPerMinute)).Draw(t, "batch"))
		var budget ratelimit.Budget
		var requests, actions []clock.Time
		for now := start; len(requests) < 200; {
			count := commands.Draw(t, "commands")
			if now = budget.RequestAt(now, limits); count > 0 {
				now = budget.ActionAt(now, limits, count)
			}
			counted := now + latency.Draw(t, "there")
			now = counted + latency.Draw(t, "back")
			budget.SpendCall(now, now, count)
			requests = append(requests, counted)
			for range count {
				actions = append(actions, counted)
			}
		}
		requireWithin(t, requests, limits.RequestsPerMinute, time.Minute)
		requireWithin(t, actions, limits.ActionsPerMinute, time.Minute)
	})
}

func TestTheDayIsKeptAndStaysSmall(t *testing.T) {
	var budget ratelimit.Budget
	var ended []clock.Time
	now := start
	for range 3000 {
		now = budget.DayAt(now.Add(5*time.Second), cradle.ManualLimits, 1)
		budget.SpendCommand(now)
		ended = append(ended, now)
	}
	requireWithin(t, ended, 1000, 24*time.Hour)
	require.Equal(t, ended[0].Add(999*5*time.Second), ended[999], "nothing waits until the day is spent")
	require.Less(t, ended[1000].Sub(ended[0]), 24*time.Hour+6*time.Minute)
	stored, err := budget.Day.MarshalBinary()
	require.NoError(t, err)
	require.Less(t, len(stored), 200)
}

func TestPollsLeaveRoomForTheRest(t *testing.T) {
	// Beside every limit that can be configured, some that Cradle might state.
	all := []cradle.Limits{{ActionsPerMinute: 60, RequestsPerMinute: 1000}, {ActionsPerMinute: 12, RequestsPerMinute: 6000}}
	for requests := 6; requests <= 90; requests++ {
		for actions := 1; actions <= 12; actions++ {
			all = append(all, cradle.Limits{ActionsPerMinute: actions, RequestsPerMinute: requests})
		}
	}
	for _, limits := range all {
		// The rest is a request for each action, for the lease and for a release, or else half of all.
		share := limits.RequestsPerMinute - min(limits.ActionsPerMinute+4, limits.RequestsPerMinute/2)
		var budget ratelimit.Budget
		var polls []clock.Time
		for now := start; now.Sub(start) < 2*time.Minute; {
			now = max(now, budget.PollAt(now, limits))
			budget.SpendPoll(now, limits)
			polls = append(polls, now)
		}
		requireWithin(t, polls, share, time.Minute)
		require.Greater(t, len(polls), share, "%+v: polls use at least half of their share", limits)
	}
}

func TestAPollWaitsForTheRequestBudget(t *testing.T) {
	var budget ratelimit.Budget
	for range 90 {
		budget.SpendCall(start, start, 0)
	}
	require.Greater(t, budget.PollAt(start, cradle.ManualLimits), start.Add(time.Minute))
	require.Equal(t, start, budget.ActionAt(start, cradle.ManualLimits, 12))
}

func TestABudgetSurvivesEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var budget, decoded ratelimit.Budget
		now := start
		for _, pause := range rapid.SliceOf(rapid.IntRange(0, 1e6)).Draw(t, "pauses") {
			now += clock.Time(pause)
			budget.SpendCall(now, now, 1+pause%5)
			budget.SpendCommand(now)
			budget.SpendPoll(now, cradle.ManualLimits)
		}
		data, err := cbor.Marshal(budget)
		require.NoError(t, err)
		require.NoError(t, cbor.Unmarshal(data, &decoded))
		require.Equal(t, budget, decoded)
	})
}
