package store

import (
	"context"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
)

// Commit is one step of a session.
type Commit struct {
	Agent string
	// Revision is the SessionRevision that the step began from.
	Revision int64
	Now      clock.Time
	State    []byte
	InFlight int
	// Observation replaces the stored one, unless it is empty.
	Observation []byte
	Speech      [][]byte
	Commands    []CommandChange
	// Park asks to take the agent off the due list, provided that its Seq is still SeenSeq.
	Park    bool
	SeenSeq int64
}

// CommandChange is a command's new record. One that has ended is remembered for 24 hours more.
type CommandChange struct {
	Command
	Phase cradle.Phase
}

// Commit stores a step, if the fence holds, and reports whether the agent is now parked.
func (s *Store) Commit(ctx context.Context, fence Fence, c Commit) (parked bool, err error) {
	id, parkAt := c.Agent, int64(-1)
	if c.Park {
		parkAt = c.SeenSeq
	}
	args := append(make([]any, 0, 10+len(c.Speech)+4*len(c.Commands)),
		fence.Partition, fence.Lease, id, c.Revision, int64(c.Now), c.State, c.InFlight, c.Observation, parkAt, len(c.Speech))
	for _, line := range c.Speech {
		args = append(args, line)
	}
	for _, change := range c.Commands {
		args = append(args, change.ID, change.stored(), string(change.Phase), change.Phase.Ended())
	}
	r, err := s.run(ctx, commitScript, []string{
		ownersKey, agentKey(id), queueKey(id), commandsKey(id), endedKey(id), speechKey(id), dueKey(Sessions, fence.Partition), eventsKey,
	}, args...)
	return err == nil && r.status == "parked", err
}
