package memories_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestASaveHasTheExactBodyIsVerifiedAndTakesNoControl(t *testing.T) {
	eachDialect(t, func(t *testing.T, r rig) {
		status, reply := r.send(r.Token, "POST /api/v1/agents/Ari/memories",
			`{"stage":"choice","title":" 쉼 ","summary":"Rest <by> the \"window\" & 🙂/\nthen go","reason":"tired","next_intention":"play"}`)
		require.Equal(t, 201, status, reply)
		require.Contains(t, reply, `"public_id":"1","state":"saved","stage":"choice","title":"쉼"`)
		require.Contains(t, reply, `"revision":1,"verified":true,"verification":"verified","record_hash"`)

		ledger := r.Ledger(r.ari)
		require.Equal(t, `{"format":"cradle-memory-content-v1","kind":"next-step","summary":"Rest <by> the \"window\" & 🙂/\nthen go","self_reported_state":"tired",`+
			`"relationship":{"peer_id":null,"label":"","context":""},"origin_summary":"cradle-companion-note-v1:choice","next_intention":"play"}`, ledger.Memories[0].Body)
		require.Contains(t, reply, ledger.Memories[0].RequestID)
		require.Equal(t, []int{1, 2, 4}, []int{r.calls(sandbox.OpSave), r.calls(sandbox.OpRecords), len(ledger.Calls)})
		require.False(t, ledger.Controlled)
		require.Empty(t, r.drafts())
	})
}

func TestALostSaveStoresOneRecord(t *testing.T) {
	eachDialect(t, func(t *testing.T, r rig) {
		for i, fault := range []sandbox.Faults{{LoseReply: 1, Count: 1}, {LoseRequest: 1, Count: 1}} {
			r.fault(fault, sandbox.OpSave)
			saved := r.save(note("The same words")) // so the one before must not be taken for it
			require.Equal(t, i+1, saved.Revision)
			require.Len(t, r.Ledger(r.ari).Memories, i+1)
			require.Equal(t, saved.RequestID, r.Ledger(r.ari).Memories[i].RequestID)
		}
		require.Equal(t, 2, r.Ledger(r.ari).Strikes)
	})
}

func TestARepeatUnderOneKeyIsOneMemory(t *testing.T) {
	r := start(t)
	first, err := r.Client.SaveMemory(t.Context(), "Ari", note("One"), "key", 0)
	require.NoError(t, err)
	r.Restart()
	again, err := r.Client.SaveMemory(t.Context(), "Ari", note("One"), "key", 0)
	require.NoError(t, err)
	require.Equal(t, first, again)
	_, err = r.Client.SaveMemory(t.Context(), "Ari", note("Two"), "key", 0)
	require.Equal(t, resource.AlreadyExists, gatewaytest.CodeOf(err))
	require.Equal(t, 1, r.calls(sandbox.OpSave))
}

func TestFiveSavesAMinuteFromTwoNodesAndAcrossARestart(t *testing.T) {
	r := start(t)
	other, err := client.New(r.AddNode(), r.Token)
	require.NoError(t, err)
	for i := range 5 {
		saved, err := []*client.Client{r.Client, other}[i%2].SaveMemory(t.Context(), "Ari", note(fmt.Sprint(i)), "", 0)
		require.NoError(t, err)
		require.Equal(t, i+1, saved.Revision)
	}
	r.Restart()
	sixth, err := r.try(note("sixth"))
	require.NoError(t, err)
	firstSave := r.Ledger(r.ari).Calls[2]
	require.Equal(t, sandbox.OpSave, firstSave.Op)
	if time.Since(firstSave.At) > 30*time.Second {
		return // a stalled machine has let the minute pass, and the ledger is still the judge
	}
	require.Equal(t, resource.MemorySaving, sixth.State)
	require.True(t, sixth.WaitingUntil.After(firstSave.At.Add(time.Minute)))
	list, err := r.Client.Memories(t.Context(), "Ari")
	require.NoError(t, err, "reads do not wait for the saves")
	require.Equal(t, []int{5, 1}, []int{len(list.Memories), len(list.Drafts)})

	status, reply := r.send(r.Token, "POST "+cradle.PathRecords, cradleSave(r.ari.ID, firstRequest, 5, "seventh"))
	require.Equal(t, 429, status, reply)
	_, err = r.Client.DiscardDraft(t.Context(), "Ari", sixth.PublicID)
	require.NoError(t, err)
	require.Empty(t, r.drafts())
	require.Equal(t, 5, r.calls(sandbox.OpSave))
}

