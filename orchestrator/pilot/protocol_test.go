package pilot_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

var roomy = gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy, Skew: time.Hour}}

// connect gives an agent to a program that goes through the gateway.
func connect(t *testing.T, g *gatewaytest.Gateway, agent string) *program {
	g.SetBrain(resource.BrainExternal, agent)
	return &program{t: t, url: g.URL, secret: g.AgentToken(agent)}
}

// aVisit is one script, and returns all that the program made of it.
func aVisit(p *program, id string) object {
	seen := object{}
	_, seen["capabilities"] = p.request(http.MethodGet, "/api/guildtower/agent", nil)
	_, me := p.request(http.MethodPost, "/api/v1/me", object{})
	seen["me"], seen["it is me"] = shape(me), me["id"] == id && me["authenticated"] == true
	p.observe(nil)

	walk := object{"op": "actions", "commands": []object{{"id": "walk", "verb": "move", "args": object{"scene": "f3"}}}}
	receipt := p.op(walk)["commands"].([]any)[0].(object)
	seen["receipt"], seen["first phase"] = shape(receipt), receipt["phase"]
	arrived := p.ended("walk")
	seen["result"], seen["walk"] = shape(arrived), arrived["phase"]
	seen["repeat"] = p.op(walk)["commands"].([]any)[0].(object)["phase"]

	seen["say"] = p.ended(p.send("say", object{"text": "안녕 <b>&"}))["phase"]
	reply := p.observe(func(o object) bool {
		return o["agent"].(object)["scene"] == "f3" && slices.ContainsFunc(linesIn(o), func(line object) bool { return line["text"] == "안녕 <b>&" })
	})
	observation := reply["observation"].(object)
	seen["online"], seen["line"] = reply["runtime"].(object)["online"], shape(linesIn(observation)[0])
	for name := range observation {
		observation[name] = nil // what is inside differs from tick to tick
	}
	seen["observation"] = shape(reply)

	failed := p.ended(p.send("talk", object{"target": "nobody", "text": "hello"}))
	seen["failure"], seen["why"] = shape(failed), []any{failed["phase"], failed["reason"]}
	seen["unknown"] = p.op(object{"op": "results", "ids": []string{"never-sent"}})["commands"]

	waits := p.send("wait", object{"minutes": 60})
	behind := p.send("rest", nil)
	seen["release"] = shape(p.op(object{"op": "release"})["execution_pending"])
	seen["released"] = []any{p.ended(waits)["phase"], p.ended(behind)["phase"]}

	stranger := *p
	stranger.secret = "not a secret of anyone's"
	seen["stranger"], _ = stranger.post(object{"op": "observe"})
	return seen
}

func TestAProgramSeesTheSameWithAndWithoutTheGateway(t *testing.T) {
	gatewaytest.EachDialect(t, roomy, func(t *testing.T, g *gatewaytest.Gateway) {
		outside := g.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "Ari"})[0]
		inside := g.AddWorld("Ari")[0]
		for _, account := range []sandbox.Account{outside, inside} {
			g.Sandbox.Delay(account.ID, "wait", time.Hour)
		}
		direct := aVisit(&program{t: t, url: g.SandboxURL, secret: outside.Key}, outside.ID)
		require.Equal(t, []any{true, "queued", "completed"}, []any{direct["it is me"], direct["first phase"], direct["walk"]})
		require.Equal(t, direct, aVisit(connect(t, g, "Ari"), inside.ID))
		require.False(t, g.Ledger(inside).Controlled)
	})
}

