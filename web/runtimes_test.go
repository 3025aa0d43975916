package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

const talkativeRuntime = `runtimes: {command: [sh, -c, 'echo "<i>key</i> $CRADLE_API_KEY"; exec sleep 600'], agents: [Ari], stagger: 0s}`

func TestOnlyAnOperatorReadsARuntimesLogOrGivesItOrders(t *testing.T) {
	s := start(t, gatewaytest.Options{DemoCode: "open"})
	s.await("/runtimes", "No node runs runtimes")
	key := s.AddWorld("Ari")[0].Key
	s.AddRuntimeNode(t.TempDir(), talkativeRuntime)
	require.NotContains(t, s.await("/runtimes/Ari", "<i>key</i> [redacted]", "Running"), key)
	s.await("/runtimes", "Ari Running", "MiB", "1 /10")

	visited := s.send(http.MethodGet, "/runtimes/Ari", http.Header{}, nil)
	require.Contains(t, words(visited.body), "Running")
	require.NotContains(t, visited.body, "redacted")
	require.Equal(t, http.StatusUnauthorized, s.send(http.MethodPost, "/runtimes/Ari", http.Header{}, url.Values{"order": {"stop"}}).status)
	require.Equal(t, http.StatusBadRequest, s.send(http.MethodPost, "/runtimes", s.bearer(), url.Values{"order": {"dance"}}).status)
	require.Equal(t, http.StatusSeeOther, s.send(http.MethodPost, "/runtimes", s.bearer(), url.Values{"order": {"stop"}}).status)
	s.await("/runtimes", "Ari Stopped")
}

func TestARuntimeIsMovedAndStartedInABrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("Ari")
	s.AddRuntimeNode(t.TempDir(), talkativeRuntime)
	first := s.AwaitRuntime("Ari", resource.RuntimeRunning)
	s.AddRuntimeNode(t.TempDir(), talkativeRuntime)
	s.AwaitRuntimeNodes(2)

	b := openBrowser(t, s)
	b.signIn("/runtimes/Ari")
	b.sees("#runtime-log", "<i>key</i> [redacted]")
	b.accessible()
	b.click("#open-moving")
	b.click("#moving .primary")
	b.sees("#runtime-log", "stopping: it was moved to another node")
	b.click("#start-runtime")
	require.NotEqual(t, first.Node, s.AwaitRuntime("Ari", resource.RuntimeRunning).Node)
	b.sees("#runtime-title", "Running")
}
