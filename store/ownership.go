package store

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// Fence is a node's claim to a partition. Every write by an owner checks it,
// so a node that has been replaced changes nothing, however late it wakes.
type Fence struct {
	Partition int
	Lease     string
}

// Leases holds, for each partition, the node's lease on it, or "" if another node has it.
type Leases [Partitions]string

// Lease keeps a node alive for so long, by Redis's clock, and takes over the partitions of those that are not.
// A node's name may not contain a slash.
func (s *Store) Lease(ctx context.Context, node string, length time.Duration) (Leases, error) {
	var leases Leases
	r, err := s.run(ctx, leaseScript, []string{nodesKey, ownersKey, metaKey}, node, length.Milliseconds(), Partitions)
	for i := 0; err == nil && r.more(); i++ {
		leases[i] = r.text()
	}
	return leases, err
}

// Resign ends a node's lease at once, so that a successor need not wait it out.
func (s *Store) Resign(ctx context.Context, node string) error {
	_, err := s.Lease(ctx, node, 0)
	return err
}

// WorkKind is a sort of thing that an owner runs.
type WorkKind string

// The kinds of work.
const (
	Sessions   WorkKind = "sessions"
	Activities WorkKind = "activities"
	Lives      WorkKind = "lives"
)

// Due lists the IDs in the partitions that have work of a kind.
func (s *Store) Due(ctx context.Context, kind WorkKind, partitions []int) ([]string, error) {
	pipe := s.client.Pipeline()
	sets := make([]*redis.StringSliceCmd, len(partitions))
	for i, partition := range partitions {
		sets[i] = pipe.SMembers(ctx, dueKey(kind, partition))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, unavailable(err)
	}
	var ids []string
	for _, set := range sets {
		ids = append(ids, set.Val()...)
	}
	return ids, nil
}
