//go:build unix

package runtimes_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

func TestStartsAreStaggeredAndCapped(t *testing.T) {
	r := start(t, "Ari", "Bo", "Cy", "Di")
	r.node(t.TempDir(), idle, "all: true", "max: 3", "stagger: 200ms")
	var last time.Time
	for _, name := range []string{"Ari", "Bo", "Cy"} {
		started := *r.AwaitRuntime(name, resource.RuntimeRunning).StartedAt
		require.GreaterOrEqual(t, started.Sub(last), 200*time.Millisecond)
		last = started
	}
	waiting := r.AwaitRuntime("Di", resource.RuntimeWaiting)
	require.Equal(t, []string{"there is no room: runtimes.max is 3", ""}, []string{waiting.Detail, waiting.Node})

	first, err := r.Client.Runtimes(t.Context(), resource.Page{Limit: 3})
	require.NoError(t, err)
	second, err := r.Client.Runtimes(t.Context(), resource.Page{Cursor: *first.NextCursor})
	require.NoError(t, err)
	require.Equal(t, []resource.Runtime{waiting}, second.Runtimes)
	require.Equal(t, []int{4, 3, 3}, []int{first.Total, len(first.Runtimes), first.Nodes[0].Running})

	r.order("Bo", resource.StopRuntime)
	r.AwaitRuntime("Di", resource.RuntimeRunning)
	r.order("Bo", resource.StartRuntime)
	require.Contains(t, r.AwaitRuntime("Bo", resource.RuntimeWaiting).Detail, "no room")
}

func TestOrdersForAllReachOnlyTheListedAndRestartOneAtATime(t *testing.T) {
	r := start(t, "Ari", "Bo", "Cy")
	_, err := r.Client.ChangeAgent(t.Context(), "Ari", resource.AgentChange{Tags: &[]string{"Red"}})
	require.NoError(t, err)
	r.node(t.TempDir(), idle, "tags: [red]")
	ari := r.AwaitRuntime("Ari", resource.RuntimeRunning)
	r.order("Bo", resource.StartRuntime)
	bo := r.AwaitRuntime("Bo", resource.RuntimeRunning)
	orderAll := func(order resource.RuntimeOrder, state resource.RuntimeState) {
		report, err := r.Client.OrderRuntimes(t.Context(), resource.Selection{All: true}, order)
		require.NoError(t, err)
		require.Equal(t, []int{2, 0}, []int{report.Succeeded, report.Failed})
		r.AwaitRuntime("Ari", state)
		r.AwaitRuntime("Bo", state)
	}

	orderAll(resource.RestartRuntime, resource.RuntimeRunning)
	require.False(t, alive(ari.PID) || alive(bo.PID))
	var downs [][]resource.RuntimeLine // starting, stopping, ended, starting
	for _, name := range []string{"Ari", "Bo"} {
		_, all := r.logged(name, "starting", 2)
		downs = append(downs, all)
	}
	require.True(t, !downs[1][1].At.Before(downs[0][3].At) || !downs[0][1].At.Before(downs[1][3].At), "both were down at once: %v", downs)

	orderAll(resource.StopRuntime, resource.RuntimeStopped)
	_, err = r.Client.OrderRuntime(t.Context(), "Ari", resource.RestartRuntime)
	require.EqualError(t, err, "the runtime of Ari is stopped; start it instead")
	orderAll(resource.StartRuntime, resource.RuntimeRunning)
	r.AwaitRuntime("Cy", resource.RuntimeOff)
}

func TestTwoAgentsNeverShareAFolder(t *testing.T) {
	r, dir := start(t, "Ari", "Bo"), t.TempDir()
	// The link leads nowhere yet, so the config file's own check cannot see it.
	require.NoError(t, os.Symlink("save", filepath.Join(dir, "link")))
	r.node(dir, idle, "profiles: {Ari: save, Bo: link}")
	r.AwaitRuntime("Ari", resource.RuntimeRunning)
	taken := func(now resource.Runtime) bool {
		return now.State == resource.RuntimeBlocked && strings.Contains(now.Detail, "the game save of another ID, "+r.accounts["Ari"].ID)
	}
	r.until("Bo", taken)
	r.order("Ari", resource.StopRuntime)
	r.AwaitRuntime("Ari", resource.RuntimeStopped)
	r.order("Bo", resource.RestartRuntime)
	require.True(t, taken(r.AwaitRuntime("Bo", resource.RuntimeBlocked)))
}

