package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// serveRuntimes runs a gateway whose runtime, like a browser, has a process in a session of its own. That one is deaf to SIGTERM.
func (s *site) serveRuntimes() *node {
	redistest.Program(s.t, "setsid")
	path := filepath.Join(filepath.Dir(s.dataDir), "gateway.yaml")
	script := `(trap '' TERM; setsid sleep 600 & echo $! > "$CRADLE_GAME_PROFILE/browser"); exec "$0" runtimes stand-in "$1"`
	text := fmt.Sprintf("runtimes: {command: [sh, -c, %q, %q, %q], all: true, stagger: 0s, stop_grace: 400ms}", script, program, s.env["GATEWAY_CRADLE"])
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return s.serve("--config", path)
}

// family waits for Ari's runtime to be other than an earlier one, and gives its program, its browser and its warden.
func (s *site) family(n *node, earlier []*process.Process) []*process.Process {
	runtime := gatewaytest.Until(s.t, func() (resource.Runtime, error) { return n.Runtime(s.t.Context(), "Ari") }, func(r resource.Runtime) bool {
		name, _ := (&process.Process{Pid: int32(r.PID)}).Name()
		return r.Processes == 2 && name == "gateway" && (earlier == nil || int32(r.PID) != earlier[0].Pid)
	})
	written, err := os.ReadFile(filepath.Join(runtime.Profile, "browser"))
	require.NoError(s.t, err)
	browser, err := strconv.Atoi(strings.TrimSpace(string(written)))
	require.NoError(s.t, err)
	tool := &process.Process{Pid: int32(runtime.PID)}
	warden, err := tool.Parent()
	require.NoError(s.t, err)
	family := []*process.Process{tool, {Pid: int32(browser)}, warden}
	require.Equal(s.t, 3, living(family))
	return family
}

func living(family []*process.Process) (count int) {
	for _, p := range family {
		if status, err := p.Status(); err == nil && !slices.Contains(status, process.Zombie) {
			count++
		}
	}
	return count
}

func TestNoRuntimeOutlivesAKilledGateway(t *testing.T) {
	s := newSite(t, sandbox.Options{})
	s.env["GATEWAY_REDIS"] = redistest.URL(t)
	n := s.serveRuntimes()
	ari := s.add(sandbox.Character{Name: "Ari"})[0]
	first := s.family(n, nil)
	n.kill()
	gatewaytest.Until(t, func() (int, error) { return living(first), nil }, func(count int) bool { return count == 0 })

	// Killed together with its warden, it leaves a browser that the next gateway ends.
	n = s.serveRuntimes()
	second := s.family(n, first)
	require.NoError(t, second[2].Suspend())
	require.NoError(t, n.cmd.Process.Kill())
	require.NoError(t, second[2].Kill())
	n.kill()
	require.Equal(t, 1, living(second[1:2]))
	n = s.serveRuntimes()
	third := s.family(n, second)
	require.Zero(t, living(second))

	require.Regexp(t, `Ari +running .* MiB(.|\n)*online +1 of 10`, s.must("", "runtimes"))
	require.Regexp(t, `State +stopped`, s.must("", "runtimes", "stop", "Ari", "--wait"))
	require.Zero(t, living(third))
	require.Contains(t, s.must("", "runtimes", "start", "--all", "--wait"), "1 told to start, 0 failed")
	log := s.must("", "runtimes", "log", "Ari")
	require.Regexp(t, `stdout +Attached to the sandbox`, log)
	require.NotContains(t, log+n.log(), ari.Key)

	last := s.family(n, third)
	require.NoError(t, n.stop())
	require.Zero(t, living(last))
}
