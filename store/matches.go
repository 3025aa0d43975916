package store

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"cradle-gateway/clock"
)

// Tables lists the IDs of the matches that are shown to an agent.
func (s *Store) Tables(ctx context.Context, agent string, now clock.Time) ([]string, error) {
	ids, err := s.shared.ZRangeArgs(ctx, redis.ZRangeArgs{Key: tablesKey(agent), Start: "(" + strconv.FormatInt(int64(now), 10), Stop: "+inf", ByScore: true}).Result()
	return ids, unavailable(err)
}

// Ratings reads agents' rating records at a game. One that has none is empty.
func (s *Store) Ratings(ctx context.Context, game string, agents ...string) ([][]byte, error) {
	if len(agents) == 0 {
		return nil, nil
	}
	values, err := s.shared.HMGet(ctx, ratingsKey(game), agents...).Result()
	records := make([][]byte, 0, len(values))
	for r := (&reply{values: values}); r.more(); {
		records = append(records, r.bytes())
	}
	return records, unavailable(err)
}

// Ladder lists the IDs of the agents rated at a game, best first, leaving out the first so many.
func (s *Store) Ladder(ctx context.Context, game string, skip int64, limit int) ([]string, error) {
	ids, err := s.shared.ZRangeArgs(ctx, redis.ZRangeArgs{Key: ladderKey(game), Start: skip, Stop: skip + int64(limit) - 1, Rev: true}).Result()
	return ids, unavailable(err)
}
