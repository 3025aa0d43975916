package memories_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
	"cradle-gateway/store"
)

func TestReadExportAndChoose(t *testing.T) {
	eachDialect(t, func(t *testing.T, r rig) {
		first := note("First")
		first.Summary, first.Reason = "하늘\nSummary: \"forged\"", "why"
		r.save(first)
		for i := range 21 {
			r.Sandbox.SaveAsGuardian(time.Now(), r.ari.ID, fmt.Sprint("Guardian ", i+2))
		}
		r.Sandbox.DamageRecord(r.ari.ID)

		list, err := r.Client.Memories(t.Context(), "Ari")
		require.NoError(t, err)
		require.Equal(t, []int{22, 20, 1}, []int{list.LatestRevision, len(list.Memories), list.Revision})
		for i, memory := range list.Memories {
			require.Equal(t, []any{22 - i, i > 0, "A plain note from the ID's guardian."}, []any{memory.Revision, memory.Verified, memory.Summary})
		}
		require.Equal(t, cradle.Mismatch, list.Memories[0].Verification)
		old, err := r.Client.Memory(t.Context(), "Ari", "1", 0)
		require.NoError(t, err)
		require.Equal(t, []any{true, first.Summary, cradle.Digest(old.Canonical)}, []any{old.Verified, old.Summary, old.RecordHash})
		for _, id := range []string{"23", "0", "records:0", "persona"} {
			_, err = r.Client.Memory(t.Context(), "Ari", id, 0)
			require.Equal(t, resource.NotFound, gatewaytest.CodeOf(err), id)
		}

		var file, text bytes.Buffer
		require.NoError(t, r.Client.ExportMemories(t.Context(), &file, "Ari", "", 21, 1))
		_, direct := r.send(r.Token, "GET "+cradle.PathRecords+"?revision=1&agent_id="+r.ari.ID, "")
		require.Contains(t, file.String(), string(cradle.ParseShelf([]byte(direct), r.ari.ID).Records[0].Envelope))
		records, err := cradle.ReadReturnFile(&file)
		require.NoError(t, err)
		require.Equal(t, []any{old.Canonical, cradle.Verified, 21, cradle.Verified}, []any{records[0].Canonical, records[0].Verdict, records[1].Revision, records[1].Verdict})
		require.NoError(t, r.Client.ExportMemories(t.Context(), &text, "Ari", resource.ExportText, 1))
		require.Contains(t, text.String(), "; verified)\nTitle: \"First\"\n"+`Summary: "하늘\nSummary: \"forged\""`+"\nReason: \"why\"\n")
		for says, revisions := range map[string][]int{
			"has 0 entries": {}, "has 7 entries": {1, 2, 3, 4, 5, 6, 7}, "lists 22, which failed verification": {22}, "no memory of revision 23": {23},
		} {
			require.ErrorContains(t, r.Client.ExportMemories(t.Context(), io.Discard, "Ari", "", revisions...), says)
		}

		chosen := func() []string {
			before := len(r.Ledger(r.ari).Calls)
			texts, err := r.Server.Services.Memories.Chosen(t.Context(), r.ari.ID)
			require.NoError(t, err)
			require.Len(t, r.Ledger(r.ari).Calls, before)
			return texts
		}
		require.Empty(t, chosen())
		_, err = r.Client.ChooseMemories(t.Context(), "Ari", 1)
		require.NoError(t, err)
		require.Equal(t, []string{"(choice, " + old.CreatedAt.Format(time.DateOnly) + ")\nTitle: First\nSummary: " + first.Summary + "\nReason: why"}, chosen())
		_, err = r.Client.ChooseMemories(t.Context(), "Ari")
		require.NoError(t, err)
		require.Empty(t, chosen())
	})
}

func TestReadersShareACall(t *testing.T) {
	r := start(t)
	r.fault(sandbox.Faults{Latency: 400 * time.Millisecond}, sandbox.OpRecords)
	var readers sync.WaitGroup
	for range 40 {
		readers.Go(func() {
			_, err := r.Server.Services.Memories.List(t.Context(), "Ari")
			assert.NoError(t, err)
		})
	}
	readers.Wait()
	require.Less(t, r.calls(sandbox.OpRecords), 10)
}

const firstRequest = "6f1c1f0e-8a54-4c57-9a0e-0d5a3f6f2b11"