func TestTwoFleetsNeverOpenOneFolder(t *testing.T) {
	r, saves := start(t, "Ari"), t.TempDir()
	other := rig{Gateway: gatewaytest.Start(t, gatewaytest.Options{}), t: t}
	require.Equal(t, r.accounts["Ari"].ID, other.AddWorld("Ari")[0].ID)
	stop := r.node(t.TempDir(), idle, "all: true", "profile_dir: "+saves)
	r.AwaitRuntime("Ari", resource.RuntimeRunning)

	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(saves, link))
	other.node(t.TempDir(), idle, "all: true", "profile_dir: "+link)
	require.Contains(t, other.AwaitRuntime("Ari", resource.RuntimeBlocked).Detail, "another runtime has the profile folder open")
	stop()
	other.AwaitRuntime("Ari", resource.RuntimeRunning)
}

func TestAMissingProgramTakesNoRuntimeUntilItIsThere(t *testing.T) {
	r, dir := start(t, "Ari"), t.TempDir()
	r.AddRuntimeNode(dir, "runtimes: {command: [./tool], all: true}")
	blocked := r.AwaitRuntime("Ari", resource.RuntimeBlocked)
	require.Contains(t, blocked.Detail, filepath.Join(dir, "tool")+", cannot be run")
	require.Empty(t, blocked.Node)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tool"), []byte("#!/bin/sh\n"+idle), 0o700))
	r.AwaitRuntime("Ari", resource.RuntimeRunning)
}

func TestARuntimeStaysWithItsNodeUntilItIsMoved(t *testing.T) {
	r, home, away := start(t, "Ari"), t.TempDir(), t.TempDir()
	stop := r.node(home, idle, "all: true")
	first := r.AwaitRuntime("Ari", resource.RuntimeRunning)
	r.node(away, idle, "all: true")
	nodes := r.AwaitRuntimeNodes(2)
	other := nodes[slices.IndexFunc(nodes, func(n resource.RuntimeNode) bool { return n.PublicID != first.Node })]

	stop()
	require.False(t, alive(first.PID))
	// The other node has made a pass since, once it has started a newcomer.
	r.AddWorld("Bo")
	require.Equal(t, other.PublicID, r.AwaitRuntime("Bo", resource.RuntimeRunning).Node)
	require.Contains(t, r.AwaitRuntime("Ari", resource.RuntimeWaiting).Detail, "is not running runtimes")
	r.node(home, idle, "all: true")
	second := r.AwaitRuntime("Ari", resource.RuntimeRunning)
	require.Equal(t, []string{first.Node, first.Profile}, []string{second.Node, second.Profile})
	require.NoDirExists(t, filepath.Join(away, "profiles", first.PublicID))

	for node, refusal := range map[string]string{other.Name: "is the name of several", "nowhere": "must be one that runs runtimes"} {
		_, err := r.Client.MoveRuntime(t.Context(), "Ari", resource.RuntimeMove{Node: node})
		require.ErrorContains(t, err, refusal)
	}
	_, err := r.Client.MoveRuntime(t.Context(), "Ari", resource.RuntimeMove{Node: other.PublicID})
	require.NoError(t, err)
	r.AwaitRuntime("Ari", resource.RuntimeStopped)
	require.False(t, alive(second.PID))
	r.order("Ari", resource.StartRuntime)
	require.Equal(t, filepath.Join(away, "profiles", first.PublicID), r.AwaitRuntime("Ari", resource.RuntimeRunning).Profile)
}

