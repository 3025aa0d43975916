package store

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// eventsKept is the least that the stream holds; publish() in lua/prelude.lua trims it.
	eventsKept  = 20000
	eventsBatch = 1000
)

// EventType says what an event is about.
type EventType string

// The types of event.
const (
	EventAgent    EventType = "agent"    // added or changed; State is the fingerprint of a new key
	EventOrders   EventType = "orders"   // paused, resumed, released, reserved or freed
	EventCommand  EventType = "command"  // Subject is its ID and State its phase
	EventSession  EventType = "session"  // the state, budget or observation
	EventSpeech   EventType = "speech"   // a line was said or heard
	EventTable    EventType = "table"    // one of the agent's matches began, ended or wants its answer
	EventActivity EventType = "activity" // Subject is its ID, and State is StateEnded at the last
)

// StateEnded marks an activity's last event.
const StateEnded = "ended"

// Event says that something changed. It is published by the script that made the change.
type Event struct {
	Type                  EventType
	Agent, Subject, State string
}

// Tail follows the event stream.
type Tail struct {
	store  *Store
	cursor string
	behind int // events read since it last caught up
}

// Tail starts following the events from now.
func (s *Store) Tail(ctx context.Context) (*Tail, error) {
	newest, err := s.client.XRevRangeN(ctx, eventsKey, "+", "-", 1).Result()
	if err != nil {
		return nil, unavailable(err)
	}
	tail := &Tail{store: s, cursor: "0"}
	if len(newest) > 0 {
		tail.cursor = newest[0].ID
	}
	return tail, nil
}

// Next waits up to so long for events. With gap it says that some may have been trimmed unread.
func (t *Tail) Next(ctx context.Context, wait time.Duration) (events []Event, gap bool, err error) {
	wait = max(wait, time.Millisecond) // to Redis, zero is for ever
	streams, err := t.store.client.XRead(ctx, &redis.XReadArgs{Streams: []string{eventsKey, t.cursor}, Count: eventsBatch, Block: wait}).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, false, unavailable(err)
	}
	for _, stream := range streams {
		for _, message := range stream.Messages {
			field := func(name string) string { text, _ := message.Values[name].(string); return text }
			events = append(events, Event{Type: EventType(field("t")), Agent: field("a"), Subject: field("s"), State: field("v")})
			t.cursor = message.ID
		}
	}
	// A reader that was overtaken has a whole stream in front of it, so it cannot catch up in fewer.
	t.behind += len(events)
	if gap = t.behind >= eventsKept; gap || len(events) < eventsBatch {
		t.behind = 0
	}
	return events, gap, nil
}
