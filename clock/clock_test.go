package clock_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/clock"
)

func TestFollowMovesByTheLeastThatExplainsAReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			millis := func(name string, low, high int) time.Duration {
				return time.Duration(rapid.IntRange(low, high).Draw(t, name)) * time.Millisecond
			}
			c := clock.New()
			var offset time.Duration
			for range 5 {
				skew, there, back := millis("skew", -1e8, 1e8), millis("there", 0, 3000), millis("back", 0, 3000)
				asked := time.Now()
				time.Sleep(there + back)
				c.Follow(asked.Add(there+skew), asked, time.Now())

				offset = min(max(offset, skew-back), skew+there)
				require.Equal(t, clock.At(time.Now().Add(offset)), c.Now())
			}
		})
	})
}

func TestAClockRunsBetweenReadings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clock.New()
		c.Follow(time.Now().Add(-time.Hour), time.Now(), time.Now())
		due := c.Now().Add(time.Minute)
		time.Sleep(20 * time.Second)
		require.Equal(t, 40*time.Second, c.Until(due))
	})
}

func TestNeverIsSafeToReckonWith(t *testing.T) {
	const century = 100 * 365 * 24 * time.Hour
	at := time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC)
	now := clock.At(at)
	require.Equal(t, century, clock.Never.Sub(now))
	require.Equal(t, -century, now.Sub(clock.Never))
	require.Nil(t, clock.Never.Add(century).OrNil())
	require.Nil(t, clock.Time(0).OrNil())
	require.Equal(t, &at, now.OrNil())
}
