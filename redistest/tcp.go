package redistest

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/localredis"
)

// Ports come from below the range that the kernel hands out, so that no
// outgoing connection can take one while its server is down.
const (
	lowestPort = 12000
	portCount  = 20000
)

// Process is a real Redis on a loopback port, which a test can crash and bring back.
type Process struct {
	t       testing.TB
	dir     string
	port    string
	args    []string
	running *localredis.Process
}

// StartTCP starts a Redis that syncs every write and lasts as long as the test.
// extraArgs override its settings, as in "--appendonly", "no". It needs the real program: see Program.
func StartTCP(t testing.TB, extraArgs ...string) *Process {
	t.Helper()
	Program(t, localredis.Programs...)
	p := &Process{t: t, dir: t.TempDir(), port: freePort(t)}
	p.args = append([]string{"--bind", "127.0.0.1", "--port", p.port}, extraArgs...)
	p.launch()
	t.Cleanup(p.Kill)
	return p
}

// URL stays the same across restarts.
func (p *Process) URL() string { return "redis://127.0.0.1:" + p.port }

// Kill ends the server as a crash would, and waits until it has gone.
func (p *Process) Kill() { p.running.Kill() }

// Restart kills the server if it runs, starts it on the same port and files, and waits until it has loaded them.
func (p *Process) Restart() {
	p.t.Helper()
	p.Kill()
	p.launch()
}

func (p *Process) launch() {
	p.t.Helper()
	running, err := localredis.Launch(p.t.Context(), p.dir, p.args...)
	require.NoError(p.t, err)
	p.running = running
}

func freePort(t testing.TB) string {
	t.Helper()
	for attempt := 1; ; attempt++ {
		port := strconv.Itoa(lowestPort + rand.IntN(portCount))
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err == nil {
			require.NoError(t, listener.Close())
			return port
		}
		require.Less(t, attempt, 100, "no free port: %v", err)
	}
}
