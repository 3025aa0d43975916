package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestATokenIsShownOnceAndHeldToItsVerbs(t *testing.T) {
	r := start(t)
	made := r.call("POST /agents/Al/tokens", `{"name":" laptop ","verbs":["say","rest","say"],"expires_in":3600}`).ok(201)
	secret := made["token"].(string)
	plain := r.call("POST /agents/Al/tokens", "").ok(201)
	require.Equal(t, []any{nil, nil}, []any{plain["verbs"], plain["expires_at"]})
	delete(made, "token")
	require.Contains(t, r.call("GET /agents/Al/tokens", "").ok(200)["tokens"], made)
	require.Equal(t, []any{"laptop", []any{"rest", "say"}}, []any{made["name"], made["verbs"]})

	as := []string{"Authorization", "Bearer " + secret}
	detail := r.call("POST /agents/Al/commands", batch(`{"verb":"rest"}`, `{"verb":"hunt"}`), as...).fails(403, "FORBIDDEN", "hunt; it has rest, say")
	require.Equal(t, object{"field": "commands[1].verb"}, detail)
	require.Empty(t, r.call("GET /agents/Al/commands", "", as...).ok(200)["commands"])
	r.call("POST /agents/"+r.al.ID+"/commands", batch(`{"verb":"rest"}`), as...).ok(202)
	require.Equal(t, r.call("GET /agents/Bo", "", as...).body, r.call("GET /agents/Nobody", "", as...).body, "it cannot tell who else exists")

	r.call("POST /agents/Al/tokens", `{"verbs":["dance"]}`).invalid("verbs[0]", "must be one of")
	r.call("POST /agents/Al/tokens", `{"expires_in":0}`).invalid("expires_in", "must be from 1")
	r.call("POST /agents/Al/tokens", `{"name":"`+secret+`"}`).invalid("name", "contains")
	r.call("DELETE /agents/Bo/tokens/"+made["public_id"].(string), "").fails(404, "NOT_FOUND", "no token")
	require.NotContains(t, r.Log(), secret)
}

func TestATokenInvitesOnlyAsItsCharacterCould(t *testing.T) {
	r := start(t)
	r.SetBrain("external", "Al", "Bo")
	as := []string{"Authorization", "Bearer " + r.AgentToken("Al")}
	invitation := func(more string) string { return `{"game":"go","players":["Al","Bo"],"venue":"gateway"` + more + `}` }
	for _, setting := range []string{`,"seed":1`, `,"move_time":1`, `,"pace":60`} {
		r.call("POST /matches", invitation(setting), as...).fails(403, "FORBIDDEN", "only an operator")
	}
	operators := r.call("POST /matches", `{"game":"chess","players":["Bo","Al"]}`, "Idempotency-Key", "k").ok(201)["public_id"]
	match := r.call("POST /matches", invitation(""), append(as, "Idempotency-Key", "k")...).ok(201)["public_id"].(string)
	require.NotEqual(t, operators, match, "each caller's keys are its own")
	r.call("POST /matches/"+match+"/accept", `{"agent":"Bo"}`, as...).fails(403, "FORBIDDEN", "only for its own agent")
	require.Equal(t, "cancelled", r.call("POST /matches/"+match+"/decline", "", as...).ok(200)["state"])
	for range 23 {
		r.call("POST /matches", invitation(""), as...).ok(201)
	}
	r.call("POST /matches", invitation(""), as...).fails(429, "RATE_LIMITED", "24 invitations")
}

func TestOperationsOnASelection(t *testing.T) {
	r := start(t)
	r.AddWorld("Cy", "Di")
	for _, name := range []string{"Al", "Cy"} {
		r.call("PATCH /agents/"+name, `{"tags":["Scouts"]}`).ok(200)
	}
	names := func(query string) []any { return column(r.call("GET /agents?"+query, "").ok(200)["agents"], "name") }
	report := r.call("POST /fleet/pause", `{"tags":["scouts"],"agents":["di","Cy"]}`).ok(200)
	require.Equal(t, []any{"Al", "Cy", "Di"}, column(report["agents"], "name"))
	require.Equal(t, []any{"Al", "Cy", "Di"}, names("state=paused"))

	r.Submit("Cy", `{"id":"hello","verb":"eat"}`)
	for range 2 {
		report = r.call("POST /fleet/commands", `{"tags":["scouts"],"commands":[{"id":"hello","verb":"rest"}]}`).ok(202)
		require.Equal(t, []any{1.0, 1.0}, []any{report["succeeded"], report["failed"]})
		require.Equal(t, []any{[]any{"hello"}, nil}, column(report["agents"], "commands"))
		require.Equal(t, "COMMAND_ID_CONFLICT", column(report["agents"], "error")[1].(object)["code"])
	}
	before := r.stored()
	r.call("POST /fleet/commands", `{"all":true,"commands":[{"verb":"say"}]}`).invalid("commands[0].args.text", "is required")
	r.call("POST /fleet/commands", `{"tags":["scouts","scots"],"commands":[{"verb":"rest"}]}`).invalid("tags[1]", `is "scots", which no agent has`)
	r.call("POST /fleet/release", `{"agents":["Al","Ed"]}`).fails(404, "NOT_FOUND", "agents[1]")
	for _, unclear := range []string{`{}`, `{"tags":[]}`, `{"all":true,"tags":["scouts"]}`} {
		r.call("POST /fleet/release", unclear).invalid("body", "must have")
	}
	require.Equal(t, before, r.stored())

	r.call("POST /fleet/release", `{"all":true}`).ok(200)
	r.call("POST /fleet/resume", `{"all":true}`).ok(200)
	require.Equal(t, "RELEASED", *r.Ended("Al", "hello").Reason)
	require.Empty(t, names("state=paused"))
	require.Equal(t, [][]any{{"Al"}, {"Cy"}}, r.walk("GET /agents?tag=SCOUTS&limit=1", "agents", "name")[:2])
	require.Equal(t, []any{"Di"}, names("q=I&brain=bot&brain=external"))
	r.call("GET /agents?state=asleep", "").invalid("state", "must be one of: parked")
}

