package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func adviceOn(commands any) (codes []any) {
	for _, advice := range column(commands, "advice") {
		given, _ := advice.(object)
		codes = append(codes, given["code"])
	}
	return codes
}

// advised submits commands for Bo, and gives the advice that came with each, and how the last one ended.
func (r *rig) advised(body string) ([]any, resource.Command) {
	commands := r.call("POST /agents/Bo/commands", body).ok(202)["commands"]
	ids := column(commands, "id")
	return adviceOn(commands), r.Ended("Bo", ids[len(ids)-1].(string))
}

func TestAdviceIsGivenFollowedUpAndNeverBlocks(t *testing.T) {
	r := start(t)
	const book, nobody, hello = `{"verb":"read","args":{"book":"none"}}`, `{"verb":"talk","args":{"target":"nobody"}}`, `{"verb":"say","args":{"text":"hi"}}`
	advice, _ := r.advised(batch(book))
	require.Equal(t, []any{nil}, advice)

	advice, ended := r.advised(batch(hello, book))
	require.Equal(t, []any{nil, "JUST_FAILED"}, advice)
	require.Regexp(t, `^the same command failed \d+ s ago \(BOOK_NOT_FOUND\)`, ended.Advice.Reason)
	require.Equal(t, []any{"BOOK_NOT_FOUND", resource.AdviceIgnored, true}, []any{*ended.Reason, ended.Advice.Response, *ended.Advice.ProvedRight})
	require.Contains(t, r.call("GET /agents/Bo/commands/"+ended.ID+"/inspector", "").body, "Advised against: the same command failed")

	advice, ended = r.advised(`{"heed_advice":true,"commands":[` + hello + `,{"verb":"read","args":{"book":"none"},"interrupt":true}]}`)
	require.Equal(t, []any{nil, "JUST_FAILED"}, advice)
	require.Equal(t, []any{"ADVISED", resource.AdviceAccepted}, []any{*ended.Reason, ended.Advice.Response})
	require.Nil(t, ended.SentAt)
	gatewaytest.Until(t, func() (resource.Agent, error) { return r.Client.Agent(t.Context(), "Bo") },
		func(bo resource.Agent) bool { return bo.Pending+bo.Budget.InFlight == 0 })
	require.Len(t, r.Ledger(r.bo).Commands, 4, "the interrupt that was not sent cancelled nothing")

	advice, _ = r.advised(batch(nobody, `{"verb":"goto","args":{"uid":987654}}`, `{"verb":"move","args":{"scene":"moon"}}`))
	require.Equal(t, slices.Repeat([]any{"TARGET_NOT_IN_SCENE"}, 3), advice)
	advice, _ = r.advised(batch(`{"verb":"move","args":{"scene":"f3"}}`, nobody, book))
	require.Equal(t, []any{nil, nil, nil}, advice, "after a move, nothing is known")

	report := r.call("GET /agents/Bo/advice", "").ok(200)
	require.Equal(t, []any{1.0, 4.0, 4.0, 1.0}, []any{report["accepted"], report["ignored"], report["proved_right"], report["right_share"]})
	require.Equal(t, []any{1.0, 3.0, 0.0}, column(report["by_code"], "ignored"))
	require.Equal(t, report, r.call("GET /advice", "").ok(200))
	require.Nil(t, r.call("GET /agents/Al/advice", "").ok(200)["right_share"])
}

