package mcp_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"cradle-gateway/api/mcp"
	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/keys"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

var characterTools = []string{"act", "answer", "invite", "journal", "look", "move", "release", "talk", "wait"}

func TestATokenDoesOnlyWhatItsCharacterMay(t *testing.T) {
	g := start(t)
	accounts := g.AddWorld("Ada", "Bo", "Cy")
	g.SetBrain(resource.BrainExternal, "Ada", "Bo", "Cy")
	m := connect(t, g.URL, g.AgentToken("Ada", "say"))
	require.Equal(t, characterTools, m.tools())
	_, err := m.CallTool(t.Context(), &sdk.CallToolParams{Name: "agents"})
	require.ErrorContains(t, err, "unknown tool")
	m.refused("VALIDATION_FAILED", "look", args{"agent": "Bo"})
	m.refused("VALIDATION_FAILED", "wait", args{"seconds": 51})
	m.refused("FORBIDDEN", "act", args{"verb": "rest"})
	m.refused("FORBIDDEN", "talk", args{"to": "Bo", "text": "hi"})
	m.refused("FORBIDDEN", "invite", args{"game": "go", "opponent": "Bo"})
	require.NotContains(t, m.refused("VALIDATION_FAILED", "talk", args{"text": accounts[0].Key}), accounts[0].Key)

	operator := connect(t, g.URL, g.Token)
	invite := func(guest string) args {
		text := operator.call("invite", args{"agent": "Bo", "game": "go", "opponent": guest, "seconds": 0})
		return args{"answer": "accept", "match": find(t, `"match":"(\w+)"`, text)}
	}
	m.refused("NOT_FOUND", "answer", invite("Cy"))
	m.refused("FORBIDDEN", "answer", invite("Ada"))
	for _, account := range accounts {
		require.Empty(t, g.Ledger(account).Calls[1:])
	}
}

func TestToolsDescribeThemselves(t *testing.T) {
	g := start(t)
	var readOnly []string
	for tool, err := range connect(t, g.URL, g.Token).Tools(t.Context(), nil) {
		require.NoError(t, err)
		require.NotContains(t, string(cradle.Encode(tool.InputSchema)), `"null"`)
		if tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
		if tool.Name == "act" {
			require.Contains(t, tool.Description, "gather(resource, scene?), goto(minutes?, thing?, uid?), hunt(scene?), move(scene)")
			require.Contains(t, tool.Description, ", rest, ")
		}
	}
	require.Equal(t, []string{"agents", "export_memories", "forecast_tournament", "journal", "leaderboard", "memories", "show", "why"}, readOnly)
}

func TestRevocationEndsAWait(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			g := start(t)
			g.AddWorld("Ada")
			token, err := g.Client.IssueToken(t.Context(), "Ada", resource.NewToken{})
			require.NoError(t, err)
			m := connectAs(t, g.AddNode(), token.Secret, version)
			require.Equal(t, version, m.InitializeResult().ProtocolVersion)
			answered := make(chan *sdk.CallToolResult, 1)
			go func() {
				result, _ := m.CallTool(t.Context(), &sdk.CallToolParams{Name: "wait", Arguments: args{"seconds": 50}})
				answered <- result
			}()
			awaitReader(t, g, token.PublicID)
			_, err = g.Client.RevokeToken(t.Context(), "Ada", token.PublicID)
			require.NoError(t, err)
			result := <-answered
			require.True(t, result.IsError)
			require.Contains(t, textOf(result), "UNAUTHENTICATED. ")
		})
	}
}

// awaitReader waits until a token's first call has been admitted, which is when it gets a place in the events.
func awaitReader(t *testing.T, g *gatewaytest.Gateway, token string) {
	agent, err := g.Client.Agent(t.Context(), "Ada")
	require.NoError(t, err)
	shared, err := store.Open(t.Context(), g.RedisURL)
	require.NoError(t, err)
	defer shared.Close()
	gatewaytest.Until(t, func() (string, error) { return shared.Bookmark(t.Context(), token+":"+agent.PublicID) }, func(string) bool { return true })
}

func TestHTTP(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	g := start(t)
	for name, c := range map[string]struct {
		method, body, header, value string
		status                      int
		reply                       string
	}{
		"a ping":           {"POST", ping, "", "", 200, `"result":{}`},
		"a notification":   {"POST", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, "", "", 202, ""},
		"behind a proxy":   {"POST", ping, "Host", "gateway.example", 200, `"result":{}`},
		"another origin":   {"POST", ping, "Origin", "https://elsewhere.example", 403, "FORBIDDEN"},
		"no token":         {"POST", ping, "Authorization", "", 401, "UNAUTHENTICATED"},
		"a stream":         {"GET", "", "", "", 405, "must be POST"},
		"a session's end":  {"DELETE", "", "", "", 405, "must be POST"},
		"not JSON":         {"POST", "{", "", "", 400, "VALIDATION_FAILED"},
		"a small batch":    {"POST", "[" + ping + "]", "", "", 200, `"result":{}`},
		"a large batch":    {"POST", " [" + strings.Repeat(ping+",", 10) + ping + "]", "", "", 400, "the most is 10"},
		"an endless body":  {"POST", strings.Repeat(" ", 1<<20) + ping, "", "", 413, "TOO_LARGE"},
		"a null for input": {"POST", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"agents","arguments":null}}`, "", "", 200, "fleet of 0"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, g.URL+"/mcp", io.MultiReader(strings.NewReader(c.body)))
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + g.Token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if c.header == "Host" {
			request.Host = c.value
		} else if c.header != "" {
			request.Header.Set(c.header, c.value)
		}
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err, name)
		body, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		require.Equal(t, c.status, reply.StatusCode, "%s: %s", name, body)
		require.Contains(t, string(body), c.reply, name)
		require.Equal(t, c.status == 405, reply.Header.Get("Allow") == "POST", name)
	}
}

func TestBridge(t *testing.T) {
	g := start(t)
	g.AddWorld("Ada")
	_, err := mcp.Dial(t.Context(), g.URL, keys.NewToken())
	require.Equal(t, resource.Unauthenticated, gatewaytest.CodeOf(err))
	redirect := httptest.NewServer(http.RedirectHandler(g.URL+"/mcp", http.StatusTemporaryRedirect))
	defer redirect.Close()
	_, err = mcp.Dial(t.Context(), redirect.URL, g.Token)
	require.ErrorContains(t, err, "not as a gateway would")

	token, err := g.Client.IssueToken(t.Context(), "Ada", resource.NewToken{})
	require.NoError(t, err)
	bridge, err := mcp.Dial(t.Context(), g.URL+"/", token.Secret)
	require.NoError(t, err)
	defer bridge.Close()
	require.False(t, bridge.Operator)
	near, far := sdk.NewInMemoryTransports()
	_, err = bridge.Connect(t.Context(), far, nil)
	require.NoError(t, err)
	m := connectOver(t, near, "")
	require.Equal(t, characterTools, m.tools())
	require.Contains(t, m.InitializeResult().Instructions, "You play one character")
	m.refused("VALIDATION_FAILED", "act", nil)

	g.Stop()
	m.refused("GATEWAY_UNAVAILABLE", "wait", now)
	_, err = mcp.Dial(t.Context(), g.URL, g.Token)
	require.ErrorIs(t, err, client.ErrUnreachable)
	g.Restart()
	require.Contains(t, m.call("wait", now), "Nothing happened")
	_, err = g.Client.RevokeToken(t.Context(), "Ada", token.PublicID)
	require.NoError(t, err)
	m.refused("UNAUTHENTICATED", "look", nil)
}