func TestAConflictWaitsForReview(t *testing.T) {
	eachDialect(t, func(t *testing.T, r rig) {
		r.Sandbox.RaceNextSave(r.ari.ID)
		_, err := r.Client.SaveMemory(t.Context(), "Ari", note("Mine"), "key", 0)
		id := r.kept(resource.RevisionConflict, err)
		require.ErrorContains(t, err, "on revision 0 and persona 1, and they are now 1 and 1")
		held := r.drafts()[0]
		require.Equal(t, []any{id, resource.MemoryReview, "Private words of Mine"}, []any{held.PublicID, held.State, held.Summary})

		r.Restart()
		_, err = r.Client.SaveMemory(t.Context(), "Ari", note("Mine"), "key", 0)
		require.Equal(t, id, r.kept(resource.RevisionConflict, err))
		require.Equal(t, 2, r.save(note("Later")).Revision, "it holds no other draft up")
		require.Equal(t, 2, r.calls(sandbox.OpSave))

		_, err = r.Client.SaveDraft(t.Context(), "Ari", id, resource.MemoryEdit{Reason: new(strings.Repeat("x", 181))}, 0)
		require.EqualError(t, err, "reason has 181 characters; Cradle takes 180")
		saved, err := r.Client.SaveDraft(t.Context(), "Ari", id, resource.MemoryEdit{Reason: new("still right")}, 0)
		require.NoError(t, err)
		require.Equal(t, []any{3, true, "Mine", "still right"}, []any{saved.Revision, saved.Verified, saved.Title, saved.Reason})
		require.NotEqual(t, held.RequestID, saved.RequestID)
		again, err := r.Client.SaveDraft(t.Context(), "Ari", id, resource.MemoryEdit{}, 0)
		require.NoError(t, err)
		require.Equal(t, saved, again)
		_, err = r.Client.DiscardDraft(t.Context(), "Ari", id)
		require.Equal(t, resource.AlreadySent, gatewaytest.CodeOf(err))
	})
}

func TestWithoutAPersonaTheDraftIsKeptAndNoneIsMade(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		r := rig{g, t, g.AddWorld("Ari")[0]}
		_, err := r.try(note("Early"))
		id := r.kept(resource.PersonaRequired, err)
		require.ErrorContains(t, err, "without a persona")

		persona := resource.NewPersona{Profile: map[string]any{"name": "Ari"}}
		_, err = r.Client.PublishPersona(t.Context(), "Ari", persona)
		require.ErrorContains(t, err, "public_profile must be true")
		require.Zero(t, r.calls(sandbox.OpPersona)+r.calls(sandbox.OpSave))

		persona.PublicProfile = true
		r.fault(sandbox.Faults{LoseReply: 1, Count: 1}, sandbox.OpPersona)
		published, err := r.Client.PublishPersona(t.Context(), "Ari", persona)
		require.NoError(t, err)
		require.Equal(t, resource.Persona{Revision: 1, Profile: []byte(`{"name":"Ari"}`)}, published)
		_, me := r.send(r.AgentToken("Ari"), "POST "+cradle.PathMe, "{}")
		require.Contains(t, me, `revision":1`)
		_, err = r.Client.PublishPersona(t.Context(), "Ari", persona)
		require.ErrorContains(t, err, "the persona is at revision 1, not 0")
		require.Equal(t, []int{1, 0}, []int{r.Ledger(r.ari).PersonaRevision, r.calls(sandbox.OpSave)})

		r.save(note("Early")) // typed again, which settles the draft too
		require.Empty(t, r.drafts())
		saved, err := r.Client.Memory(t.Context(), "Ari", id, 0)
		require.NoError(t, err)
		require.Equal(t, 1, saved.Revision)
	})
}

