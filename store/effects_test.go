package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
)

func TestAStepsEffectsAreStoredWithItOrNotAtAll(t *testing.T) {
	onBoth(t, func(r *rig) {
		ctx, step := r.Context(), r.create("match")
		r.create("tournament")
		require.NoError(r, r.save(r.create("other"), "b"))
		step.Effects = []Effect{
			Append("match", []byte("entry")), Tell("tournament", []byte("ended")),
			Rate("go", "a", []byte("weaker"), 1), Rate("go", "b", []byte("stronger"), 2),
			ShowTable("a", "match", noon, noon+10), ShowTable("a", "open", noon, clock.Never),
		}
		r.unchanged(func() { require.ErrorIs(r, r.save(step, "a", "b"), ErrBusy) })
		require.NoError(r, r.save(step, "a"))
		r.unchanged(func() { require.NoError(r, r.save(step, "a")) })

		journal, err := r.Journal(ctx, "match")
		require.NoError(r, err)
		require.Equal(r, []string{"entry"}, journal)
		told, err := r.Activity(ctx, "tournament")
		require.NoError(r, err)
		require.Equal(r, [][]byte{[]byte("ended")}, told.Inbox)
		ladder, err := r.Ladder(ctx, "go", 0, 5)
		require.NoError(r, err)
		require.Equal(r, []string{"b", "a"}, ladder)
		ratings, err := r.Ratings(ctx, "go", "a", "c")
		require.NoError(r, err)
		require.Equal(r, [][]byte{[]byte("weaker"), {}}, ratings)
		for now, want := range map[clock.Time][]string{noon: {"match", "open"}, noon + 10: {"open"}} {
			tables, err := r.Tables(ctx, "a", now)
			require.NoError(r, err)
			require.Equal(r, want, tables)
		}
	})
}

func TestAnAnswerGoesToItsActivityAndNeverToTheQueue(t *testing.T) {
	onBoth(t, func(r *rig) {
		ctx, step, sub := r.Context(), r.create("match"), submission("move")
		sub.Commands[0].Answers, sub.Commands[0].Message = "match", []byte("message")
		require.NoError(r, r.trySubmit(sub))
		r.unchanged(func() { require.NoError(r, r.trySubmit(sub)) })
		require.Zero(r, r.agent("a").Open)

		step.Reserve, step.Ended = false, true
		require.NoError(r, r.save(step))
		require.Equal(r, []string{"match"}, r.due(Activities), "it still owes a refusal")
		step.Revision, step.Taken = 1, 1
		step.Effects = []Effect{Answer("a", noon, CommandChange{Command: sub.Commands[0], Phase: cradle.Failed})}
		require.NoError(r, r.save(step))
		require.Empty(r, r.due(Activities))
		history, _, err := r.History(ctx, "a", 0, 5)
		require.NoError(r, err)
		require.Equal(r, "move", history[0].ID)
		require.Equal(r, 24*time.Hour, r.expiry(commandsKey("a")), "no session will ever tidy it")
	})
}

func TestAnInboxIsBounded(t *testing.T) {
	onBoth(t, func(r *rig) {
		step := r.create("other")
		for range 1000 {
			step.Effects = append(step.Effects, Tell("match", []byte("message")))
		}
		require.NoError(r, r.save(step))
		sub := submission("move")
		sub.Commands[0].Answers = "match"
		r.unchanged(func() {
			require.ErrorIs(r, r.Tell(r.Context(), "match", []byte("one more")), ErrBacklogFull)
			require.ErrorIs(r, r.trySubmit(sub), ErrBacklogFull)
		})
	})
}
