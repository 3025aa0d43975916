package memories_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

var roomy = gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}}

// rig is a gateway with one agent, Ari, who has a persona.
type rig struct {
	*gatewaytest.Gateway
	t   *testing.T
	ari sandbox.Account
}

func enrol(t *testing.T, g *gatewaytest.Gateway) rig {
	r := rig{g, t, g.AddWorld("Ari")[0]}
	g.Sandbox.SetPersona(r.ari.ID)
	return r
}

func start(t *testing.T) rig {
	t.Parallel()
	return enrol(t, gatewaytest.Start(t, roomy))
}

func eachDialect(t *testing.T, test func(*testing.T, rig)) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) { test(t, enrol(t, g)) })
}

func note(title string) resource.NewMemory {
	return resource.NewMemory{Stage: cradle.StageChoice, Title: title, Summary: "Private words of " + title}
}

func (r rig) try(memory resource.NewMemory) (resource.Memory, error) {
	return r.Client.SaveMemory(r.t.Context(), "Ari", memory, "", 0)
}

func (r rig) save(memory resource.NewMemory) resource.Memory {
	r.t.Helper()
	saved, err := r.try(memory)
	require.NoError(r.t, err)
	require.True(r.t, saved.Verified, "%+v", saved)
	return saved
}

// kept requires an error that names a draft, and gives the draft's ID.
func (r rig) kept(code resource.Code, err error) string {
	r.t.Helper()
	refusal, _ := errors.AsType[*resource.Error](err)
	require.Equal(r.t, code, gatewaytest.CodeOf(err), "%v", err)
	return refusal.Detail.Draft
}

func (r rig) drafts() []resource.Memory {
	drafts, err := r.Client.Drafts(r.t.Context(), "Ari")
	require.NoError(r.t, err)
	return drafts.Memories
}

func (r rig) calls(op cradle.Op) (n int) {
	for _, call := range r.Ledger(r.ari).Calls {
		if call.Op == op {
			n++
		}
	}
	return n
}

func (r rig) fault(f sandbox.Faults, ops ...cradle.Op) {
	f.Ops = ops
	r.Sandbox.SetFaults(r.ari.ID, f)
}

func (r rig) token(access resource.MemoryAccess) string {
	token, err := r.Client.IssueToken(r.t.Context(), "Ari", resource.NewToken{Memories: access})
	require.NoError(r.t, err)
	return token.Secret
}

func (r rig) send(token, route, body string) (status int, reply string) {
	method, url, _ := strings.Cut(route, " ")
	if strings.HasPrefix(url, "/") {
		url = r.URL + url
	}
	request, err := http.NewRequestWithContext(r.t.Context(), method, url, strings.NewReader(body))
	require.NoError(r.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "X-Cradle-Tower": {"v1"}}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(content)
}
