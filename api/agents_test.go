package api_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func (r *rig) add(name, key string) answer {
	return r.call("POST /agents", fmt.Sprintf(`{"name":%q,"key":%q}`, name, key))
}

func TestAnAgentsShape(t *testing.T) {
	r := start(t)
	cy := r.stranger("Cy")
	added := r.add(" Cy ", cy.Key+"\n")
	agent := added.ok(201)
	require.NotContains(t, added.body, cy.Key)
	require.Subset(t, agent, object{"public_id": cy.ID, "name": "Cy", "tags": []any{}, "brain": "external", "state": "parked", "pending": 0.0})
	require.Subset(t, agent["budget"], object{"in_flight": 0.0, "actions_left": 600.0, "day_left": 1000.0})
	require.Contains(t, agent["budget"], "requests_left")
	require.Regexp(t, `^\d{4}-\d\d-\d\dT[\d:.]+Z$`, agent["created_at"])

	require.Subset(t, r.call("PATCH /agents/"+cy.ID, `{"tags":["a"," a","나"]}`).ok(200), object{"tags": []any{"a", "나"}, "brain": "external"})
	require.Subset(t, r.call("PATCH /agents/Cy", `{"brain":"bot"}`).ok(200), object{"tags": []any{"a", "나"}, "brain": "bot"})
	require.JSONEq(t, `{"observation":null,"observed_at":null}`, r.call("GET /agents/Cy/observation", "").body)
	require.JSONEq(t, `{"speech":[]}`, r.call("GET /agents/Cy/speech", "").body)
	require.JSONEq(t, `{"commands":[],"next_cursor":null}`, r.call("GET /agents/Cy/commands", "").body)
	require.Len(t, r.Ledger(cy).Calls, 1, "only the key was checked")
}

func TestANameMayBeInAnyScriptAndHoldAnySign(t *testing.T) {
	r := start(t)
	for i, name := range []string{"하늘", norm.NFD.String("바다"), "a/b", "a+b", "a b", "a%2Fb", "100%", "<b>&\"x\"</b>", "Al/commands", "?#;"} {
		account := r.stranger(fmt.Sprint("stranger", i))
		require.Equal(t, norm.NFC.String(name), r.add(name, account.Key).ok(201)["name"])
		for _, ref := range []string{norm.NFC.String(name), norm.NFD.String(name), account.ID} {
			path := "/agents/" + url.PathEscape(ref)
			require.Equal(t, account.ID, r.call("GET "+path, "").ok(200)["public_id"], ref)
			require.Equal(t, account.ID, r.call("POST "+path+"/pause", "").ok(200)["public_id"], ref)
		}
	}
	require.Equal(t, [][]any{
		{"100%", "<b>&\"x\"</b>", "?#;", "a b", "a%2Fb", "a+b"}, {"a/b", "Al", "Al/commands", "Bo", "바다", "하늘"},
	}, r.walk("GET /agents?limit=6", "agents", "name"))
	r.add("바다", r.stranger("last").Key).fails(409, "ALREADY_EXISTS", "바다")
}

func TestAnAgentThatCannotBeAddedIsNotStored(t *testing.T) {
	r := start(t)
	before, cy := r.stored(), r.stranger("Cy")
	r.add("Cy", "not-a-key-of-cradle").fails(422, "KEY_REJECTED", "does not accept")
	r.add("AL", cy.Key).fails(409, "ALREADY_EXISTS", "already named")
	r.add("Cy", r.al.Key).fails(409, "ALREADY_EXISTS", `as "Al"`)
	require.Len(t, r.Ledger(r.al).Calls, 1, "a key that is in the fleet is not checked again")
	r.add("Cy", r.Sandbox.IssueKey(r.al.ID)).fails(409, "ALREADY_EXISTS", `as "Al"`)

	for _, faults := range []sandbox.Faults{{ServerError: 1, EchoKey: true}, {LoseRequest: 1}, {LoseReply: 1}} {
		r.Sandbox.SetFaults(cy.ID, faults)
		refusal := r.add("Cy", cy.Key)
		refusal.fails(503, "CRADLE_UNAVAILABLE", "nothing was stored")
		require.NotContains(t, refusal.body, cy.Key)
	}
	r.Sandbox.SetFaults(cy.ID, sandbox.Faults{})
	di := r.stranger("Di")
	r.Sandbox.Throttle(time.Now(), di.ID, time.Hour)
	r.add("Di", di.Key).fails(429, "RATE_LIMITED", "nothing was stored")
	require.Equal(t, before, r.stored())
	r.add("Cy", cy.Key).ok(201)
}

