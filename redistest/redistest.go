// Package redistest gives each test a Redis of its own, and finds the programs that tests need.
package redistest

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/localredis"
)

// URL starts an empty Redis that lasts as long as the test: a real one if it is
// installed, else the in-process one. Under CI only a real one will do.
func URL(t testing.TB) string {
	t.Helper()
	var server *localredis.Server
	var err error
	if find(t, localredis.Programs) != "" {
		server, err = localredis.Start(t.Context(), t.TempDir())
	} else {
		server, err = localredis.InProcess()
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server.URL()
}

// Program returns the path of the first of names that is on PATH.
// With none there it skips the test, or fails it under CI.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	path := find(t, names)
	if path == "" {
		t.Skipf("needs %s on PATH", strings.Join(names, " or "))
	}
	return path
}

func find(t testing.TB, names []string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("CI is set, so %s must be on PATH", strings.Join(names, " or "))
	}
	return ""
}
