package ratelimit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/clock"
	"cradle-gateway/ratelimit"
)

// after counts the times that are later than now.
func after(times []clock.Time, now clock.Time) (count int) {
	for _, at := range times {
		if at > now {
			count++
		}
	}
	return count
}

func TestAWindowAgreesWithAListOfEveryUnit(t *testing.T) {
	const span = 50 * time.Millisecond
	rapid.Check(t, func(t *rapid.T) {
		var window ratelimit.Window
		var lapses []clock.Time
		now := clock.Time(1)
		for range rapid.IntRange(0, 30).Draw(t, "spends") {
			count := rapid.IntRange(0, 5).Draw(t, "count")
			window.Add(now, now.Add(span), count)
			for range count {
				lapses = append(lapses, now.Add(span))
			}
			now += clock.Time(rapid.IntRange(0, 30).Draw(t, "pause"))
			require.Equal(t, after(lapses, now), window.Used(now))
		}

		limit, at := rapid.IntRange(1, 12).Draw(t, "limit"), now
		for nth := 1; nth <= 3*limit; nth++ {
			for after(lapses, at) >= limit {
				at++
			}
			require.Equal(t, at, window.Turn(now, limit, nth, span), "unit %d", nth)
			lapses = append(lapses, at.Add(span))
		}
	})
}

func TestSpendsOutOfOrderNeverCountForLess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var window ratelimit.Window
		var lapses []clock.Time
		for _, until := range rapid.SliceOf(rapid.IntRange(1, 40)).Draw(t, "lapses") {
			window.Add(0, clock.Time(until), 1)
			lapses = append(lapses, clock.Time(until))
		}
		for now := range clock.Time(41) {
			require.GreaterOrEqual(t, window.Used(now), after(lapses, now))
			require.Less(t, after(lapses, window.Turn(now, 3, 1, time.Minute)), 3)
		}
		require.Zero(t, window.Used(40))
	})
}

func TestADamagedWindowIsRefused(t *testing.T) {
	var window ratelimit.Window
	window.Add(0, 1.8e12, 1)
	data, err := window.MarshalBinary()
	require.NoError(t, err)
	for size := 1; size < len(data); size++ {
		require.ErrorContains(t, window.UnmarshalBinary(data[:size]), "damaged")
	}
}