func TestWhatCradleWouldRefuseIsRefusedAndCostsNothing(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, roomy)
	account, rest := g.AddWorld("Ari")[0], object{"id": "a", "verb": "rest"}
	p := connect(t, g, "Ari")
	_, err := g.Client.Pause(t.Context(), "Ari")
	require.NoError(t, err)
	p.op(object{"op": "actions", "commands": []object{rest}})
	actions := func(commands ...object) object { return object{"op": "actions", "commands": commands} }
	for says, request := range map[string]object{
		"op must be one of":          {"op": "look"},
		"agent_id is not a field":    {"op": "observe", "agent_id": account.ID},
		"ids has 0 entries":          {"op": "results"},
		"ids goes only with":         {"op": "observe", "ids": []string{"a"}},
		"commands has 6 entries":     actions(rest, rest, rest, rest, rest, rest),
		"commands[0].id is required": actions(object{"verb": "rest"}),
		"already in use":             actions(object{"id": "a", "verb": "eat"}),
		"which must stay secret":     actions(object{"id": "b", "verb": "say", "args": object{"text": "it is " + p.secret}}),
	} {
		status, reply := p.post(request)
		require.Contains(t, reply["error"].(object)["message"], says)
		if says == "already in use" {
			require.Equal(t, []any{409, "COMMAND_ID_CONFLICT"}, []any{status, codeOf(reply)})
		} else {
			require.Equal(t, 400, status, says)
		}
	}
	reply := p.op(object{"op": "observe"})
	require.Equal(t, []any{nil, nil}, []any{reply["observation"], reply["runtime"].(object)["control_expires_at"]}, "paused")
	require.Len(t, g.Ledger(account).Calls, 1, "only the check of the key")
}

func TestAnObservationPassesThroughWhole(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{Sandbox: sandbox.Options{Dialect: sandbox.Nested, Limits: gatewaytest.Roomy, Skew: time.Hour}})
	account := g.AddWorld("Ari")[0]
	p := connect(t, g, "Ari")
	p.observe(nil)
	// With the browser closed the last upload holds still, and Cradle's own copy can be compared.
	g.Sandbox.SetOnline(time.Now(), account.ID, false)
	var reply object
	p.until("that the runtime is offline", func() bool {
		reply = p.op(object{"op": "observe"})
		return reply["runtime"].(object)["online"] == false
	})
	stored, err := g.Client.Observation(t.Context(), "Ari")
	require.NoError(t, err)
	require.JSONEq(t, string(stored.Observation), string(cradle.Encode(reply["observation"])))
	require.Contains(t, reply["observation"], "frame", "a field that no manual has")
	asOf := time.UnixMilli(int64(reply["runtime"].(object)["as_of"].(float64)))
	require.WithinRange(t, asOf, stored.ObservedAt.Add(time.Hour-gatewaytest.Patience), stored.ObservedAt.Add(time.Hour+time.Second), "on Cradle's clock")
	require.Equal(t, reply["runtime"].(object)["as_of"], p.op(object{"op": "observe"})["runtime"].(object)["as_of"])

	id := p.send("rest", nil)
	require.Equal(t, "queued", p.result(id)["phase"], "Cradle would have refused it")
	g.Sandbox.SetOnline(time.Now(), account.ID, true)
	require.Equal(t, "completed", p.ended(id)["phase"])
}

// The limits are the real ones, and the sandbox's ledger fails the test for any offence.
func TestAFloodCausesNoOffenceAndHoldsUpNoOtherAgent(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{})
	flooder := g.AddWorld("Ari")[0]
	g.AddWorld("Bo")
	loud, quiet := connect(t, g, "Ari"), connect(t, g, "Bo")

	// It sends 100 times a minute's actions, and observes for as long as the other agent is at work.
	var flood sync.WaitGroup
	var calm atomic.Bool
	var queued, full atomic.Int64
	for lane := range 8 {
		flood.Go(func() {
			for round := 0; round < 30 || !calm.Load(); round++ {
				if loud.op(object{"op": "observe"}); round >= 30 {
					continue
				}
				var batch []object
				for i := range 5 {
					batch = append(batch, object{"id": fmt.Sprint("f", lane, "-", round, "-", i), "verb": "say", "args": object{"text": "more"}})
				}
				if status, reply := loud.post(object{"op": "actions", "commands": batch}); status == http.StatusOK {
					queued.Add(5)
				} else if status == http.StatusTooManyRequests && codeOf(reply) == "QUEUE_FULL" {
					full.Add(5)
				}
			}
		})
	}
	var ids []string
	for range 8 {
		ids = append(ids, quiet.send("say", object{"text": "still here"}))
	}
	for _, id := range ids {
		require.Equal(t, "completed", quiet.ended(id)["phase"])
	}
	calm.Store(true)
	flood.Wait()
	require.EqualValues(t, 1200, queued.Load()+full.Load())
	require.GreaterOrEqual(t, queued.Load(), int64(1000))
	gatewaytest.Until(t, func() (int, error) { return len(g.Ledger(flooder).Commands), nil }, func(n int) bool { return n >= 12 })
}
