package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

func (r *rig) tail() *Tail {
	tail, err := r.Tail(r.Context())
	require.NoError(r, err)
	return tail
}

func TestEachChangePublishesItsEvents(t *testing.T) {
	onBoth(t, func(r *rig) {
		tail := r.tail()
		published := func(want ...Event) {
			r.Helper()
			events, gap, err := tail.Next(r.Context(), 0)
			require.NoError(r, err)
			require.False(r, gap)
			require.Equal(r, want, events)
		}
		published()
		r.submit("1")
		published(Event{EventCommand, "a", "1", "pending"})
		c := r.step(noon, "1")
		c.Speech = [][]byte{[]byte("hello")}
		r.commit(c)
		published(Event{EventSpeech, "a", "", ""}, Event{EventCommand, "a", "1", "completed"}, Event{EventSession, "a", "", ""})
		_, err := r.ChangeAgent(r.Context(), r.agent("b"), nil, SealedKey{})
		require.NoError(r, err)
		published(Event{EventAgent, "b", "", ""})

		step, changed, ordered := r.create("talk"), Event{EventActivity, "", "talk", ""}, Event{EventOrders, "a", "", ""}
		require.NoError(r, r.save(step, "a"))
		published(changed, ordered, changed)
		step.Revision++
		require.NoError(r, r.save(step, "a"))
		published(changed)
		step.Revision, step.Reserve, step.Ended = 2, false, true
		require.NoError(r, r.save(step, "a"))
		published(ordered, Event{EventActivity, "", "talk", StateEnded})
	})
}

func TestAReaderThatWasOvertakenIsTold(t *testing.T) {
	onBoth(t, func(r *rig) {
		flood := func(count int) {
			_, err := r.client.Pipelined(r.Context(), func(pipe redis.Pipeliner) error {
				for range count {
					pipe.XAdd(r.Context(), &redis.XAddArgs{Stream: eventsKey, Values: []string{"t", "session"}})
				}
				return nil
			})
			require.NoError(r, err)
		}
		tail := r.tail()
		catchUp := func(last string) (read int, missed bool) {
			r.submit(last) // this trims the stream
			for {
				events, gap, err := tail.Next(r.Context(), time.Second)
				require.NoError(r, err)
				require.NotEmpty(r, events)
				if read, missed = read+len(events), missed || gap; events[len(events)-1].Subject == last {
					return read, missed
				}
			}
		}
		for _, c := range []struct{ batches, most int }{{2, 2*eventsBatch + 1}, {21, eventsKept + eventsBatch/2}} {
			for range c.batches {
				flood(eventsBatch)
			}
			read, missed := catchUp(fmt.Sprint(c.batches))
			require.LessOrEqual(r, read, c.most)
			require.Equal(r, read <= c.batches*eventsBatch, missed, "read %d", read)
		}
	})
}
