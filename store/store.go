// Package store keeps the fleet in Redis. It holds every key and every script,
// and nothing else knows Redis. Records are opaque here, and to Lua.
//
// Each change is one script, so it happens whole or not at all. A write may be
// repeated after a lost reply without harm.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Errors that callers branch on.
var (
	// ErrUnavailable wraps every failure of Redis itself. A write may still have happened.
	ErrUnavailable = errors.New("the store is unavailable")
	ErrNotFound    = errors.New("not found")
	// ErrStale means that the writer's lease, or what it read, is out of date. Nothing was written.
	ErrStale = errors.New("out of date")
	// ErrWrongMasterKey means that the store was made with another master key.
	ErrWrongMasterKey = errors.New("the master key is not the one that sealed this fleet's keys")
)

const timeout = 3 * time.Second

// Store is a connection to a fleet's Redis.
type Store struct {
	client *redis.Client
	// shared merges concurrent calls into pipelines, so that one disk sync serves many.
	shared *redis.AutoPipeliner
}

// Open connects to Redis, and refuses one that would lose the fleet's data. It writes nothing.
func Open(ctx context.Context, redisURL string) (*Store, error) {
	options, err := parseURL(redisURL)
	if err != nil {
		return nil, fmt.Errorf("the Redis address must look like redis://HOST:PORT or rediss://HOST:PORT: %w", err)
	}
	// Callers retry, or answer 503 at once.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = timeout, timeout, timeout
	s := &Store{client: redis.NewClient(options)}
	if s.shared, err = s.client.AutoPipeline(); err == nil {
		err = s.checkServer(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// parseURL never quotes a password. One with a bare /, ? or # spills into the
// host, path or query, which the parser's errors and a failed dial both quote.
func parseURL(text string) (*redis.Options, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Opaque != "" || parsed.Scheme != "unix" && strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return nil, errors.New("it cannot be read as one; percent-encode any special characters in a password")
	}
	return redis.ParseURL(text)
}

// Close ends the connection.
func (s *Store) Close() error { return s.client.Close() }

// HasMasterKey reports whether a master key has been used with this store.
func (s *Store) HasMasterKey(ctx context.Context) (bool, error) {
	used, err := s.shared.HExists(ctx, metaKey, "master_check").Result()
	return used, unavailable(err)
}

// Init marks an empty store with the format and the master key's check, and compares them with any other.
func (s *Store) Init(ctx context.Context, masterCheck string) error {
	stored, err := s.run(ctx, initScript, []string{metaKey, eventsKey}, Format, masterCheck)
	if err != nil {
		return err
	}
	if format := stored.number(); format != Format {
		return fmt.Errorf("this Redis holds a fleet in format %d, and this gateway reads format %d; upgrade the gateway", format, Format)
	}
	if stored.text() != masterCheck {
		return ErrWrongMasterKey
	}
	return nil
}

// Time reads Redis's clock, which is the fleet's.
func (s *Store) Time(ctx context.Context) (time.Time, error) {
	now, err := s.client.Time(ctx).Result()
	return now, unavailable(err)
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// The client would otherwise print every failed dial; its errors reach us anyway.
type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, values ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, values...))
}

func init() { redis.SetLogger(debugLog{}) }
