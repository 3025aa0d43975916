//go:build unix && !linux

package localredis

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// processAttributes keep the terminal's Ctrl-C from the server.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// shortAlias links to dir from a private temporary folder.
func shortAlias(dir string) (alias string, release func() error, err error) {
	private, err := os.MkdirTemp("", "gateway")
	if err != nil {
		return "", nil, err
	}
	alias, release = filepath.Join(private, "redis"), func() error { return os.RemoveAll(private) }
	if err := os.Symlink(dir, alias); err != nil {
		return "", nil, errors.Join(err, release())
	}
	return alias, release, nil
}
