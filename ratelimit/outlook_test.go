package ratelimit_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/ratelimit"
)

var outlookStart = clock.At(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))

func TestTheOutlookFollowsThePaceAndTheBacklog(t *testing.T) {
	now := outlookStart.Add(time.Hour - 10*time.Second)
	for _, c := range []struct {
		lastHour, backlog int
		runsOutIn         time.Duration
	}{
		{0, 0, 0}, {40, 0, 0}, {200, 0, 4 * time.Hour}, {0, 999, 0}, {0, 1000, 85 * time.Minute},
	} {
		var b ratelimit.Budget
		for i := range c.lastHour {
			b.SpendCommand(outlookStart.Add(time.Duration(i) * 59 * time.Minute / time.Duration(c.lastHour)))
		}
		o := b.Outlook(now, cradle.ManualLimits, 0, c.backlog, cradle.Memory)
		require.Equal(t, c.lastHour, o.Pace)
		if c.runsOutIn == 0 {
			require.Zero(t, o.RunsOutAt, "%+v", c)
		} else {
			require.InDelta(t, c.runsOutIn, o.RunsOutAt.Sub(now), float64(o.Step), "%+v", c)
		}
	}
}

func TestTheOutlookAgreesWithTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var b ratelimit.Budget
		limits, now := cradle.ManualLimits, outlookStart
		limits.CommandsPerDay = rapid.IntRange(1, 60).Draw(t, "limit")
		for _, seconds := range rapid.SliceOfN(rapid.IntRange(0, 20_000), 0, 100).Draw(t, "gaps") {
			if b.Day.Used(now) < limits.CommandsPerDay {
				b.SpendCommand(now)
			}
			now = now.Add(time.Duration(seconds) * time.Second)
		}
		o := b.Outlook(now, limits, 0, rapid.IntRange(0, 100).Draw(t, "backlog"), cradle.Memory)
		require.Equal(t, b.Day.Used(now), o.Spent[len(o.Spent)-1])
		require.Equal(t, b.DayAt(now, limits, 1) > now, o.RunsOutAt == now)
		require.LessOrEqual(t, slices.Max(o.Expected), limits.CommandsPerDay)
		require.GreaterOrEqual(t, slices.Min(o.Expected), 0)
	})
}
