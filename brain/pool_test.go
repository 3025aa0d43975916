package brain

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

func TestThePoolLeavesACoreFree(t *testing.T) {
	for cores, want := range map[int]int32{1: 1, 2: 1, 8: 7} {
		synctest.Test(t, func(t *testing.T) {
			p, finish, results := newPool(cores), make(chan struct{}), make(chan error, 10)
			var begun atomic.Int32
			think := func(ctx context.Context) error {
				begun.Add(1)
				select {
				case <-finish:
				case <-ctx.Done():
				}
				return nil
			}
			for range cap(results) {
				go func() { results <- p.run(t.Context(), think) }()
			}
			synctest.Wait()
			require.Equal(t, want, begun.Load())

			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			require.ErrorIs(t, p.run(impatient, think), context.DeadlineExceeded)

			finish <- struct{}{}
			require.NoError(t, <-results)
			synctest.Wait()
			require.Equal(t, want+1, begun.Load())

			p.close()
			for range cap(results) - 1 {
				require.ErrorIs(t, <-results, ErrClosed)
			}
			require.Equal(t, want+1, begun.Load())
		})
	}
}

func TestTheClockEndsASearchThatRunsLate(t *testing.T) {
	hoursOfWork := bot{level: level{share: 1e7}, think: time.Millisecond}
	_, err := hoursOfWork.move(t.Context(), Question{Game: "go", Followed: true, Legal: new(games.Go).Legal()})
	require.NoError(t, err)
}
