package api_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

// awaitIdleness waits for an agent's one sentence, and returns its until.
func (r *rig) awaitIdleness(agent, pattern string) any {
	r.Helper()
	return gatewaytest.Until(r.T, func() (object, error) { return r.call("GET /agents/"+agent+"/inspector", "").ok(200), nil },
		func(idleness object) bool {
			return regexp.MustCompile(pattern).MatchString(idleness["summary"].(string))
		})["until"]
}

func TestAnAgentSaysWhyItIsIdle(t *testing.T) {
	t.Parallel()
	r := &rig{T: t, Gateway: gatewaytest.Start(t, gatewaytest.Options{LimitsFor: func(string, string) resource.Limits {
		return resource.Limits{CommandsPerDay: 1}
	}})}
	al, bo := r.AddWorld("Al")[0], r.AddWorld("Bo")[0]
	require.Nil(t, r.awaitIdleness("Al", `^Al has no work, and lives by itself`))

	r.call("POST /agents/Al/pause", "").ok(200)
	r.Submit("Al", `{"id":"1","verb":"say","args":{"text":"hi"}}`, `{"id":"2","verb":"eat"}`)
	require.Nil(t, r.awaitIdleness("Al", `^Al is paused until an operator resumes it, with 2 commands held\.$`))
	r.Sandbox.SetOnline(time.Now(), al.ID, false)
	r.call("POST /agents/Al/resume", "").ok(200)
	require.NotNil(t, r.awaitIdleness("Al", `^Al is idle until its browser runtime is opened, with 2 commands held; the gateway looks again`))
	r.Sandbox.SetOnline(time.Now(), al.ID, true)
	until := r.awaitIdleness("Al", `^Al waits for the day's budget, with 1 command held; that wait ends in 24 h \d min\.$`)
	require.Equal(t, r.call("GET /agents/Al/commands/2", "").ok(200)["waiting_until"], until)

	held := r.call("GET /agents/Al/commands/2/inspector", "").ok(200)
	require.Regexp(t, `^It waits for the day's budget; that wait ends in 24 h`, held["summary"])
	require.Contains(t, column(held["steps"], "held_for"), "day_budget")
	sent := r.call("GET /agents/Al/commands/1/inspector", "").ok(200)
	require.Subset(t, column(sent["steps"], "kind"), []any{"received", "held", "sent", "answered", "retried", "ended"})
	require.Contains(t, column(sent["steps"], "text"), "Cradle said that no browser runtime is open: RUNTIME_OFFLINE (HTTP 503).")

	r.Sandbox.RevokeKey(bo.ID)
	r.Submit("Bo", `{"verb":"eat"}`)
	require.Nil(t, r.awaitIdleness("Bo", `^Bo is idle until its key is replaced`))
}

func TestAnActivitySaysWhatWasDecidedAndWhy(t *testing.T) {
	r := start(t)
	r.AddWorld("Cy")
	r.call("POST /agents/Al/resume", "").ok(200)
	inspect := func(body string) []any {
		id := r.call("POST /talks", body).ok(201)["public_id"].(string)
		r.call("GET /talks/"+id+"?wait=1m", "").ok(200)
		inspection := r.call("GET /talks/"+id+"/inspector", "").ok(200)
		require.Equal(t, "It ended as finished (ALL_LINES_SPOKEN): every line was spoken.", inspection["summary"])
		return inspection["steps"].([]any)
	}
	require.Contains(t, column(inspect(`{"agents":["Al","Cy"],"lines":["hi"]}`), "text"), "Held at the gateway: the observations show no shared browser.")

	var given object
	for _, step := range inspect(`{"agents":["Al","Bo"],"lines":["hi"]}`) {
		if step.(object)["kind"] == "sent" {
			given = step.(object)
		}
	}
	require.Contains(t, given["text"], "Gave Al the command talk")
	story := r.call("GET /agents/"+given["agent_id"].(string)+"/commands/"+given["command"].(string)+"/inspector", "").ok(200)
	require.Equal(t, "It ended as completed, on Cradle's word.", story["summary"])
}
