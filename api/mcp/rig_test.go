package mcp_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

var roomy = gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}}

type args = map[string]any

// model is an MCP client.
type model struct {
	*sdk.ClientSession
	t testing.TB
}

type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func connect(t testing.TB, url, token string) model { return connectAs(t, url, token, "") }

func connectAs(t testing.TB, url, token, version string) model {
	return connectOver(t, &sdk.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: withToken(token)}}, version)
}

func connectOver(t testing.TB, transport sdk.Transport, version string) model {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return model{session, t}
}

func start(t *testing.T) *gatewaytest.Gateway {
	t.Parallel()
	return gatewaytest.Start(t, roomy)
}

// player adds an agent in a world of its own, and connects with its token.
func player(t testing.TB, g *gatewaytest.Gateway, name string) (model, sandbox.Account) {
	account := g.AddWorld(name)[0]
	return playAs(t, g, name), account
}

func playAs(t testing.TB, g *gatewaytest.Gateway, name string) model {
	g.SetBrain(resource.BrainExternal, name)
	return connect(t, g.URL, g.AgentToken(name))
}

func textOf(result *sdk.CallToolResult) string { return result.Content[0].(*sdk.TextContent).Text }

func (m model) try(tool string, arguments args) (text string, failed bool) {
	m.t.Helper()
	result, err := m.CallTool(m.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(m.t, err)
	m.t.Logf("%s %v\n%s", tool, arguments, textOf(result))
	return textOf(result), result.IsError
}

func (m model) call(tool string, arguments args) string {
	m.t.Helper()
	text, failed := m.try(tool, arguments)
	require.False(m.t, failed, text)
	return text
}

func (m model) refused(code, tool string, arguments args) string {
	m.t.Helper()
	text, failed := m.try(tool, arguments)
	require.True(m.t, failed && strings.HasPrefix(text, code+". "), text)
	return text
}

// hear waits until something is said of the wanted kind, and returns all that it was told meanwhile.
func (m model) hear(wanted string) (all string) {
	m.t.Helper()
	for deadline := time.Now().Add(gatewaytest.Patience); !strings.Contains(all, wanted); {
		require.True(m.t, time.Now().Before(deadline), all)
		all += m.call("wait", nil) + "\n"
	}
	return all
}

func (m model) tools() (names []string) {
	for tool, err := range m.Tools(m.t.Context(), nil) {
		require.NoError(m.t, err)
		names = append(names, tool.Name)
	}
	return names
}

func find(t testing.TB, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	require.NotNil(t, match, "%s is not in %s", pattern, text)
	return match[1]
}

// ownWords is an answer less all that is marked as untrusted.
func ownWords(text string) string {
	return regexp.MustCompile(`(?s)<untrusted>.*?</untrusted>`).ReplaceAllString(text, "")
}
