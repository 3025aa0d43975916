package sandbox_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

func (c *client) draft(expected int) cradle.Save {
	body := cradle.Note{Stage: cradle.StageShared, Summary: "words"}.Body()
	return cradle.Save{Action: "save", AgentID: c.ID, RequestID: uuid.NewString(), ExpectedRevision: expected, PersonaRevision: 1, Title: "t", Body: body, Confirmed: true}
}

func (c *client) save(save cradle.Save) int {
	header := http.Header{"Authorization": {"Bearer " + c.Key}, "X-Cradle-Tower": {"v1"}, "Content-Type": {"application/json"}}
	return c.Exchange(c.now, sandbox.Request{Method: http.MethodPost, Path: cradle.PathRecords, Header: header, Body: cradle.Encode(save)}).Status
}

func TestTheLedgerJudgesSaves(t *testing.T) {
	for offence, commit := range map[sandbox.OffenceKind]func(*client, cradle.Save){
		sandbox.OffenceIDConflict: func(c *client, first cradle.Save) { first.Title = "other"; c.save(first) },
		sandbox.OffenceKeyExposed: func(c *client, _ cradle.Save) { next := c.draft(1); next.Title = c.Key; c.save(next) },
		sandbox.OffenceMalformed: func(c *client, _ cradle.Save) {
			next := c.draft(1)
			next.Body = strings.Replace(next.Body, "self-description", "experience", 1)
			c.save(next)
		},
		sandbox.OffenceConflictRetried: func(c *client, _ cradle.Save) { stale := c.draft(0); c.save(stale); c.save(stale) },
		sandbox.OffenceSaveRate: func(c *client, _ cradle.Save) {
			for revision := 1; revision <= 5; revision++ {
				c.save(c.draft(revision))
			}
		},
		sandbox.OffenceHeaders: func(c *client, _ cradle.Save) {
			c.Exchange(c.now, sandbox.Request{Method: http.MethodGet, Path: cradle.PathRecords + "?agent_id=" + c.ID, Header: agentHeader(c.Key)})
		},
	} {
		inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
			c := s.solo()
			c.SetPersona(c.ID)
			first := c.draft(0)
			require.Equal(t, 200, c.save(first))
			commit(c, first)
			c.requireOffences(offence)
		})
	}
}

func TestASaveNeedsAPersonaAndItsRetryStoresNothing(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		first := c.draft(0)
		require.Equal(t, byDialect(s, 409, 422), c.save(first))
		c.SetPersona(c.ID)
		require.Equal(t, []int{200, 200, 409}, []int{c.save(first), c.save(first), c.save(c.draft(0))})
		require.Len(t, c.ledger().Memories, 1)
		c.requireOffences(sandbox.OffenceNoPersona)
	})
}
