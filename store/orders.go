package store

import (
	"context"
	"time"

	"cradle-gateway/clock"
)

// attendanceStep is how much longer than asked an attendance may last, and so how seldom it is written.
const attendanceStep = time.Second

// Order is an instruction to an agent's session.
type Order string

// The orders.
const (
	Pause   Order = "pause"
	Resume  Order = "resume"
	Release Order = "release"
)

func orderKeys(id string) []string {
	return []string{agentKey(id), queueKey(id), dueKey(Sessions, PartitionOf(id)), eventsKey}
}

// Order records an order, and wakes the session.
func (s *Store) Order(ctx context.Context, id string, order Order) (Agent, error) {
	return agentFrom(s.run(ctx, orderScript, orderKeys(id), id, string(order)))
}

// Attend records that a program is deciding for an agent until a time. With renewOnly it does so only if one already is.
func (s *Store) Attend(ctx context.Context, id string, now, until clock.Time, renewOnly bool) error {
	keys := []string{agentKey(id), dueKey(Sessions, PartitionOf(id)), eventsKey}
	_, err := s.run(ctx, attendScript, keys, id, int64(now), int64(until), int64(until.Add(attendanceStep)), renewOnly)
	return err
}

// CancelCommand adds a command's place to the agent's Cancels, and returns it. It is 0 if the command is not in the queue.
func (s *Store) CancelCommand(ctx context.Context, agent, id string) (int64, error) {
	r, err := s.run(ctx, cancelCommandScript, orderKeys(agent), agent, id)
	if err != nil {
		return 0, err
	}
	return r.number(), nil
}
