package store

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/resource"
)

func TestCallsAtOnceNeverPassACap(t *testing.T) {
	onBoth(t, func(r *rig) {
		caps := resource.ModelCaps{Agent: resource.Cost{Calls: 5, Tokens: 2_000_000_000}, Fleet: resource.Cost{Calls: 100, Tokens: 800}}
		var callers sync.WaitGroup
		var granted atomic.Int32
		for i := range 30 {
			callers.Go(func() {
				if r.Charge(r.Context(), "today", fmt.Sprint(i%2), resource.Cost{Calls: 1, Tokens: 100}, caps) == nil {
					granted.Add(1)
				}
			})
		}
		callers.Wait()
		require.EqualValues(r, 8, granted.Load())
		r.unchanged(func() {
			require.ErrorIs(r, r.Charge(r.Context(), "today", "new", resource.Cost{Calls: 1, Tokens: 1}, caps), ErrFleetCap)
			require.ErrorIs(r, r.Charge(r.Context(), "tomorrow", "new", resource.Cost{Calls: 6}, caps), ErrAgentCap)
		})
		require.NoError(r, r.Charge(r.Context(), "today", "0", resource.Cost{Tokens: -50}, caps))
		used, err := r.Used(r.Context(), "today", "")
		require.NoError(r, err)
		require.Equal(r, resource.Cost{Calls: 8, Tokens: 750}, used)
	})
}

func TestALifeCannotTakeBackACharacterThatWasJustReleased(t *testing.T) {
	onBoth(t, func(r *rig) {
		read, step := r.agent("a"), LifeStep{Record: []byte("life"), BoutUntil: noon}
		require.NoError(r, r.SaveLife(r.Context(), r.fence("a"), read, step))
		require.Equal(r, noon, r.agent("a").BoutUntil)
		released, err := r.Order(r.Context(), "a", Release)
		require.NoError(r, err)
		require.Zero(r, released.BoutUntil)
		r.unchanged(func() {
			require.ErrorIs(r, r.SaveLife(r.Context(), r.fence("a"), read, step), ErrStale)
			require.ErrorIs(r, r.SaveLife(r.Context(), Fence{PartitionOf("a"), "another"}, released, step), ErrStale)
		})
	})
}

func TestAJournalIsBoundedAndGoesWithItsAgent(t *testing.T) {
	onBoth(t, func(r *rig) {
		c := r.step(noon)
		for i := range JournalLength + 2 {
			c.Effects = append(c.Effects, Chronicle("a", fmt.Append(nil, i)))
		}
		r.commit(c)
		entries, err := r.AgentJournal(r.Context(), "a", "", "", 2*JournalLength)
		require.NoError(r, err)
		require.Len(r, entries, JournalLength)
		require.Equal(r, "2", string(entries[JournalLength-1].Record))

		require.NoError(r, r.RemoveAgent(r.Context(), r.agent("a"), "name-a"))
		late := Commit{Agent: "b", Now: noon, Effects: []Effect{Chronicle("a", []byte("late"))}}
		r.commit(late)
		for key := range r.contents() {
			if key[len(key)-2:] == ":a" {
				require.NotZero(r, r.expiry(key), key)
			}
		}
	})
}
