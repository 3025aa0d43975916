package memories

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

// Each schedule saves a dozen drafts on simulated time, through lost requests, lost replies, crashes and a guardian's saves.
func TestEveryDraftIsSavedOnceOrKept(t *testing.T) {
	t.Parallel()
	ends := map[step]int{}
	for seed := range uint64(30) {
		dice, now := rand.New(rand.NewPCG(seed, 7)), clock.Time(1_800_000_000_000)
		world := sandbox.New(sandbox.Options{Seed: seed, Dialect: sandbox.Dialects[seed%2], Limits: sandbox.Limits{RequestsPerMinute: 6000}})
		account := world.AddWorld(now.UTC(), sandbox.Original, sandbox.Character{Name: "Ari"})[0]
		world.SetPersona(account.ID)

		var stored []byte
		var revision int64
		filed := map[string]draft{}
		change := func(edit func(*desk)) *desk {
			d := &desk{agent: account.ID, now: now, revision: revision}
			require.NoError(t, decode(stored, d))
			edit(d)
			stored, revision = encode(d), revision+1
			for _, kept := range d.slips {
				if done := new(draft); kept.Name[:len(draftPrefix)] == draftPrefix {
					require.NoError(t, decode(kept.Value, done))
					filed[done.Save.Title] = *done
				}
			}
			return d
		}
		d := change(func(d *desk) {
			for i := range 12 {
				body := cradle.Note{Stage: cradle.StageShared, Summary: "하늘 <&> / 🙂"}.Body()
				fresh := &draft{ID: draftID(""), Save: cradle.Save{
					Action: cradle.ActionSave, AgentID: account.ID, RequestID: uuid.NewString(), Title: fmt.Sprint("m", i), Body: body, Confirmed: true,
				}}
				fresh.start(now)
				require.NoError(t, d.add(fresh))
			}
		})
		for ; d.next().kind != noCall; d = change(func(*desk) {}) {
			require.Less(t, revision, int64(2000), "seed %d never ends", seed)
			now = max(now, d.next().at)
			var c call
			change(func(d *desk) { c = d.begin(now.Add(cradle.DefaultTimeout)) })
			fate := dice.IntN(12)
			if fate == 0 && c.kind == saveCall {
				world.SaveAsGuardian(now.UTC(), account.ID, "the guardian's")
			}
			now = now.Add(time.Duration(dice.IntN(3000)) * time.Millisecond)
			var reply []byte
			failure := &cradle.Failure{Kind: cradle.Uncertain}
			if fate != 1 {
				request := requestFor(c, account)
				request.ReplyLost = fate == 2 || fate == 3
				if response := world.Exchange(now.UTC(), request); !request.ReplyLost {
					if failure = cradle.ParseReply(cradle.OpRelease, response.Status, response.Header, response.Body).Failure; failure == nil {
						reply = response.Body
					}
				}
			}
			if fate != 3 { // which is a crash
				change(func(d *desk) { d.end(c, reply, failure, reading{}) })
			}
		}

		ledger := world.Ledger(now.UTC(), account.ID)
		require.Empty(t, ledger.Offences, "seed %d", seed)
		require.Equal(t, 12, len(filed)+len(d.Drafts), "seed %d lost a draft", seed)
		atCradle := 0
		for _, memory := range ledger.Memories {
			if memory.RequestID != "" {
				atCradle++
				done := filed[memory.Title]
				require.Equal(t, []any{memory.Revision, memory.RequestID}, []any{done.Revision, done.Save.RequestID}, "seed %d", seed)
				require.Equal(t, done.Envelope != nil, done.record().Verdict == cradle.Verified, "seed %d", seed)
			}
		}
		require.Len(t, filed, atCradle, "seed %d", seed)
		ends[saved], ends[review] = ends[saved]+len(filed), ends[review]+len(d.Drafts)
	}
	require.Greater(t, ends[saved], 270)
	require.Greater(t, ends[review], 10)
}

func requestFor(c call, account sandbox.Account) sandbox.Request {
	header := http.Header{"Authorization": {"Bearer " + account.Key}, "X-Cradle-Tower": {"v1"}, "Content-Type": {"application/json"}}
	if c.kind == saveCall {
		return sandbox.Request{Method: http.MethodPost, Path: cradle.PathRecords, Header: header, Body: cradle.Encode(c.draft.Save)}
	}
	path := cradle.PathRecords + "?agent_id=" + account.ID
	if c.revision > 0 {
		path += fmt.Sprint("&revision=", c.revision)
	}
	return sandbox.Request{Method: http.MethodGet, Path: path, Header: header}
}

func TestAPersonaThatMissedItsTurnIsNeverSent(t *testing.T) {
	for now, want := range map[clock.Time]callKind{2000: personaCall, 2001: noCall} {
		d := &desk{now: now, Persona: &personaOrder{AskedAt: 1000, Until: 2000}}
		require.Equal(t, want, d.begin(now+1).kind)
		require.Nil(t, d.Persona)
	}
}