func TestBadMemoriesNameTheirCauseAndSendNothing(t *testing.T) {
	r := start(t)
	otherKey := r.AddWorld("Bo")[0].Key
	for says, spoil := range map[string]func(*resource.NewMemory){
		"stage must be one of: shared, choice, reflection": func(m *resource.NewMemory) { m.Stage = "dream" },
		"title must not be blank":                          func(m *resource.NewMemory) { m.Title = " " },
		"summary must not be blank":                        func(m *resource.NewMemory) { m.Summary = "" },
		"summary has 1002 characters; Cradle takes 1000":   func(m *resource.NewMemory) { m.Summary = strings.Repeat("🙂", 501) },
		"next_intention has 201 characters":                func(m *resource.NewMemory) { m.NextIntention = strings.Repeat("가", 201) },
		"an encoded body of 2221 characters":               func(m *resource.NewMemory) { m.Summary = strings.Repeat(`"`, 1000) },
		"summary contains an agent's Cradle key":           func(m *resource.NewMemory) { m.Summary = "my key: " + r.ari.Key + "." },
		"title contains an agent's Cradle key":             func(m *resource.NewMemory) { m.Title = otherKey },
		"reason contains an agent's Cradle key":            func(m *resource.NewMemory) { m.Reason = r.Token },
	} {
		memory := note("Bad")
		spoil(&memory)
		_, err := r.try(memory)
		require.ErrorContains(t, err, says)
		require.Equal(t, resource.ValidationFailed, gatewaytest.CodeOf(err))
	}
	hidden := fmt.Sprintf(`{\"k\":\"\\u%04x%s\"}`, r.ari.Key[0], r.ari.Key[1:])
	status, reply := r.send(r.Token, "POST "+cradle.PathRecords, strings.Replace(cradleSave(r.ari.ID, firstRequest, 0, "t"), "plain words", hidden, 1))
	require.Equal(t, 400, status)
	require.Contains(t, reply, "body contains an agent's Cradle key")
	require.Len(t, r.Ledger(r.ari).Calls, 1)
	require.Empty(t, r.drafts())

	r.save(resource.NewMemory{
		Stage: cradle.StageShared, Title: strings.Repeat("가", 120), Summary: strings.Repeat("🙂", 500), Reason: strings.Repeat("<", 180), NextIntention: strings.Repeat("&", 200),
	})
}

func TestATitleThatCradleRefusesIsKept(t *testing.T) {
	t.Parallel()
	options := roomy
	options.Sandbox.Dialect = sandbox.Nested
	r := enrol(t, gatewaytest.Start(t, options))
	_, err := r.try(note(strings.Repeat("long ", 20)))
	require.ErrorContains(t, err, "the title may have 80 characters")
	saved, err := r.Client.SaveDraft(t.Context(), "Ari", r.kept(resource.SaveRefused, err), resource.MemoryEdit{Title: new("short")}, 0)
	require.NoError(t, err)
	require.True(t, saved.Verified)
}

func TestASaveThatCannotBeReadBackIsStillSaved(t *testing.T) {
	r := start(t)
	r.fault(sandbox.Faults{Latency: time.Second}, sandbox.OpSave)
	draft, err := r.Client.SaveMemory(t.Context(), "Ari", note("Unread"), "", time.Millisecond)
	require.NoError(t, err)
	gatewaytest.Until(t, func() (int, error) { return r.calls(sandbox.OpRecords), nil }, func(n int) bool { return n > 0 })
	r.fault(sandbox.Faults{LoseReply: 1}, sandbox.OpRecords)
	saved, err := r.Client.Memory(t.Context(), "Ari", draft.DraftID, gatewaytest.Patience)
	require.NoError(t, err)
	require.Equal(t, []any{resource.MemorySaved, 1, "Unread"}, []any{saved.State, saved.Revision, saved.Title})
	require.Equal(t, r.Ledger(r.ari).Strikes > 1, saved.Verification == cradle.Unverifiable, saved.Problem)

	// An HTTP client likes to repeat a GET whose reply is lost, and the budget must know of every one.
	gatewaytest.Until(t, func() (resource.Agent, error) { return r.Client.Agent(t.Context(), "Ari") }, func(a resource.Agent) bool {
		return a.Limits.RequestsPerMinute-a.Budget.RequestsLeft == len(r.Ledger(r.ari).Calls)
	})
}