func TestTheNewNodeWaitsUntilTheOldHasClosedTheBrowser(t *testing.T) {
	r, home := start(t, "Ari"), t.TempDir()
	r.node(home, `trap 'until test -e closed; do sleep 0.05; done; exit' TERM; echo ready; sleep 600 & wait`, "all: true", "stop_grace: 5m")
	r.logged("Ari", "ready", 1)
	r.node(t.TempDir(), idle, "agents: [Bo]")
	r.AddWorld("Bo")
	first, nodes := r.AwaitRuntime("Ari", resource.RuntimeRunning), r.AwaitRuntimeNodes(2)
	other := nodes[slices.IndexFunc(nodes, func(n resource.RuntimeNode) bool { return n.PublicID != first.Node })]
	_, err := r.Client.MoveRuntime(t.Context(), "Ari", resource.RuntimeMove{Node: other.PublicID})
	require.NoError(t, err)
	r.order("Ari", resource.StartRuntime)
	require.Equal(t, first.PID, r.AwaitRuntime("Ari", resource.RuntimeStopping).PID)

	require.NoError(t, os.WriteFile(filepath.Join(home, "closed"), nil, 0o600))
	r.replaced(first)
	starts, _ := r.logged("Ari", "starting", 2)
	ends, _ := r.logged("Ari", "it exited", 1)
	require.False(t, starts[1].At.Before(ends[0].At))
}

func TestASilentNodesRuntimeMovesOnlyByForce(t *testing.T) {
	r := start(t, "Ari")
	// What a node that was cut off leaves in the store: no report, and a runtime that it never let go.
	record, err := json.Marshal(map[string]string{"node": "silent", "holder": "silent"})
	require.NoError(t, err)
	require.NoError(t, r.Server.Services.Fleet.Store.Place(t.Context(), r.accounts["Ari"].ID, "", record))
	r.node(t.TempDir(), idle, "all: true")
	move := resource.RuntimeMove{Node: r.AwaitRuntimeNodes(1)[0].Name}
	r.AwaitRuntime("Ari", resource.RuntimeUnknown)

	_, err = r.Client.MoveRuntime(t.Context(), "Ari", move)
	require.ErrorContains(t, err, "force is needed")
	move.Force = true
	_, err = r.Client.MoveRuntime(t.Context(), "Ari", move)
	require.NoError(t, err)
	r.order("Ari", resource.StartRuntime)
	r.AwaitRuntime("Ari", resource.RuntimeRunning)
}

func TestGatewaysThatShareOrCopyADataFolderRunOneBrowser(t *testing.T) {
	r, dir, copied := start(t, "Ari"), t.TempDir(), t.TempDir()
	awaitLog := func(phrase string) {
		gatewaytest.Until(t, func() (string, error) { return r.Log(), nil }, func(log string) bool { return strings.Contains(log, phrase) })
	}
	stop := r.node(dir, idle, "all: true")
	first := r.AwaitRuntime("Ari", resource.RuntimeRunning)
	identity, err := os.ReadFile(filepath.Join(dir, "node.id"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(copied, "node.id"), identity, 0o600))

	r.node(copied, idle, "all: true")
	r.node(dir, idle, "all: true")
	awaitLog("delete node.id from the copy")
	awaitLog("another gateway runs this data folder's runtimes")
	require.Equal(t, first.PID, r.AwaitRuntime("Ari", resource.RuntimeRunning).PID)
	stop()
	require.Equal(t, first.Profile, r.replaced(first).Profile)
	require.NoDirExists(t, filepath.Join(copied, "profiles"))
}

func TestBadOrdersNameTheirCause(t *testing.T) {
	r := start(t, "Ari")
	_, err := r.Client.OrderRuntime(t.Context(), "Ari", resource.StartRuntime)
	require.ErrorContains(t, err, "add a runtimes section")
	_, err = r.Client.OrderRuntime(t.Context(), "Nobody", resource.StopRuntime)
	require.Equal(t, resource.NotFound, gatewaytest.CodeOf(err))
	_, err = r.Client.RuntimeLog(t.Context(), "Ari", resource.RuntimeLogQuery{After: "yesterday"})
	require.EqualError(t, err, "after must be the position of an earlier reply")
	stopped, err := r.Client.OrderRuntime(t.Context(), "Ari", resource.StopRuntime)
	require.NoError(t, err)
	require.Equal(t, resource.RuntimeOff, stopped.State)
}