func TestReplacingAKey(t *testing.T) {
	r := start(t)
	replace := func(key string) answer {
		return r.call("PATCH /agents/Bo", fmt.Sprintf(`{"key":%q,"tags":["new"]}`, key))
	}
	r.Sandbox.RevokeKey(r.bo.ID)
	r.call("POST /agents/Bo/commands", batch(`{"id":"held","verb":"say","args":{"text":"hi"}}`)).ok(202)
	gatewaytest.Until(t, func() (resource.Agent, error) { return r.Client.Agent(t.Context(), "Bo") },
		func(agent resource.Agent) bool { return agent.State == resource.KeyRejected })

	before := r.stored()
	replace("not-a-key-of-cradle").fails(422, "KEY_REJECTED", "does not accept")
	replace(r.al.Key).fails(409, "ALREADY_EXISTS", `as "Al"`)
	replace(r.stranger("Cy").Key).invalid("key", "belongs to the Cradle ID")
	require.Equal(t, before, r.stored())

	fresh := r.Sandbox.IssueKey(r.bo.ID)
	require.Equal(t, []any{"new"}, replace(fresh).ok(200)["tags"])
	require.Equal(t, "completed", r.call("GET /agents/Bo/commands/held?wait=2m", "").ok(200)["phase"])
	r.call("POST /agents/Bo/commands", batch(`{"verb":"say","args":{"text":"`+fresh+`"}}`)).invalid("commands[0]", "contains an agent's Cradle key")
}

func TestTextThatHoldsAKeyIsRefusedWithoutEchoingIt(t *testing.T) {
	r := start(t)
	before, cy := r.stored(), r.stranger("Cy")
	const submit = "POST /agents/Al/commands"
	for _, c := range []struct{ route, body, key, field string }{
		{submit, batch(`{"verb":"rest"}`, `{"verb":"say","args":{"text":"키는%s야"}}`), r.al.Key, "commands[1]"},
		{submit, batch(`{"verb":"rest","note":"%s"}`), r.al.Key, "commands[0]"},
		{submit, batch(`{"verb":"rest","id":"%s"}`), r.al.Key, "commands[0]"},
		{submit, batch(`{"verb":"%s"}`), r.al.Key, "commands[0]"},
		{submit, batch(`{"verb":"rest","args":{"%s":1}}`), r.al.Key, "commands[0]"},
		{"POST /agents", `{"key":"` + cy.Key + `","name":"%s"}`, cy.Key, "name"},
		{"POST /agents", `{"key":"` + cy.Key + `","name":"Cy","tags":["key=%s"]}`, cy.Key, "tags[0]"},
		{"PATCH /agents/Al", `{"tags":["%s"]}`, r.al.Key, "tags[0]"},
		{"POST /talks", `{"agents":["Al","Bo"],"lines":["hi","%s"]}`, r.bo.Key, "lines[1]"},
		{"POST /talks", `{"agents":["Al","Bo"],"lines":["%s"]}`, r.bo.Key, "lines[0]"},
	} {
		for _, spelling := range []string{c.key, fmt.Sprintf(`\u%04x`, c.key[0]) + c.key[1:]} {
			refusal := r.call(c.route, fmt.Sprintf(c.body, spelling))
			refusal.invalid(c.field, "contains an agent's Cradle key")
			require.NotContains(t, refusal.body+r.Log(), c.key[1:])
		}
	}
	require.Equal(t, before, r.stored())
}
