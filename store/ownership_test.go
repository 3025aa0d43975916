package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALeaseHoldsUntilItLapses(t *testing.T) {
	onBoth(t, func(r *rig) {
		require.NotContains(r, r.leases, "")
		require.Zero(r, r.lease("second", time.Hour))
		require.Equal(r, r.leases, r.lease("first", time.Millisecond), "a renewal keeps the epoch")

		require.Eventually(r, func() bool {
			taken, err := r.Lease(r.Context(), "second", time.Hour)
			return err == nil && taken != Leases{}
		}, time.Minute, time.Millisecond)
		require.NotContains(r, r.lease("second", time.Hour), "")
		require.Zero(r, r.lease("first", time.Hour))
	})
}

func TestADeposedNodeChangesNothing(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.submit("1")
		commit, step := r.step(noon, "1"), r.create("talk")
		refused := func() {
			_, err := r.Commit(r.Context(), r.fence("a"), commit)
			require.ErrorIs(r, err, ErrStale)
			require.ErrorIs(r, r.save(step, "a"), ErrStale)
		}
		require.NoError(r, r.Resign(r.Context(), "first"))
		successor := r.lease("second", time.Hour)
		r.unchanged(refused)

		// The successor's same step must not pass for a repeat of the deposed node's.
		heir := &rig{r.T, r.Store, successor}
		heir.commit(commit)
		require.NoError(r, heir.save(step, "a"))
		r.unchanged(refused)

		require.NoError(r, r.Resign(r.Context(), "second"))
		require.NotContains(r, r.lease("first", time.Hour), "")
		commit, step.Revision = r.step(noon), 1
		r.unchanged(refused) // the name is the same, but the epoch is not
	})
}