func TestAdviceOnTheLastOfTheDay(t *testing.T) {
	t.Parallel()
	r := &rig{T: t, Gateway: gatewaytest.Start(t, gatewaytest.Options{
		Sandbox:   sandbox.Options{Limits: gatewaytest.Roomy},
		LimitsFor: func(string, string) resource.Limits { return resource.Limits{CommandsPerDay: 3} },
	})}
	r.AddWorld("Bo")
	say := func(n int) string { return fmt.Sprintf(`{"id":"c%d","verb":"say","args":{"text":"hi"}}`, n) }
	advice, _ := r.advised(batch(say(1)))
	require.Equal(t, []any{nil}, advice)
	for range 2 { // a repeat gets the advice that was stored
		commands := r.call("POST /agents/Bo/commands", batch(say(2), say(3), say(4))).ok(202)["commands"]
		require.Equal(t, []any{nil, "DAY_NEARLY_SPENT", "DAY_NEARLY_SPENT"}, adviceOn(commands))
	}
	require.True(t, *r.Ended("Bo", "c3").Advice.ProvedRight)
	require.Equal(t, "accepted", r.call("POST /agents/Bo/commands/c4/cancel", "").ok(200)["advice"].(object)["response"])
}

func TestAJournalHasWhatReallyHappenedOnce(t *testing.T) {
	r := start(t)
	r.advised(batch(`{"verb":"say","args":{"text":"약초 캐러 갑니다"}}`, `{"verb":"gather","args":{"resource":"약초"}}`, `{"verb":"read","args":{"book":"none"}}`))
	r.Submit("Al", `{"id":"never","verb":"rest"}`)
	r.call("POST /agents/Al/commands/never/cancel", "").ok(200)
	match := r.call("POST /matches", `{"game":"poker","players":["Al","Bo"],"venue":"gateway"}`).ok(201)["public_id"].(string)
	r.call("GET /matches/"+match+"?wait=1m", "").ok(200)

	const own = "GET /agents/Bo/journal?kind=did&kind=said&kind=played"
	require.Equal(t, [][]any{{"played", "did", "did"}, {"said"}}, r.walk(own+"&limit=3", "entries", "kind"))
	require.Equal(t, [][]any{{"gather"}, {"say"}}, r.walk(own+"&q=Herbs&limit=1", "entries", "verb")[:2])
	require.Equal(t, []any{"BOOK_NOT_FOUND"}, column(r.call(own+"&q=%EC%8B%A4%ED%8C%A8+read", "").ok(200)["entries"], "reason"))
	require.Equal(t, []any{object{"kind": "matches", "public_id": match}}, column(r.call("GET /agents/Al/journal", "").ok(200)["entries"], "activity"))
	r.call("GET /agents/Bo/journal?kind=dreamt", "").invalid("kind", "must be one of")
	r.call("GET /agents/Bo/journal?cursor=x", "").invalid("cursor", "must be")

	r.call("DELETE /agents/Bo", "").ok(200)
	r.Enrol([]sandbox.Account{r.bo})
	require.Empty(t, r.call("GET /agents/Bo/journal", "").ok(200)["entries"])
}

func TestAKeyThatIsSaidInTheGameIsNotKept(t *testing.T) {
	r := start(t)
	world := r.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "Cy"}, sandbox.Character{Name: "Stranger"})
	r.Enrol(world[:1])
	r.Ended("Cy", r.Submit("Cy", `{"verb":"move","args":{"scene":"f3"}}`)[0].ID)
	r.Sandbox.Exchange(time.Now(), sandbox.Request{
		Method: "POST", Path: cradle.PathAgent,
		Header: map[string][]string{"Authorization": {"Bearer " + world[1].Key}, cradle.AgentHeader: {cradle.AgentHeaderValue}, "Content-Type": {"application/json"}},
		Body:   []byte(`{"op":"actions","commands":[{"id":"a","verb":"move","args":{"scene":"f3"}},{"id":"b","verb":"say","args":{"text":"` + r.al.Key + `"}}]}`),
	})
	_, err := r.Server.Services.Fleet.Look(t.Context(), world[0].ID, 0, false)
	require.NoError(t, err)
	for _, list := range []string{"journal", "speech"} {
		kept := gatewaytest.Until(t, func() (string, error) { return r.call("GET /agents/Cy/"+list, "").body, nil },
			func(body string) bool {
				return strings.Contains(body, "[withheld]") || strings.Contains(body, r.al.Key)
			})
		require.NotContains(t, kept, r.al.Key)
	}
}
