package life_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/modeltest"
	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

type home struct {
	*testing.T
	*gatewaytest.Gateway
	model *modeltest.Server
}

func moveIn(t *testing.T, caps resource.ModelCaps) *home {
	t.Parallel()
	h := &home{T: t, model: modeltest.New(t)}
	h.Gateway = gatewaytest.Start(t, gatewaytest.Options{
		Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}, ModelCaps: caps,
		Profiles: map[string]brain.Profile{"sage": h.model.Profile(), "owl": h.model.Asleep()},
	})
	return h
}

// until waits for the inspector to say something of an agent.
func (h *home) until(agent, says string) resource.Idleness {
	h.Helper()
	return gatewaytest.Until(h.T, func() (resource.Idleness, error) { return h.Client.InspectAgent(h.Context(), agent) },
		func(why resource.Idleness) bool { return strings.Contains(why.Summary, says) })
}

func (h *home) untilGiven(account sandbox.Account, commands int) {
	gatewaytest.Until(h.T, func() (int, error) { return len(h.Ledger(account).Commands), nil }, func(n int) bool { return n >= commands })
}

func TestAResidentLivesABoutThroughARestartAndIsHandedBack(t *testing.T) {
	h := moveIn(t, resource.ModelCaps{})
	ari := h.AddWorld("Ari")[0]
	h.SetBrain(resource.BrainResident, "Ari")
	h.untilGiven(ari, 2)
	h.Restart()
	why := h.until("Ari", "rests between bouts; the next bout begins in")
	ledger := h.Ledger(ari)
	require.Equal(t, 1, ledger.Releases)
	require.LessOrEqual(t, len(ledger.Commands), 10)
	require.Len(t, why.Decisions, len(ledger.Commands), "each decision ran once")
	require.Greater(t, time.Until(*why.Until), 2*time.Minute)

	story, err := h.Client.InspectCommand(t.Context(), "Ari", why.Decisions[0].Command)
	require.NoError(t, err)
	require.Equal(t, why.Decisions[0].Decision, story.Steps[0].Decision)
	require.NotEmpty(t, story.Steps[0].Decision.Reason)
	journal, err := h.Client.Journal(t.Context(), "Ari", resource.JournalFilter{}, resource.Page{})
	require.NoError(t, err)
	journal.Entries = slices.DeleteFunc(journal.Entries, func(e resource.JournalEntry) bool { return e.Verb == "" })
	require.Len(t, journal.Entries, len(ledger.Commands))
}

func TestALifeGivesWayToItsOperator(t *testing.T) {
	t.Parallel()
	for name, stepIn := range map[string]func(*home){
		"pause":   func(h *home) { _, _ = h.Client.Pause(h.Context(), "Ari") },
		"release": func(h *home) { _, _ = h.Client.Release(h.Context(), "Ari") },
		"command": func(h *home) { h.Submit("Ari", `{"verb":"pray"}`) },
		"brain":   func(h *home) { h.SetBrain(resource.BrainExternal, "Ari") },
	} {
		t.Run(name, func(t *testing.T) {
			h := moveIn(t, resource.ModelCaps{})
			ari := h.AddWorld("Ari")[0]
			h.Sandbox.Delay(ari.ID, "rest", 3*time.Second)
			h.model.Always(modeltest.With(map[string]string{"action": "rest"}))
			h.SetBrain("sage", "Ari")
			h.untilGiven(ari, 1)
			stepIn(h)
			gatewaytest.Until(t, func() (bool, error) {
				agent, err := h.Server.Services.Fleet.Find(t.Context(), "Ari")
				return agent.Open == 0 && agent.BoutUntil == 0, err
			}, func(done bool) bool { return done })
			require.Len(t, h.model.Requests(), 1)
		})
	}
}

func TestAModelThatCannotDecideHoldsNoCharacter(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply    modeltest.Reply
		caps     resource.ModelCaps
		says     string
		commands int
	}{
		"dead":    {modeltest.Status(401, "no"), resource.ModelCaps{}, "its model does not answer", 0},
		"illegal": {modeltest.Illegal, resource.ModelCaps{}, "its answers could not be used", 0},
		"capped": {modeltest.Good, resource.ModelCaps{Agent: resource.Cost{Calls: 500, Tokens: 1e6}, Fleet: resource.Cost{Calls: 3, Tokens: 1e6}},
			"the fleet has used its share", 2},
	} {
		t.Run(name, func(t *testing.T) {
			h := moveIn(t, c.caps)
			ari := h.AddWorld("Ari")[0]
			h.model.Always(c.reply)
			h.SetBrain("sage", "Ari")
			why := h.until("Ari", c.says)
			require.Equal(t, resource.Parked, why.State)
			require.Contains(t, why.Decisions[len(why.Decisions)-1].Text, "gave no decision")
			require.Len(t, h.Ledger(ari).Commands, c.commands)
			require.Equal(t, 1, h.Ledger(ari).Releases)
		})
	}
}

