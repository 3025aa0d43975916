package localredis

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"time"
)

const (
	socketFile = "redis.sock"
	// maxSocketPath is what macOS and the BSDs allow; Linux allows four bytes more.
	maxSocketPath = 103
	askTimeout    = 2 * time.Second
)

// socketPath gives a path to dir's socket that is short enough to dial, and that is good until release.
func socketPath(dir string) (path string, release func() error, err error) {
	if path = filepath.Join(dir, socketFile); len(path) <= maxSocketPath {
		return path, func() error { return nil }, nil
	}
	alias, release, err := shortAlias(dir)
	if err != nil {
		return "", nil, fmt.Errorf("shorten the path to Redis's socket: %w", err)
	}
	return filepath.Join(alias, socketFile), release, nil
}

// ask sends one inline command and returns the first line of the reply. Silence
// is expected here, where go-redis would retry it and log it.
func ask(ctx context.Context, socket, command string) (string, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(askTimeout)); err != nil {
		return "", err
	}
	if _, err := io.WriteString(conn, command+"\r\n"); err != nil {
		return "", err
	}
	return bufio.NewReader(conn).ReadString('\n')
}
