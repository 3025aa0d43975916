package missions_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

const tick = 200 * time.Millisecond

var quick = gatewaytest.Options{Sandbox: sandbox.Options{Tick: tick, Limits: gatewaytest.Roomy}}

// guild is one world, with a client and a worker that can fight.
type guild struct {
	*gatewaytest.Gateway
	t              *testing.T
	client, worker sandbox.Account
}

func open(t *testing.T, g *gatewaytest.Gateway, suffix string) guild {
	accounts := g.Enrol(g.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "Ari" + suffix}, sandbox.Character{Name: "보라" + suffix, Fighter: true}))
	return guild{g, t, accounts[0], accounts[1]}
}

func alone(t *testing.T, options gatewaytest.Options) guild {
	t.Parallel()
	return open(t, gatewaytest.Start(t, options), "")
}

func (g guild) message() resource.NewMission {
	return resource.NewMission{
		Client: g.client.Name, Worker: g.worker.Name, Kind: "message", Title: "서고의 오래된 책", Body: "Where is it?\n<b>Please</b>", Reply: "On the third floor.",
	}
}

func (g guild) task(kind, scene, target string, quantity int) resource.NewMission {
	request := g.message()
	request.Kind, request.Reply, request.Scene, request.Target, request.Quantity = kind, "", scene, target, quantity
	return request
}

func (g guild) start(request resource.NewMission) string {
	g.t.Helper()
	mission, err := g.Client.StartMission(g.t.Context(), request, "")
	require.NoError(g.t, err)
	return mission.PublicID
}

func (g guild) until(id string, done func(resource.Mission) bool) resource.Mission {
	g.t.Helper()
	mission := gatewaytest.Until(g.t, func() (resource.Mission, error) { time.Sleep(tick / 2); return g.Client.Mission(g.t.Context(), id, 0) },
		func(m resource.Mission) bool { return done(m) || m.State.Ended() })
	require.True(g.t, done(mission), mission.Detail)
	return mission
}

func onBoard(m resource.Mission) bool { return m.Board != nil }

func (g guild) ends(id string, state resource.ActivityState, reason string) resource.Mission {
	g.t.Helper()
	mission, err := g.Client.Mission(g.t.Context(), id, gatewaytest.Patience)
	require.NoError(g.t, err)
	require.Equal(g.t, state, mission.State, mission.Detail)
	require.Equal(g.t, reason, *mission.Reason, mission.Detail)
	return mission
}

func (g guild) reported(id string) resource.Mission {
	g.t.Helper()
	mission := g.ends(id, resource.Finished, "REPORTED")
	require.Equal(g.t, "reported", mission.Board.State)
	return mission
}

func (g guild) cancel(id string) {
	_, err := g.Client.CancelMission(g.t.Context(), id)
	require.NoError(g.t, err)
}

func (g guild) delete(id string) resource.Mission {
	g.t.Helper()
	_, err := g.Client.DeleteMission(g.t.Context(), id)
	require.NoError(g.t, err)
	mission, err := g.Client.Mission(g.t.Context(), id, gatewaytest.Patience)
	require.NoError(g.t, err)
	require.Equal(g.t, resource.Finished, mission.Removal.State, mission.Removal.Detail)
	return mission
}

func (g guild) board() []sandbox.RequestRecord { return g.Sandbox.Board(time.Now(), g.client.ID) }

func (g guild) states() (states []string) {
	for _, request := range g.board() {
		states = append(states, request.State)
	}
	return states
}

// sent gives the phases of the commands with a verb that reached the sandbox.
func (g guild) sent(account sandbox.Account, verb string) (phases []cradle.Phase) {
	for _, command := range g.Ledger(account).Commands {
		if command.Verb == verb {
			phases = append(phases, command.Phase)
		}
	}
	return phases
}

func (g guild) untilSent(account sandbox.Account, verb string) {
	gatewaytest.Until(g.t, func() (int, error) { return len(g.sent(account, verb)), nil }, func(n int) bool { return n > 0 })
}

func command(verb string, args map[string]any) string {
	encoded, _ := json.Marshal(map[string]any{"verb": verb, "args": args})
	return string(encoded)
}
