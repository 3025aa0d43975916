package gatewaytest

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/stretchr/testify/require"

	"cradle-gateway/config"
	"cradle-gateway/orchestrator/runtimes"
	"cradle-gateway/resource"
)

// AddRuntimeNode runs one more node, with a data folder and the text of a config file, until stop or the end of the test.
// The file is put in that folder.
func (g *Gateway) AddRuntimeNode(dataDir, configText string) (stop func()) {
	g.t.Helper()
	path := filepath.Join(dataDir, "gateway.yaml")
	require.NoError(g.t, os.WriteFile(path, []byte(configText), 0o600))
	file, err := config.Load(path)
	require.NoError(g.t, err)
	g.options.Runtimes = runtimes.Options{Settings: file.Runtimes(), DataDir: dataDir}
	_, _, stop = g.runNode("127.0.0.1:0")
	g.options.Runtimes = runtimes.Options{}
	stop = sync.OnceFunc(stop)
	g.t.Cleanup(stop)
	return stop
}

// AwaitRuntime waits until an agent's runtime is in a state, with no order pending.
func (g *Gateway) AwaitRuntime(agent string, state resource.RuntimeState) resource.Runtime {
	g.t.Helper()
	return Until(g.t, func() (resource.Runtime, error) { return g.Client.Runtime(g.t.Context(), agent) }, func(r resource.Runtime) bool {
		return r.State == state && !r.OrderPending && (state != resource.RuntimeRunning || r.PID != 0)
	})
}

// AwaitRuntimeNodes waits until so many nodes are listed, and returns them.
func (g *Gateway) AwaitRuntimeNodes(count int) []resource.RuntimeNode {
	g.t.Helper()
	return Until(g.t, func() (resource.RuntimeList, error) { return g.Client.Runtimes(g.t.Context(), resource.Page{}) },
		func(list resource.RuntimeList) bool { return len(list.Nodes) == count }).Nodes
}