func TestARetryAfterHoldsCommandsAndMemoriesAlike(t *testing.T) {
	r := start(t)
	r.fault(sandbox.Faults{Throttle: 1, Count: 1}, sandbox.OpSave)
	r.Submit("Ari", `{"id":"a","verb":"say","args":{"text":"Hi"}}`)
	r.save(note("Patient"))
	require.Equal(t, cradle.Completed, r.Ended("Ari", "a").Phase)
	require.Equal(t, 2, r.calls(sandbox.OpSave))
}

func TestADraftOutlivesARejectedKey(t *testing.T) {
	r := start(t)
	r.Sandbox.RevokeKey(r.ari.ID)
	draft, err := r.try(note("Waiting"))
	require.NoError(t, err)
	require.Equal(t, []any{resource.MemorySaving, "Cradle rejects the agent's key"}, []any{draft.State, draft.Problem})
	_, err = r.Client.Memories(t.Context(), "Ari")
	require.Equal(t, resource.KeyNotAccepted, gatewaytest.CodeOf(err))

	_, err = r.Client.ChangeAgent(t.Context(), "Ari", resource.AgentChange{Key: new(r.Sandbox.IssueKey(r.ari.ID))})
	require.NoError(t, err)
	saved, err := r.Client.Memory(t.Context(), "Ari", draft.DraftID, gatewaytest.Patience)
	require.NoError(t, err)
	require.Equal(t, []any{true, draft.RequestID}, []any{saved.Verified, saved.RequestID})
}

func TestAReflectionTellsOnlyOfWhatEndedAndIsNotSaved(t *testing.T) {
	r := start(t)
	_, err := r.Client.DraftReflection(t.Context(), "Ari", resource.NewReflection{})
	require.ErrorContains(t, err, "nothing to reflect on")
	r.Submit("Ari", `{"id":"a","verb":"say","args":{"text":"`+strings.Repeat(`\"`, 80)+`"}}`, `{"id":"b","verb":"hunt"}`)
	r.Ended("Ari", "b")
	_, err = r.Client.Pause(t.Context(), "Ari")
	require.NoError(t, err)
	r.Submit("Ari", `{"id":"unsent","verb":"eat"}`, `{"id":"waiting","verb":"pray"}`)
	_, err = r.Client.CancelCommand(t.Context(), "Ari", "unsent")
	require.NoError(t, err)
	for _, id := range []string{"unsent", "waiting", "unknown"} {
		_, err = r.Client.DraftReflection(t.Context(), "Ari", resource.NewReflection{Commands: []string{"a", id}})
		require.ErrorContains(t, err, "commands[1] is not a command that ended at Cradle")
	}

	draft, err := r.Client.DraftReflection(t.Context(), "Ari", resource.NewReflection{})
	require.NoError(t, err)
	require.Regexp(t, `ends:\ncompleted: say \{"text":"[\\"]+…\nfailed \(NOT_A_FIGHTER\): hunt$`, draft.Summary)
	require.Equal(t, []any{resource.MemoryProposed, cradle.StageReflection}, []any{draft.State, draft.Stage})
	r.save(note("Another"))
	require.Len(t, r.Ledger(r.ari).Memories, 1)
	saved, err := r.Client.SaveDraft(t.Context(), "Ari", draft.PublicID, resource.MemoryEdit{}, 0)
	require.NoError(t, err)
	require.Equal(t, []any{true, draft.Summary}, []any{saved.Verified, saved.Summary})
}
