package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestTheDemoShowsVisitorsNoMemory(t *testing.T) {
	s := start(t, gatewaytest.Options{DemoCode: demoCode, Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	mira := s.AddWorld("mira")[0]
	s.Sandbox.SetPersona(mira.ID)
	_, err := s.Client.SaveMemory(t.Context(), "mira", resource.NewMemory{Stage: "shared", Title: "<b>Secret</b>", Summary: "Secret"}, "", 0)
	require.NoError(t, err)
	calls := len(s.Ledger(mira).Calls)

	require.Contains(t, s.page("/agents/mira/memories"), "&lt;b&gt;Secret")
	for path, status := range map[string]int{"/agents/mira": 200, "/agents/mira/memories": 303, "/agents/mira/memories/export?revision=1": 401} {
		got := s.send(get, path, nobody, nil)
		require.Equal(t, status, got.status, path)
		require.NotContains(t, got.body, "Secret")
	}
	_, status := s.dial("/live/agents/mira/memories", nobody)
	require.Equal(t, 401, status)
	require.Len(t, s.Ledger(mira).Calls, calls, "to look at the page calls nobody")
	require.Contains(t, s.send(get, "/agents/mira/memories/export?revision=1", s.bearer(), nil).body, "cradle-companion-return-v1")
}

func TestAMemoryFromTheBrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	mira := s.AddWorld("mira")[0]
	b := openBrowser(t, s)
	b.signIn("/agents/mira/memories")
	b.fill("#new-summary", "Tea")
	b.click("#save-memory")
	b.sees("#new-title-problem", "Title must not be blank")
	b.fill("#new-title", "Us")
	b.click("#save-memory")
	b.sees("#drafts", "without a persona")

	b.click("#open-publishing")
	b.fill(`[name="persona.name"]`, "M")
	b.click("#publish .primary")
	b.sees("#publish", "Consent must be true")
	require.Zero(t, s.Ledger(mira).PersonaRevision)
	b.click(`[name="public_profile"]`)
	b.click("#publish .primary")
	b.sees("#persona", "Revision 1")
	b.expect(`document.querySelector("dialog[open]")`, "null")

	b.click("#drafts [data-opens]")
	b.click("#drafts dialog .primary")
	b.sees("#memory-1", "Verified")
	b.click("#memory-1 input")
	b.run(`navigator.clipboard.writeText = async (text) => { window.copied = text }; 0`)
	b.click("#export-text")
	b.expect(`window.copied`, `Summary: "Tea"`)
	b.click("#choose")
	b.sees("#chosen", "Us")
	b.accessible()
}
