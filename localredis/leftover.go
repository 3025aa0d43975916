package localredis

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
)

const serverLockFile = "server.lock"

// clearFolder returns once no server runs in dir, with a lock for the next one to inherit.
//
// The kernel holds that lock for as long as a server lives, so even one that is
// still starting, or has lost its socket, keeps a second away from its files.
// A leftover is asked to leave through the folder's own socket. It is never
// signalled, because a recorded pid may by now be another program's.
func clearFolder(ctx context.Context, dir, socket string) (*os.File, error) {
	lock, err := os.OpenFile(filepath.Join(dir, serverLockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, exitPatience)
	defer cancel()
	for announced := false; ; announced = true {
		locked, err := tryLock(lock)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", lock.Name(), err), lock.Close())
		}
		// A server that obeys hangs up without a reply.
		_, err = ask(ctx, socket, "SHUTDOWN")
		if answered := err == nil || errors.Is(err, io.EOF); locked && !answered {
			return lock, nil
		}
		if !announced {
			slog.Info("shutting down a Redis that an earlier gateway left", "folder", dir)
		}
		if err := pause(ctx, pollInterval); err != nil {
			return nil, errors.Join(stillRunning(dir, err), lock.Close())
		}
	}
}

func stillRunning(dir string, cause error) error {
	hint := ""
	if pid, err := os.ReadFile(filepath.Join(dir, pidFile)); err == nil {
		hint = fmt.Sprintf(" (it gave its pid as %s)", bytes.TrimSpace(pid))
	}
	return fmt.Errorf("a Redis that an earlier gateway left in %s has not shut down; stop it%s and try again: %w", dir, hint, cause)
}
