package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/keys"
	"cradle-gateway/localredis"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestAWrongOrMissingMasterKeyStopsTheStartAndChangesNothing(t *testing.T) {
	s := newSite(t, sandbox.Options{})
	s.env["GATEWAY_REDIS"] = redistest.StartTCP(t).URL()
	n := s.serve()
	s.add(sandbox.Character{Name: "Ari"})
	require.NoError(t, n.stop())
	for _, secret := range []string{"master.key", "admin.token"} {
		info, err := os.Stat(filepath.Join(s.dataDir, secret))
		require.NoError(t, err)
		require.EqualValues(t, 0o600, info.Mode().Perm())
	}
	before := dumpRedis(t, s.env["GATEWAY_REDIS"])

	elsewhere := filepath.Join(t.TempDir(), "elsewhere")
	for key, cause := range map[string]string{keys.NewMasterKey(): "master key is not the one", "": "there is no master key", "c2hvcnQ=": "32 bytes"} {
		s.env["GATEWAY_MASTER_KEY"] = key
		output, err := s.run("", "serve", "--data-dir", elsewhere)
		require.Error(t, err)
		require.Contains(t, output, cause)
	}
	require.NoDirExists(t, elsewhere)
	require.Equal(t, before, dumpRedis(t, s.env["GATEWAY_REDIS"]))

	delete(s.env, "GATEWAY_MASTER_KEY")
	s.serve()
	require.Contains(t, s.must("", "send", "Ari", "rest", "--wait"), "completed")
}

func TestServeSaysWhyItWillNotStart(t *testing.T) {
	s := newSite(t, sandbox.Options{})
	config := filepath.Join(t.TempDir(), "gateway.yaml")
	require.NoError(t, os.WriteFile(config, []byte("limits:\n  actions_per_minute: 13\n"), 0o600))
	s.env["PATH"] = t.TempDir()
	for cause, args := range map[string][]string{
		"apt install redis-server": nil,
		"may evict":                {"--redis", redistest.StartTCP(t, "--maxmemory-policy", "allkeys-lru").URL()},
		"persists nothing":         {"--redis", redistest.StartTCP(t, "--appendonly", "no", "--save", "").URL()},
		"gateway.yaml:2":           {"--config", config},
	} {
		output, err := s.run("", append([]string{"serve"}, args...)...)
		require.Error(t, err)
		require.Contains(t, output, cause)
	}
	s.env["GATEWAY_ADMIN_TOKEN"] = "short"
	output, err := s.run("", "serve")
	require.Error(t, err)
	require.Contains(t, output, "at least 32 characters")
}

func TestTheCommandLineRunsAFleetUnderLoweredLimits(t *testing.T) {
	redistest.Program(t, localredis.Programs...)
	s := newSite(t, sandbox.Options{})
	config := filepath.Join(t.TempDir(), "gateway.yaml")
	require.NoError(t, os.WriteFile(config, []byte("agents:\n  shared: {limits: {commands_per_day: 1}}\n"), 0o600))
	n := s.serve("--config", config)
	accounts := s.add(sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "보라"}, sandbox.Character{Name: "shared"})

	require.Contains(t, s.must("", "send", "shared", "say", "text=안녕", "--wait"), "completed")
	require.Contains(t, s.must("", "send", "shared", "rest"), "the day's budget")
	require.Contains(t, s.must("", "talk", "Ari", "보라", "Hello", "반가워요", "--wait"), "반가워요")
	require.Contains(t, s.must("", "match", "connect4", "Ari", "보라", "--venue", "gateway", "--wait"), "finished")
	require.Contains(t, s.must("", "agents", "list"), "보라")
	output, err := s.run("", "send", "Ari", "hunt", "--wait")
	require.Error(t, err)
	require.Contains(t, output, "NOT_A_FIGHTER")

	require.NoError(t, n.stop())
	require.False(t, s.ledger(accounts[0]).Controlled, "a gateway that stops hands back the characters that only linger")
}

func TestTheDemoNeedsNothingInstalledAndKeepsNothing(t *testing.T) {
	s := newSite(t, sandbox.Options{})
	s.env["PATH"] = t.TempDir()
	n := s.launch("demo")
	n.url = s.find(n, `Watch +(\S+)\n`)
	s.connect(n, s.find(n, `GATEWAY_TOKEN=(\S+)\n`))
	require.Contains(t, n.log(), "SANDBOX")

	agents, err := n.Agents(t.Context(), resource.Page{})
	require.NoError(t, err)
	require.Len(t, agents.Agents, 15)
	s.untilAgent(n, "Pip", func(a resource.Agent) bool { return a.WaitingFor != nil && *a.WaitingFor == resource.WaitActionBudget })
	for _, venue := range []resource.Venue{resource.VenueWorld, resource.VenueGateway} {
		gatewaytest.Until(t, func() (resource.MatchList, error) { return n.Matches(t.Context(), resource.Page{}) }, func(list resource.MatchList) bool {
			return slices.ContainsFunc(list.Matches, func(m resource.Match) bool { return m.Venue == venue && len(m.Moves) > 1 })
		})
		gatewaytest.Until(t, func() (resource.TalkList, error) { return n.Talks(t.Context(), resource.Page{}) }, func(list resource.TalkList) bool {
			return slices.ContainsFunc(list.Talks, func(talk resource.Talk) bool {
				return talk.Venue == venue && len(talk.Lines) > 1 && talk.Lines[1].SpokenAt != nil
			})
		})
	}
	require.Contains(t, fetch(t, n.url+"/", ""), "Bramble", "it is readable without signing in")
	require.NoError(t, n.stop())
	require.NoDirExists(t, s.dataDir)
}
