//go:build unix

package runtimes_test

import (
	"context"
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
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// TestMain also lets a test's script run this executable as a runtime that attaches to the sandbox.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "attach" {
		fmt.Println(sandbox.Attach(context.Background(), os.Args[2], os.Getenv("CRADLE_API_KEY"), func() { fmt.Println("attached") }))
		os.Exit(1)
	}
	for _, name := range []string{"GATEWAY_MASTER_KEY", "GATEWAY_ADMIN_TOKEN", "GATEWAY_REDIS", "MODEL_API_KEY", "CRADLE_API_KEY"} {
		_ = os.Setenv(name, "a secret of the gateway")
	}
	gatewaytest.Main(m)
}

const idle = "exec sleep 600"

// rig is a fleet whose own node runs no runtimes, so that every reading and order goes through another node than theirs.
type rig struct {
	*gatewaytest.Gateway
	t        *testing.T
	accounts map[string]sandbox.Account
}

func start(t *testing.T, agents ...string) rig {
	t.Parallel()
	r := rig{gatewaytest.Start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}}), t, map[string]sandbox.Account{}}
	for _, name := range agents {
		r.accounts[name] = r.AddWorld(name)[0]
	}
	return r
}

// node runs a node whose runtimes are a shell script, in which $ATTACH is the command that attaches to the sandbox.
func (r rig) node(dir, script string, settings ...string) (stop func()) {
	self, err := os.Executable()
	require.NoError(r.t, err)
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, "runtime.sh"), []byte(script), 0o600))
	for _, usual := range []string{"stagger: 0s", "backoff: 50ms", "stop_grace: 400ms"} {
		if name, _, _ := strings.Cut(usual, " "); !strings.Contains(strings.Join(settings, " "), name) {
			settings = append(settings, usual)
		}
	}
	return r.AddRuntimeNode(dir, fmt.Sprintf("runtimes:\n  command: [sh, runtime.sh]\n  env: {ATTACH: %q}\n  %s\n",
		self+" attach "+r.SandboxURL, strings.Join(settings, "\n  ")))
}

func (r rig) until(agent string, done func(resource.Runtime) bool) resource.Runtime {
	r.t.Helper()
	return gatewaytest.Until(r.t, func() (resource.Runtime, error) { return r.Client.Runtime(r.t.Context(), agent) }, done)
}

// replaced waits until a runtime runs under another PID.
func (r rig) replaced(old resource.Runtime) resource.Runtime {
	r.t.Helper()
	return r.until(old.PublicID, func(now resource.Runtime) bool { return now.PID != 0 && now.PID != old.PID })
}

func (r rig) order(agent string, order resource.RuntimeOrder) {
	r.t.Helper()
	_, err := r.Client.OrderRuntime(r.t.Context(), agent, order)
	require.NoError(r.t, err)
}

// logged waits until so many lines of an agent's log have a phrase, and returns those, and the whole log.
func (r rig) logged(agent, phrase string, count int) (found, all []resource.RuntimeLine) {
	r.t.Helper()
	all = gatewaytest.Until(r.t, func() (resource.RuntimeLog, error) {
		return r.Client.RuntimeLog(r.t.Context(), agent, resource.RuntimeLogQuery{Limit: resource.MaxPageSize})
	}, func(log resource.RuntimeLog) bool {
		found = slices.DeleteFunc(slices.Clone(log.Lines), func(line resource.RuntimeLine) bool { return !strings.Contains(line.Text, phrase) })
		return len(found) >= count
	}).Lines
	return found, all
}

// printedPIDs waits for so many lines of the form "pid N".
func (r rig) printedPIDs(agent string, count int) (pids []int) {
	r.t.Helper()
	lines, _ := r.logged(agent, "pid ", count)
	for _, line := range lines {
		pid, err := strconv.Atoi(strings.TrimPrefix(line.Text, "pid "))
		require.NoError(r.t, err)
		pids = append(pids, pid)
	}
	return pids
}

func texts(lines []resource.RuntimeLine, source string) (texts []string) {
	for _, line := range lines {
		if line.Source == source {
			texts = append(texts, line.Text)
		}
	}
	return texts
}

func alive(pid int) bool {
	status, err := (&process.Process{Pid: int32(pid)}).Status()
	return err == nil && !slices.Contains(status, process.Zombie)
}

func (r rig) awaitEnd(pid int) {
	r.t.Helper()
	gatewaytest.Until(r.t, func() (bool, error) { return alive(pid), nil }, func(alive bool) bool { return !alive })
}