func TestABrainOutsideItsHoursTakesNoControl(t *testing.T) {
	h := moveIn(t, resource.ModelCaps{})
	ari := h.AddWorld("Ari")[0]
	h.SetBrain("owl", "Ari")
	require.Greater(t, time.Until(*h.until("Ari", "outside its active hours").Until), time.Hour)
	require.Len(t, h.Ledger(ari).Calls, 1, "only the check of its key")
}

func TestTwoWhoAlwaysReplyStop(t *testing.T) {
	h := moveIn(t, resource.ModelCaps{})
	for _, name := range []string{"Ari", "Bo"} {
		h.Sandbox.SetOnline(time.Now(), h.AddWorld(name)[0].ID, false) // so that they only talk
		h.SetBrain("sage", name)
		h.until(name, "browser runtime")
	}
	relayed := func() (texts []string) {
		list, err := h.Client.Speech(t.Context(), "Ari")
		require.NoError(t, err)
		for _, line := range list.Speech {
			texts = append(texts, line.Speaker)
		}
		return texts
	}
	prompt := func() {
		line := resource.Submission{AcrossWorlds: true, Commands: []json.RawMessage{[]byte(`{"verb":"talk","args":{"target":"Bo","text":"Say something"}}`)}}
		receipt, err := h.Client.Submit(t.Context(), "Ari", line)
		require.NoError(t, err)
		require.Equal(t, cradle.Completed, h.Ended("Ari", receipt.Commands[0].ID).Phase)
	}
	prompt()
	gatewaytest.Until(t, func() ([]string, error) { return relayed(), nil }, func(lines []string) bool { return len(lines) >= 7 })

	// Neither a restart, nor a further line while they cool off, nor a talk's own lines set them going again.
	h.Restart()
	prompt()
	talk, err := h.Client.StartTalk(t.Context(), resource.NewTalk{Agents: []string{"Ari", "Bo"}, Lines: []string{"a", "b"}, Staging: resource.Staging{Venue: resource.VenueGateway, Pace: 1}}, "")
	require.NoError(t, err)
	_, err = h.Client.Talk(t.Context(), talk.PublicID, gatewaytest.Patience)
	require.NoError(t, err)
	require.Equal(t, []string{"Ari", "Bo", "Ari", "Bo", "Ari", "Bo", "Ari", "Ari", "Ari", "Bo"}, relayed())
	require.Len(t, h.model.Requests(), 6)
}

// Cradle shows each line again at every tick for two minutes, the agent's own among them.
func TestALineInTheWorldGetsOneAnswer(t *testing.T) {
	h := moveIn(t, resource.ModelCaps{})
	accounts := h.AddWorld("Ari", "Bo")
	for _, name := range []string{"Ari", "Bo"} {
		h.Ended(name, h.Submit(name, `{"verb":"move","args":{"scene":"f3"}}`)[0].ID)
	}
	h.Ended("Bo", h.Submit("Bo", `{"verb":"talk","args":{"target":"Ari","text":"What are you reading?"}}`)[0].ID)
	h.model.Always(modeltest.With(map[string]string{"action": "read", "text": "Ari reads maps, Ari does."}))
	h.SetBrain("sage", "Ari")
	gatewaytest.Until(t, func() (bool, error) {
		agent, err := h.Server.Services.Fleet.Find(t.Context(), "Ari")
		return agent.Life().Doing == "rests between bouts" && len(h.model.Requests()) > 0, err
	}, func(rests bool) bool { return rests })
	var verbs []string
	for _, command := range h.Ledger(accounts[0]).Commands[1:] {
		verbs = append(verbs, command.Verb)
	}
	require.GreaterOrEqual(t, len(verbs), 4)
	require.Equal(t, append([]string{"talk"}, slices.Repeat([]string{"read"}, len(verbs)-1)...), verbs)
	require.Contains(t, h.model.Requests()[0].Data, "What are you reading?")
}

func TestABrainTakesOverFromAProgramAtOnce(t *testing.T) {
	h := moveIn(t, resource.ModelCaps{})
	ari := h.AddWorld("Ari")[0]
	before, err := h.Server.Services.Fleet.Look(t.Context(), ari.ID, time.Minute, true)
	require.NoError(t, err)
	h.SetBrain(resource.BrainResident, "Ari")
	h.untilGiven(ari, 1)
	require.True(t, h.Ledger(ari).Commands[0].ReceivedAt.Before(before.AttendedUntil.UTC()), "it did not wait for the program's control to lapse")
}