func cradleSave(agent, request string, expected int, title string) string {
	return fmt.Sprintf(`{"action":"save","agent_id":%q,"request_id":%q,"expected_revision":%d,"persona_revision":1,`+
		`"title":%q,"body":"plain words","simulation":null,"confirmed":true}`, agent, request, expected, title)
}

func TestCradlesOwnRoutes(t *testing.T) {
	eachDialect(t, func(t *testing.T, r rig) {
		token, save, query := r.token(resource.WriteMemories), cradleSave(r.ari.ID, firstRequest, 0, "Own"), cradle.PathRecords+"?agent_id="+r.ari.ID
		post := func(status int, says, body string) {
			t.Helper()
			got, reply := r.send(token, "POST "+cradle.PathRecords, body)
			require.Equal(t, status, got, reply)
			require.Contains(t, reply, says)
		}
		post(400, "confirmed must be true", strings.Replace(save, "true", "false", 1))
		post(400, "body has 2001 characters", strings.Replace(save, "plain words", strings.Repeat("x", 2001), 1))
		post(400, "body has a JSON object where it needs a string", strings.Replace(save, `"plain words"`, "{}", 1))
		post(403, "only for its own agent", cradleSave(r.AddWorld("Bo")[0].ID, firstRequest, 0, "Own"))
		r.fault(sandbox.Faults{LoseReply: 1, Count: 1}, sandbox.OpSave)
		post(200, `"revision":1`, save)
		post(200, `"revision":1`, save)
		post(409, "this request_id was used for another memory", cradleSave(r.ari.ID, firstRequest, 1, "Other"))
		stale := cradleSave(r.ari.ID, strings.Replace(firstRequest, "6", "7", 1), 0, "Stale")
		post(409, "REVISION_CONFLICT", stale)
		post(409, "REVISION_CONFLICT", stale)
		require.Equal(t, []sandbox.Memory{{Revision: 1, RequestID: firstRequest, Title: "Own", Body: "plain words"}}, r.Ledger(r.ari).Memories)
		require.Equal(t, 2, r.calls(sandbox.OpSave))

		for _, path := range []string{query, query + "&revision=1"} {
			_, direct := r.send(r.ari.Key, "GET "+r.SandboxURL+path, "")
			_, relayed := r.send(token, "GET "+path, "")
			require.Equal(t, direct, relayed)
		}
	})
}

func TestMemoriesArePrivate(t *testing.T) {
	r := start(t)
	r.AddWorld("Bo")
	r.save(note("Secret"))
	r.Sandbox.RaceNextSave(r.ari.ID)
	_, err := r.try(note("Secret draft"))
	draft := r.kept(resource.RevisionConflict, err)
	bos, err := r.Client.IssueToken(t.Context(), "Bo", resource.NewToken{Memories: resource.WriteMemories})
	require.NoError(t, err)
	_, err = r.Client.IssueToken(t.Context(), "Bo", resource.NewToken{Memories: "all"})
	require.ErrorContains(t, err, "memories must be read or write")

	const at = " /api/v1/agents/Ari/memories"
	tokens := []string{bos.Secret, r.token(""), r.token(resource.ReadMemories), r.token(resource.WriteMemories), r.Token}
	for route, firstAdmitted := range map[string]int{
		"GET" + at: 2, "GET" + at + "/1": 2, "GET" + at + "/" + draft: 2, "GET" + at + "/drafts": 2, "GET" + at + "/export?revision=1": 2, "GET" + at + "/chosen": 2,
		"GET " + cradle.PathRecords + "?agent_id=" + r.ari.ID: 2, "POST " + cradle.PathRecords: 3,
		"POST" + at: 3, "POST" + at + "/reflection": 3, "POST" + at + "/1/save": 3, "DELETE" + at + "/1": 3,
		"PUT" + at + "/chosen": 4, "PUT /api/v1/agents/Ari/persona": 4,
	} {
		for i, token := range tokens {
			status, reply := r.send(token, route, `{"agent_id":"`+r.ari.ID+`"}`)
			require.Equal(t, i < firstAdmitted, status == 403, "%s with token %d: %s", route, i, reply)
		}
	}

	shared, err := store.Open(t.Context(), r.RedisURL)
	require.NoError(t, err)
	defer shared.Close()
	events, err := shared.EventsAfter(t.Context(), store.Position{})
	require.NoError(t, err)
	require.NotEmpty(t, events.Events)
	published, err := json.Marshal(events.Events)
	require.NoError(t, err)
	require.NotContains(t, string(published)+r.Log(), "Secret")
}