func TestListsOfCommandsAndActivitiesFilter(t *testing.T) {
	r := start(t)
	r.AddWorld("Cy")
	r.Submit("Al", `{"id":"1","verb":"eat"}`, `{"id":"2","verb":"rest"}`, `{"id":"3","verb":"eat"}`, `{"id":"4","verb":"eat"}`)
	r.call("POST /agents/Al/commands/3/cancel", "").ok(200)
	require.Equal(t, [][]any{{"1"}, {"4"}}, r.walk("GET /agents/Al/commands?verb=eat&limit=1", "commands", "id"))
	require.Equal(t, [][]any{{"3"}}, r.walk("GET /agents/Al/commands?list=history&phase=failed,cancelled", "commands", "id"))

	begin := func(kind, body string) any { return r.call("POST /"+kind, body).ok(201)["public_id"] }
	talk := begin("talks", `{"agents":["Al","Bo"],"lines":["hi"],"venue":"gateway"}`)
	r.call(fmt.Sprint("GET /talks/", talk, "?wait=1m"), "").ok(200)
	slow := begin("talks", `{"agents":["Bo","Cy"],"lines":["hi","ho","hum"],"venue":"gateway","pace":60}`)
	cup := begin("tournaments", `{"game":"poker","format":"knockout","players":["Al","Cy"],"venue":"gateway"}`)
	for query, want := range map[string][]any{
		"talks?agent=bo": {slow, talk}, "talks?agent=Al": {talk}, "talks?state=arranging,running": {slow},
		"tournaments?agent=Cy": {cup}, "tournaments?agent=Bo": nil,
	} {
		kind, _, _ := strings.Cut(query, "?")
		require.Equal(t, want, column(r.call("GET /"+query, "").ok(200)[kind], "public_id"), query)
	}
}

func TestOnlyAHeldCommandIsCancelled(t *testing.T) {
	r := start(t)
	r.Sandbox.Delay(r.bo.ID, "rest", gatewaytest.Patience)
	r.Ended("Bo", r.Submit("Bo", `{"id":"done","verb":"say","args":{"text":"hi"}}`)[0].ID)
	r.Submit("Bo", `{"id":"1","verb":"rest"}`, `{"id":"2","verb":"eat"}`, `{"id":"3","verb":"eat"}`, `{"id":"4","verb":"eat"}`, `{"id":"held","verb":"eat"}`)
	gatewaytest.Until(t, func() (object, error) { return r.call("GET /agents/Bo/commands/held", "").ok(200), nil },
		func(c object) bool { return c["waiting_for"] == "slot" && len(r.Ledger(r.bo).Commands) == 5 })
	require.Equal(t, "Bo is at work on 4 commands, with 1 command held.", gatewaytest.Until(t,
		func() (any, error) { return r.call("GET /agents/Bo/inspector", "").ok(200)["summary"], nil },
		func(summary any) bool { return strings.Contains(summary.(string), "at work") }))
	for range 2 {
		c := r.call("POST /agents/Bo/commands/held/cancel", "").ok(200)
		require.Equal(t, []any{"cancelled", "CANCELLED"}, []any{c["phase"], c["reason"]})
	}
	r.call("POST /agents/Bo/commands/1/cancel", "").fails(409, "ALREADY_SENT", "interrupt")
	r.call("POST /agents/Bo/commands/done/cancel", "").fails(409, "ALREADY_ENDED", "completed")
	r.call("POST /agents/Bo/commands/never/cancel", "").fails(404, "NOT_FOUND", "no such command")
}

