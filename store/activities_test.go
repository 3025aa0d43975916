package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// create makes an activity, and returns a first step that reserves its members.
func (r *rig) create(id string) ActivityStep {
	created, err := r.CreateActivity(r.Context(), NewActivity{Kind: "talks", ID: id, Record: []byte(id)})
	require.NoError(r, err)
	require.Equal(r, id, created)
	return ActivityStep{ID: id, Kind: "talks", Record: []byte("step"), Reserve: true, InWorld: true, ReservedUntil: noon}
}

func (r *rig) save(step ActivityStep, agents ...string) error {
	for _, agent := range agents {
		step.Members = append(step.Members, Member{Agent: agent})
	}
	return r.SaveActivity(r.Context(), r.fence(step.ID), step)
}

func TestAnActivityReservesAllOfItsAgentsOrNone(t *testing.T) {
	onBoth(t, func(r *rig) {
		first, second := r.create("first"), r.create("second")
		require.NoError(r, r.save(first, "a", "b"))
		held := Reservation{Activity: "first", Kind: "talks", Until: noon, InWorld: true}
		require.Equal(r, held, r.agent("b").Reserved)
		require.ElementsMatch(r, []string{"a", "b"}, r.due(Sessions))
		r.unchanged(func() { require.ErrorIs(r, r.save(second, "c", "b"), ErrBusy) })

		second.Reserve = false
		require.NoError(r, r.save(second, "c", "b"))
		require.Equal(r, held, r.agent("b").Reserved, "an activity frees only its own")

		first.Revision, first.Reserve, first.Ended = 1, false, true
		require.NoError(r, r.save(first, "a", "b"))
		require.Zero(r, r.agent("a").Reserved)
		require.Equal(r, []string{"second"}, r.due(Activities))
		second.Revision, second.Reserve = 1, true
		require.NoError(r, r.save(second, "c", "b"))
		require.Equal(r, "second", r.agent("b").Reserved.Activity)
	})
}

func TestAnActivitysStepIsStoredOnce(t *testing.T) {
	onBoth(t, func(r *rig) {
		step := r.create("talk")
		step.Members = []Member{{Agent: "a", Speech: []byte("hello")}}
		require.NoError(r, r.save(step))
		r.unchanged(func() {
			r.create("talk")
			require.NoError(r, r.save(step))
			other, ahead, unknown := step, step, step
			other.Record, ahead.Revision, unknown.ID = []byte("another step from the same place"), 2, "unknown"
			for _, stale := range []ActivityStep{other, ahead, unknown} {
				require.ErrorIs(r, r.save(stale), ErrStale)
			}
		})
		speech, err := r.Speech(r.Context(), "a", 0)
		require.NoError(r, err)
		require.Equal(r, []string{"hello"}, speech)
	})
}

func TestAReleaseWithdrawsAnAgentFromItsActivity(t *testing.T) {
	onBoth(t, func(r *rig) {
		step, order := r.create("talk"), submission("1")
		order.Activity, order.Revision = "talk", 0
		require.NoError(r, r.save(step, "a"))
		require.NoError(r, r.trySubmit(order))

		_, err := r.Order(r.Context(), "a", Release)
		require.NoError(r, err)
		step.Revision++
		require.NoError(r, r.save(step, "a"))
		require.Equal(r, Reservation{Activity: "talk", Kind: "talks", Until: noon, Withdrawn: true}, r.agent("a").Reserved)
		require.ErrorIs(r, r.trySubmit(order), ErrStale)

		step.Revision, step.Reserve = 2, false
		require.NoError(r, r.save(step, "a"))
		require.Zero(r, r.agent("a").Reserved)
	})
}

func TestCancelActivity(t *testing.T) {
	onBoth(t, func(r *rig) {
		ctx, step := r.Context(), r.create("talk")
		require.NoError(r, r.CancelActivity(ctx, "talk"))
		step.Reserve, step.Ended = false, true
		require.NoError(r, r.save(step))
		stored, err := r.Activity(ctx, "talk")
		require.NoError(r, err)
		require.Equal(r, Activity{Record: step.Record, Revision: 1, Cancelled: true}, stored)
		r.unchanged(func() {
			require.ErrorIs(r, r.CancelActivity(ctx, "talk"), ErrEnded)
			require.ErrorIs(r, r.CancelActivity(ctx, "unknown"), ErrNotFound)
			_, err = r.Activity(ctx, "unknown")
			require.ErrorIs(r, err, ErrNotFound)
		})
	})
}

func TestAnIdempotencyKeyStandsForOneRequestOfOneKind(t *testing.T) {
	onBoth(t, func(r *rig) {
		ctx := r.Context()
		once, other := Idempotency{"key", DigestOf([]byte("request"))}, Idempotency{"key", DigestOf([]byte("other"))}
		gives := func(want string) func(string, error) {
			return func(id string, err error) {
				require.NoError(r, err)
				require.Equal(r, want, id)
			}
		}
		_, err := r.CreatedBefore(ctx, "talks", once)
		require.ErrorIs(r, err, ErrNotFound)
		gives("1")(r.CreateActivity(ctx, NewActivity{Kind: "talks", ID: "1", Record: []byte("record"), Once: once}))
		require.Equal(r, 24*time.Hour, r.expiry(once.redisKey("talks")))
		r.unchanged(func() {
			gives("1")(r.CreateActivity(ctx, NewActivity{Kind: "talks", ID: "2", Record: []byte("record"), Once: once}))
			gives("1")(r.CreatedBefore(ctx, "talks", once))
			_, err = r.CreateActivity(ctx, NewActivity{Kind: "talks", ID: "2", Record: []byte("record"), Once: other})
			require.Equal(r, &ConflictError{}, err)
			_, err = r.CreatedBefore(ctx, "talks", other)
			require.Equal(r, &ConflictError{}, err)
		})
		gives("2")(r.CreateActivity(ctx, NewActivity{Kind: "matches", ID: "2", Record: []byte("record"), Once: other}))
	})
}

func TestActivitiesArePagedNewestFirst(t *testing.T) {
	onBoth(t, func(r *rig) {
		page := func(kind string, before int64, want ...[]byte) int64 {
			records, next, err := r.Activities(r.Context(), kind, before, 2)
			require.NoError(r, err)
			require.Equal(r, want, records)
			return next
		}
		for _, id := range []string{"z", "y", "x", "w"} {
			r.create(id)
		}
		next := page("talks", 0, []byte("w"), []byte("x"))
		r.create("newer")
		require.Zero(r, page("talks", next, []byte("y"), []byte("z")))
		require.Zero(r, page("matches", 0))
	})
}
