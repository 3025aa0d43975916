package store

import (
	"context"
	"time"

	"cradle-gateway/clock"
)

var (
	readMemoriesScript  = loadScript("read_memories")
	writeMemoriesScript = loadScript("write_memories")
)

// Memories is an agent's drafts and wishes, which are one record, and those of its slips that were asked for.
type Memories struct {
	Revision int64
	Record   []byte
	Slips    [][]byte
}

// Slip is something about an agent's memories that is kept only for a while.
type Slip struct {
	Name  string
	Value []byte
	Life  time.Duration
}

// MemoriesChange replaces the record.
type MemoriesChange struct {
	// Revision is the one that was read.
	Revision int64
	Record   []byte
	// ErrandAt is when the agent's session should next offer a call, or 0.
	ErrandAt clock.Time
	Slips    []Slip
	// Identity replaces what Cradle said of the agent's key, unless it is empty.
	Identity []byte
}

// Memories reads an agent's record and the named slips, at one instant.
func (s *Store) Memories(ctx context.Context, agent string, slips ...string) (Memories, error) {
	keys := []string{agentKey(agent)}
	for _, name := range slips {
		keys = append(keys, slipKey(agent, name))
	}
	r, err := s.run(ctx, readMemoriesScript, keys)
	if err != nil {
		return Memories{}, err
	}
	m := Memories{Revision: r.number(), Record: r.bytes()}
	for range slips {
		m.Slips = append(m.Slips, r.bytes())
	}
	return m, nil
}

// ChangeMemories stores a change and wakes the agent's session, or gives ErrStale.
func (s *Store) ChangeMemories(ctx context.Context, agent string, c MemoriesChange) error {
	keys := []string{agentKey(agent), dueKey(Sessions, PartitionOf(agent)), eventsKey}
	args := []any{agent, c.Revision, c.Record, int64(c.ErrandAt), c.Identity}
	for _, slip := range c.Slips {
		keys, args = append(keys, slipKey(agent, slip.Name)), append(args, slip.Value, slip.Life.Milliseconds())
	}
	_, err := s.run(ctx, writeMemoriesScript, keys, args...)
	return err
}