func TestARenamedAgentKeepsItsTokensConsentAndLimits(t *testing.T) {
	t.Parallel()
	r := &rig{T: t, Gateway: gatewaytest.Start(t, gatewaytest.Options{LimitsFor: func(name, _ string) (limits resource.Limits) {
		if name == "Cy" {
			limits.CommandsPerDay = 10
		}
		return limits
	}})}
	accounts := r.AddWorld("Al", "Bo", "Cy")
	as := []string{"Authorization", "Bearer " + r.AgentToken("Al")}
	r.SetPolicy("Cy", resource.Policy{From: []string{"al", "tag:Al"}})
	r.call("POST /fleet/pause", `{"all":true}`).ok(200)
	r.Submit("Al", `{"id":"first","verb":"eat"}`)

	r.call("PATCH /agents/Al", `{"name":"bo"}`).fails(409, "ALREADY_EXISTS", `"bo"`)
	r.call("PATCH /agents/Cy", `{"name":"Di"}`).invalid("name", "would lose the limits")
	require.Equal(t, "하늘", r.call("PATCH /agents/Al", `{"name":"하늘"}`).ok(200)["name"])
	r.call("GET /agents/Al", "").fails(404, "NOT_FOUND", "Al")
	r.call("PATCH /agents/Bo", `{"name":"Al"}`).ok(200)
	r.Submit("Al", `{"id":"second","verb":"eat"}`)

	require.Equal(t, []any{"first"}, column(r.call("GET /agents/하늘/commands", "", as...).ok(200)["commands"], "id"))
	require.Equal(t, []any{"second"}, column(r.call("GET /agents/"+accounts[1].ID+"/commands", "").ok(200)["commands"], "id"))
	r.call("GET /agents/Al", "", as...).fails(403, "FORBIDDEN", "")
	require.Equal(t, []any{"Al", "Cy", "하늘"}, column(r.call("GET /agents", "").ok(200)["agents"], "name"))
	require.Equal(t, []any{"하늘", "tag:Al"}, r.call("GET /agents/Cy", "").ok(200)["policy"].(object)["from"])
}

// The limits are the real ones, so a removal that forgot the minute's spend would end in an offence.
func TestARemovedAgentLeavesNothingRunningAndComesBackWithItsSpend(t *testing.T) {
	t.Parallel()
	r := &rig{T: t, Gateway: gatewaytest.Start(t, gatewaytest.Options{})}
	al := r.AddWorld("Al")[0]
	token, say := r.AgentToken("Al"), `{"verb":"say","args":{"text":"hi"}}`
	receipt := r.Submit("Al", strings.Split(strings.Repeat(say+" ", 14), " ")[:14]...)
	r.Ended("Al", receipt[11].ID)
	stream := r.listen(r.URL, r.Token, "type=agent", "")

	r.call("DELETE /agents/Al", "").ok(200)
	require.Equal(t, []any{"removed", al.ID}, func(e resource.Event) []any { return []any{e.Change, e.AgentID} }(stream.next()))
	r.call("GET /agents/"+al.ID, "").fails(404, "NOT_FOUND", "")
	r.call("POST /agents/Al/commands", batch(say)).fails(404, "NOT_FOUND", "")
	require.False(t, r.Ledger(al).Controlled)

	r.Enrol([]sandbox.Account{al})
	r.call("GET /agents/Al", "", "Authorization", "Bearer "+token).fails(401, "UNAUTHENTICATED", "")
	back := r.call("GET /agents/Al", "").ok(200)
	require.Equal(t, []any{false, 988.0}, []any{back["paused"], back["budget"].(object)["day_left"]})
	require.Empty(t, r.call("GET /agents/Al/speech", "").ok(200)["speech"])
	require.Equal(t, cradle.Cancelled, r.Ended("Al", receipt[13].ID).Phase)
	r.Submit("Al", say)
}

func TestARemovedAgentLeavesItsMatchesAndTournaments(t *testing.T) {
	r := start(t)
	r.AddWorld("Cy", "Di")
	r.call("POST /agents/Al/resume", "").ok(200)
	r.call("PATCH /agents/Al", `{"brain":"external","policy":{"accept":"auto"}}`).ok(200)
	cup := r.call("POST /tournaments", `{"game":"poker","format":"round_robin","players":["Al","Bo","Cy","Di"],"venue":"gateway"}`).ok(201)["public_id"].(string)
	r.call("GET /agents/Al/tables?wait=1m", "").ok(200)
	r.call("DELETE /agents/Al", "").ok(200)

	ended := r.call("GET /tournaments/"+cup+"?wait=1m", "").ok(200)
	last := ended["standings"].([]any)[3].(object)
	require.Equal(t, []any{"finished", "Al", true, 0.0}, []any{ended["state"], last["agent"], last["withdrawn"], last["points"]})
	require.Contains(t, r.call("GET /tournaments/"+cup+"/inspector", "").body, "Al was withdrawn because it was removed from the fleet.")
	require.ElementsMatch(t, []any{"Bo", "Cy", "Di"}, column(r.call("GET /leaderboards/poker", "").ok(200)["ratings"], "agent"))
	require.NotContains(t, r.Log(), "ERROR")
}
