package store

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"cradle-gateway/clock"
)

// EventRuntime says that some runtime's placement has changed.
const EventRuntime EventType = "runtime"

// A runtime's log keeps so many lines. It, and a silent node's statuses, last for runtimeMemory.
const (
	RuntimeLogLines = 1000
	runtimeMemory   = 7 * 24 * time.Hour
)

var (
	placeRuntimeScript   = loadScript("place_runtime")
	reportRuntimesScript = loadScript("report_runtimes")
)

// Placements reads, by agent ID, the records that say where each runtime belongs.
func (s *Store) Placements(ctx context.Context) (map[string]string, error) {
	return s.hash(ctx, placementsKey)
}

// Placement reads one of them, which is "" if there is none.
func (s *Store) Placement(ctx context.Context, agent string) (string, error) {
	return s.field(ctx, placementsKey, agent)
}

// Place replaces a placement, provided that it is still as it was read.
func (s *Store) Place(ctx context.Context, agent, read string, record []byte) error {
	_, err := s.run(ctx, placeRuntimeScript, []string{placementsKey, eventsKey}, agent, read, record)
	return err
}

// RuntimeNodes reads, by node ID, the records of the nodes that run runtimes.
func (s *Store) RuntimeNodes(ctx context.Context) (map[string]string, error) {
	return s.hash(ctx, runtimeNodesKey)
}

// RuntimeStatuses reads what a node last said of its runtimes, by agent ID.
func (s *Store) RuntimeStatuses(ctx context.Context, node string) (map[string]string, error) {
	return s.hash(ctx, runtimeStatusesKey(node))
}

// RuntimeStatus reads one of them, which is "" if there is none.
func (s *Store) RuntimeStatus(ctx context.Context, node, agent string) (string, error) {
	return s.field(ctx, runtimeStatusesKey(node), agent)
}

// RuntimeReport is a node's word on itself and its runtimes.
type RuntimeReport struct {
	Node string
	// Read is the node's record as it was last read or written, and Record replaces it.
	Read   string
	Record []byte
	// Statuses are those that changed. A nil one is deleted, and with Whole so is any that is not among them.
	Statuses map[string][]byte
	Whole    bool
}

// ReportRuntimes stores a report, provided that nobody else has written the node's record meanwhile.
func (s *Store) ReportRuntimes(ctx context.Context, r RuntimeReport) error {
	args := []any{r.Node, r.Read, r.Record, r.Whole, runtimeMemory.Milliseconds()}
	for agent, status := range r.Statuses {
		args = append(args, agent, status)
	}
	_, err := s.run(ctx, reportRuntimesScript, []string{runtimeNodesKey, runtimeStatusesKey(r.Node)}, args...)
	return err
}

// LogLine is a line of a runtime's log. The store sets its Position.
type LogLine struct {
	Position     Position
	At           clock.Time
	Source, Text string
}

// AppendRuntimeLogs adds lines to the logs of the agents that they are keyed by.
func (s *Store) AppendRuntimeLogs(ctx context.Context, logs map[string][]LogLine) error {
	pipe := s.client.Pipeline()
	for agent, lines := range logs {
		for _, line := range lines {
			pipe.XAdd(ctx, &redis.XAddArgs{
				Stream: runtimeLogKey(agent), MaxLen: RuntimeLogLines, Values: []any{"at", int64(line.At), "source", line.Source, "text", line.Text},
			})
		}
		pipe.PExpire(ctx, runtimeLogKey(agent), runtimeMemory)
	}
	_, err := pipe.Exec(ctx)
	return unavailable(err)
}

// RuntimeLog reads up to so many lines, oldest first: those after a position, or with nil the last.
func (s *Store) RuntimeLog(ctx context.Context, agent string, after *Position, limit int) ([]LogLine, error) {
	var read *redis.XMessageSliceCmd
	if after == nil {
		read = s.client.XRevRangeN(ctx, runtimeLogKey(agent), "+", "-", int64(limit))
	} else {
		read = s.client.XRangeN(ctx, runtimeLogKey(agent), Position{after.At, after.Nth + 1}.String(), "+", int64(limit))
	}
	lines := make([]LogLine, len(read.Val()))
	for i, message := range read.Val() {
		if after == nil {
			i = len(lines) - 1 - i
		}
		r := reply{values: []any{message.Values["at"], message.Values["source"], message.Values["text"]}}
		lines[i] = LogLine{At: r.time(), Source: r.text(), Text: r.text()}
		lines[i].Position, _ = ParsePosition(message.ID)
	}
	return lines, unavailable(read.Err())
}

func (s *Store) hash(ctx context.Context, key string) (map[string]string, error) {
	fields, err := s.shared.HGetAll(ctx, key).Result()
	return fields, unavailable(err)
}

func (s *Store) field(ctx context.Context, key, name string) (string, error) {
	value, err := found(s.shared.HGet(ctx, key, name))
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return value, err
}
