package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestASaveCutOffByAKillIsSettledAndItsExportVerifiesOffline(t *testing.T) {
	s := newSite(t, sandbox.Options{Limits: gatewaytest.Roomy, Dialect: sandbox.Nested})
	s.env["GATEWAY_REDIS"] = redistest.StartTCP(t).URL()
	first := s.serve()
	ari := s.add(sandbox.Character{Name: "Ari"})[0]
	output, err := s.run("", "memories", "persona", "Ari", "name=Ari")
	require.Error(t, err)
	require.Contains(t, output, "add --publish")
	s.must("", "memories", "persona", "Ari", "name=Ari", "--publish")

	s.world.SetFaults(ari.ID, sandbox.Faults{LoseReply: 1, Hang: true, Ops: []cradle.Op{sandbox.OpSave}, Count: 1})
	draft, err := first.SaveMemory(t.Context(), "Ari", resource.NewMemory{Stage: cradle.StageShared, Title: "Tea", Summary: "보리차"}, "", time.Millisecond)
	require.NoError(t, err)
	gatewaytest.Until(t, func() (int, error) { return len(s.ledger(ari).Memories), nil }, func(n int) bool { return n > 0 })
	first.kill()

	second := s.serve()
	require.Regexp(t, `State +verified`, s.must("", "memories", "save", "Ari", draft.DraftID, "--wait"))
	require.Len(t, s.ledger(ari).Memories, 1)
	require.Equal(t, draft.RequestID, s.ledger(ari).Memories[0].RequestID)
	require.Regexp(t, `1 +shared .* verified +Tea`, s.must("", "memories", "list", "Ari"))
	path := filepath.Join(t.TempDir(), "ari.json")
	s.must("", "memories", "export", "Ari", "1", "-o", path)
	require.NoError(t, second.stop())

	require.Contains(t, s.must("", "memories", "verify", path), "verified")
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	output, err = s.run(string(bytes.Replace(file, []byte("Tea"), []byte("Tee"), 1)), "memories", "verify")
	require.Error(t, err)
	require.Contains(t, output, "revision 1: the SHA-256 of its canonical text is not its hash")
}
