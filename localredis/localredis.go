// Package localredis gives the gateway a Redis of its own when the operator
// names none: a durable one in the data folder, or one in memory for the demo.
package localredis

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/gofrs/flock"
)

// ErrInUse means that a running gateway has the data folder.
var ErrInUse = errors.New("another gateway is using the data folder")

const (
	firstRestartDelay = 100 * time.Millisecond
	maxRestartDelay   = 10 * time.Second
)

// Server is a Redis that lasts until Close.
type Server struct {
	url   string
	close func() error
}

// URL is the server's address, in the form that go-redis parses.
func (s *Server) URL() string { return s.url }

// Close stops the server and waits until it has gone. It may be called twice.
func (s *Server) Close() error { return s.close() }

// InProcess starts a Redis in memory, which needs nothing installed and keeps nothing.
// Any local user can reach a loopback port, so its URL carries a password.
func InProcess() (*Server, error) {
	password := rand.Text()
	memory := miniredis.NewMiniRedis()
	memory.RequireAuth(password)
	if err := memory.StartAddr("127.0.0.1:0"); err != nil {
		return nil, fmt.Errorf("start the in-process Redis: %w", err)
	}
	address := url.URL{Scheme: "redis", User: url.UserPassword("", password), Host: memory.Addr()}
	return &Server{url: address.String(), close: func() error { memory.Close(); return nil }}, nil
}

// Start runs a Redis in dataDir's "redis" folder, returns once it has loaded its
// data, and restarts it whenever it dies. ctx bounds only the start: the server
// outlives it, so that a gateway that is shutting down can make its last writes.
func Start(ctx context.Context, dataDir string) (*Server, error) {
	dir, err := filepath.Abs(filepath.Join(dataDir, "redis"))
	if err != nil {
		return nil, err
	}
	owner, err := claim(dir)
	if err != nil {
		return nil, err
	}
	socket, releaseSocket, err := socketPath(dir)
	if err != nil {
		return nil, errors.Join(err, owner.Unlock())
	}
	release := func() error { return errors.Join(releaseSocket(), owner.Unlock()) }
	process, err := Launch(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, release())
	}

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- supervise(ctx, dir, process) }()
	address := url.URL{Scheme: "unix", Path: socket}
	return &Server{url: address.String(), close: sync.OnceValue(func() error {
		cancel()
		return errors.Join(<-stopped, release())
	})}, nil
}

// claim makes dir private and takes it for this gateway. The server does not
// inherit the lock, so it is free again the moment the gateway dies.
func claim(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make Redis's folder private: %w", err)
	}
	owner := flock.New(filepath.Join(dir, "gateway.lock"))
	locked, err := owner.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%w %s: stop it, or pass another --data-dir", ErrInUse, filepath.Dir(dir))
	}
	return owner, nil
}

// supervise keeps a server running in dir until ctx ends, and then stops it.
func supervise(ctx context.Context, dir string, process *Process) error {
	delay := firstRestartDelay
	for {
		started := time.Now()
		select {
		case <-ctx.Done():
			return process.Stop()
		case <-process.exited:
		}
		if time.Since(started) > maxRestartDelay {
			delay = firstRestartDelay
		}
		for err := process.failure(); err != nil; process, err = Launch(ctx, dir) {
			if ctx.Err() == nil {
				slog.Error("the local Redis is down", "restart_in", delay, "error", err)
			}
			if pause(ctx, delay) != nil {
				return nil
			}
			delay = min(2*delay, maxRestartDelay)
		}
		slog.Info("the local Redis is back")
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
