//go:build unix

package runtimes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/keys"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

func TestARuntimeGetsItsKeyAndFolderAndBringsItsWorldOnline(t *testing.T) {
	r, dir := start(t, "Ari", "Bo"), t.TempDir()
	ari := r.accounts["Ari"]
	r.Sandbox.SetOnline(time.Now(), ari.ID, false)
	r.node(dir, `env > "$CRADLE_GAME_PROFILE/env"; exec $ATTACH`, "agents: [ari]")
	r.logged("Ari", "attached", 1)
	shown := r.until("Ari", func(now resource.Runtime) bool { return now.Processes == 1 && now.MemoryBytes > 1<<20 })
	require.Equal(t, filepath.Join(dir, "profiles", ari.ID), shown.Profile)
	require.Equal(t, resource.RuntimeOff, r.AwaitRuntime("Bo", resource.RuntimeOff).State)

	env, err := os.ReadFile(filepath.Join(shown.Profile, "env"))
	require.NoError(t, err)
	require.Subset(t, strings.Split(string(env), "\n"), []string{"CRADLE_API_KEY=" + ari.Key, "CRADLE_GAME_PROFILE=" + shown.Profile, "PATH=" + os.Getenv("PATH")})
	require.Equal(t, 1, strings.Count(string(env), ari.Key))
	require.NotContains(t, string(env), "a secret of the gateway")
	program := &process.Process{Pid: int32(shown.PID)}
	warden, err := program.Parent()
	require.NoError(t, err)
	for _, read := range []func() ([]string, error){program.CmdlineSlice, warden.CmdlineSlice, warden.Environ} {
		words, err := read()
		require.NoError(t, err)
		require.NotContains(t, strings.Join(words, " "), ari.Key)
		require.NotContains(t, strings.Join(words, " "), "a secret of the gateway")
	}

	require.Len(t, r.Ledger(ari).Calls, 1, "only the key's check has called Cradle")
	r.Submit("Ari", `{"id":"hi","verb":"say","args":{"text":"hi"}}`)
	require.EqualValues(t, "completed", r.Ended("Ari", "hi").Phase)
}

func TestARuntimeThatCrashesIsRestartedEverMoreSlowly(t *testing.T) {
	r := start(t, "Ari")
	r.node(t.TempDir(), `sleep 600 & echo "pid $!"; echo "no browser" >&2; exit 3`, "all: true")
	starts, all := r.logged("Ari", "starting", 5)
	for i, least := range []int64{50, 100, 200, 400} {
		require.GreaterOrEqual(t, starts[i+1].At.Sub(starts[i].At).Milliseconds(), least)
	}
	require.Contains(t, texts(all, "stderr"), "no browser")
	require.False(t, alive(r.printedPIDs("Ari", 1)[0]), "what it had started ends with it")
	shown := r.AwaitRuntime("Ari", resource.RuntimeBackoff)
	require.Equal(t, "it exited with status 3", shown.LastFailure)
	require.GreaterOrEqual(t, shown.Failures, 4)
	require.NotNil(t, shown.RetryAt)
}

func TestAnOrderEndsABackoff(t *testing.T) {
	r := start(t, "Ari")
	r.node(t.TempDir(), `mkdir once && kill -SEGV $$; `+idle, "all: true", "backoff: 1h")
	require.Contains(t, r.AwaitRuntime("Ari", resource.RuntimeBackoff).Detail, "signal 11")
	r.order("Ari", resource.RestartRuntime)
	require.Equal(t, 1, r.AwaitRuntime("Ari", resource.RuntimeRunning).Failures)
}

