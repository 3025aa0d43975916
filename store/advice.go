package store

import (
	"context"
	"strconv"
)

// CountAdvice adds one to a counter of an agent's, and to the fleet's of the same name.
func CountAdvice(agent, counter string) Effect {
	return Effect{[]string{adviceKey(agent), adviceKey("")}, []any{"count_advice", counter}}
}

// AdviceCounts reads an agent's counters, or with "" the fleet's.
func (s *Store) AdviceCounts(ctx context.Context, agent string) (map[string]int, error) {
	return s.counters(ctx, adviceKey(agent))
}

func (s *Store) counters(ctx context.Context, key string) (map[string]int, error) {
	fields, err := s.client.HGetAll(ctx, key).Result()
	counts := make(map[string]int, len(fields))
	for name, value := range fields {
		counts[name], _ = strconv.Atoi(value) // only HINCRBY writes them
	}
	return counts, unavailable(err)
}