func TestARuntimeThatHangsIsKilledOnceItsSessionFindsItOffline(t *testing.T) {
	r := start(t, "Ari", "Bo")
	r.node(t.TempDir(), "exec $ATTACH", "all: true", "offline_after: 100ms")
	r.logged("Ari", "attached", 1)
	hung, well := r.AwaitRuntime("Ari", resource.RuntimeRunning), r.AwaitRuntime("Bo", resource.RuntimeRunning)
	require.NoError(t, syscall.Kill(hung.PID, syscall.SIGSTOP))
	r.Submit("Ari", `{"verb":"wait","args":{"minutes":60}}`, `{"verb":"wait","args":{"minutes":60}}`)
	r.Submit("Bo", `{"verb":"wait","args":{"minutes":60}}`)

	require.Contains(t, r.replaced(hung).LastFailure, "it stayed offline")
	require.False(t, alive(hung.PID))
	r.logged("Ari", "attached", 2)
	require.Equal(t, well.PID, r.AwaitRuntime("Bo", resource.RuntimeRunning).PID)
}

func TestTheLogHoldsNoKeyHoweverItIsPrinted(t *testing.T) {
	r := start(t, "Ari", "Bo")
	key := r.accounts["Ari"].Key
	r.node(t.TempDir(), fmt.Sprintf(`
		head=$(echo $CRADLE_API_KEY | cut -c-20); tail=$(echo $CRADLE_API_KEY | cut -c21-)
		echo "whole $CRADLE_API_KEY."
		printf 'split %%s' $head; echo between >&2; sleep 0.1; echo "$tail."
		printf 'coloured %%s\033[31m%%s\033[0m.\r\n' $head $tail
		printf 'wrapped %%s\n%%s.\n' $head $tail
		printf '%%0990d%%s%%09000d\n' 0 $CRADLE_API_KEY 0
		echo "theirs %s"; echo "ours %s"
		printf '\377 <b>한글</b>\n'
		printf 'cut short %%s' $head`, r.accounts["Bo"].Key, keys.NewToken()), "agents: [Ari]", "backoff: 1h")
	_, all := r.logged("Ari", "it exited", 1)
	const withheld = "[a line is left out: it holds another agent's key, or a token]"
	require.Equal(t, []string{
		"whole [redacted].", "split [redacted].", "coloured [redacted].", "wrapped [redacted]", "[redacted].",
		strings.Repeat("0", 990) + "[redacted]…", withheld, withheld, "\ufffd <b>한글</b>", "cut short [redacted]",
	}, texts(all, "stdout"))
	require.Equal(t, []string{"between"}, texts(all, "stderr"))
	require.NotContains(t, r.Log(), key)

	rest, err := r.Client.RuntimeLog(t.Context(), "Ari", resource.RuntimeLogQuery{After: all[2].Position, Limit: 3})
	require.NoError(t, err)
	require.Equal(t, resource.RuntimeLog{Lines: all[3:6], Position: all[5].Position}, rest)
	last, err := r.Client.RuntimeLog(t.Context(), "Ari", resource.RuntimeLogQuery{Limit: 2})
	require.NoError(t, err)
	require.Equal(t, all[len(all)-2:], last.Lines)
}

func TestAFloodKeepsItsLastLinesAndTheLogItsBound(t *testing.T) {
	r := start(t, "Ari")
	r.node(t.TempDir(), `seq 3000; echo "last words"`, "all: true", "backoff: 1h")
	_, all := r.logged("Ari", "it exited", 1)
	printed := texts(all, "stdout")
	require.Equal(t, []string{"3000", "last words"}, printed[len(printed)-2:])
	r.logged("Ari", "came too fast", 1)

	kept, id := r.Server.Services.Fleet.Store, r.accounts["Ari"].ID
	require.NoError(t, kept.AppendRuntimeLogs(t.Context(), map[string][]store.LogLine{id: make([]store.LogLine, store.RuntimeLogLines)}))
	lines, err := kept.RuntimeLog(t.Context(), id, nil, 2*store.RuntimeLogLines)
	require.NoError(t, err)
	require.Len(t, lines, store.RuntimeLogLines)
}

// stubborn leaves an orphan in a session of its own, and neither it nor the script heeds a request to end.
const stubborn = `trap '' TERM; (setsid sleep 600 & echo "pid $!"); echo "pid $$"; exec sleep 600`

func TestStoppingEndsTheWholeFamily(t *testing.T) {
	redistest.Program(t, "setsid")
	r := start(t, "Ari")
	r.node(t.TempDir(), stubborn, "all: true")
	pids := r.printedPIDs("Ari", 2)
	r.until("Ari", func(now resource.Runtime) bool { return now.Processes == 2 })
	r.order("Ari", resource.StopRuntime)
	require.Zero(t, r.AwaitRuntime("Ari", resource.RuntimeStopped).Failures)
	require.Equal(t, []bool{false, false}, []bool{alive(pids[0]), alive(pids[1])})
}

func TestAKilledWardenLeavesNothingBesideTheNextRun(t *testing.T) {
	redistest.Program(t, "setsid")
	r := start(t, "Ari")
	r.node(t.TempDir(), stubborn, "all: true")
	pids := r.printedPIDs("Ari", 2)
	first := r.until("Ari", func(now resource.Runtime) bool { return now.Processes == 2 })
	warden, err := (&process.Process{Pid: int32(first.PID)}).Parent()
	require.NoError(t, err)
	require.NoError(t, warden.Kill())
	require.Contains(t, r.replaced(first).LastFailure, "lost its warden")
	require.Equal(t, []bool{false, false}, []bool{alive(pids[0]), alive(pids[1])})
}

func TestARuntimeMaySaveBeforeItEnds(t *testing.T) {
	r := start(t, "Ari")
	stop := r.node(t.TempDir(), `trap 'sleep 0.1; echo saved; exit 0' TERM; echo ready; sleep 600 & wait`, "all: true", "stop_grace: 2m")
	r.logged("Ari", "ready", 1)
	stop()
	_, all := r.logged("Ari", "saved", 1)
	require.Equal(t, []string{"stopping: the gateway is shutting down", "it exited with status 0"}, texts(all, "gateway")[1:])
}

func TestARuntimeFollowsItsAgentsNameKeyAndRemoval(t *testing.T) {
	r, dir := start(t, "Ari"), t.TempDir()
	r.node(dir, `echo $CRADLE_API_KEY > key; echo ready; `+idle, "profiles: {Ari: saves/first}")
	first := r.AwaitRuntime("Ari", resource.RuntimeRunning)
	r.logged("Ari", "ready", 1)
	_, err := r.Client.RenameAgent(t.Context(), "Ari", "Aria")
	require.NoError(t, err)
	key := r.Sandbox.IssueKey(first.PublicID)
	_, err = r.Client.ChangeAgent(t.Context(), "Aria", resource.AgentChange{Key: &key})
	require.NoError(t, err)

	second := r.replaced(first)
	_, all := r.logged("Aria", "ready", 2)
	require.Equal(t, "stopping: its key was replaced", texts(all, "gateway")[1])
	require.Equal(t, filepath.Join(dir, "saves", "first"), second.Profile)
	given, err := os.ReadFile(filepath.Join(dir, "key"))
	require.NoError(t, err)
	require.Equal(t, key+"\n", string(given))

	_, err = r.Client.RemoveAgent(t.Context(), "Aria")
	require.NoError(t, err)
	r.awaitEnd(second.PID)
	require.DirExists(t, second.Profile)
	list, err := r.Client.Runtimes(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Empty(t, list.Runtimes)
}

func TestARejectedKeyHoldsBackTheNextStart(t *testing.T) {
	r := start(t, "Ari")
	r.Sandbox.RevokeKey(r.accounts["Ari"].ID)
	r.Submit("Ari", `{"verb":"rest"}`)
	gatewaytest.Until(t, func() (resource.Agent, error) { return r.Client.Agent(t.Context(), "Ari") },
		func(a resource.Agent) bool { return a.State == resource.KeyRejected })
	r.node(t.TempDir(), idle, "all: true")
	require.Contains(t, r.AwaitRuntime("Ari", resource.RuntimeBlocked).Detail, "replace the key")
	_, err := r.Client.ChangeAgent(t.Context(), "Ari", resource.AgentChange{Key: new(r.Sandbox.IssueKey(r.accounts["Ari"].ID))})
	require.NoError(t, err)
	r.AwaitRuntime("Ari", resource.RuntimeRunning)
}
