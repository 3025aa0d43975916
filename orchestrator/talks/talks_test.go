package talks_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestMain(m *testing.M) { gatewaytest.Main(m) }

// The repeated line must be heard anew each time.
var lines = []string{"안녕하세요", "Hello <b>you</b>", "안녕하세요", "Goodbye"}

func start(t *testing.T, g *gatewaytest.Gateway, staging resource.Staging) resource.Talk {
	talk, err := g.Client.StartTalk(t.Context(), resource.NewTalk{Agents: []string{"Ari", "보라"}, Lines: lines, Staging: staging}, "")
	require.NoError(t, err)
	return talk
}

func ended(t *testing.T, g *gatewaytest.Gateway, talk resource.Talk) resource.Talk {
	talk, err := g.Client.Talk(t.Context(), talk.PublicID, gatewaytest.Patience)
	require.NoError(t, err)
	require.True(t, talk.State.Ended(), talk.Detail)
	return talk
}

func untilSpoken(t *testing.T, g *gatewaytest.Gateway, talk resource.Talk, line int) {
	gatewaytest.Until(t, func() (resource.Talk, error) { return g.Client.Talk(t.Context(), talk.PublicID, 0) },
		func(talk resource.Talk) bool { return talk.Lines[line].SpokenAt != nil })
}

func heard(t *testing.T, g *gatewaytest.Gateway, agent, source string) (texts []string) {
	list, err := g.Client.Speech(t.Context(), agent)
	require.NoError(t, err)
	for _, line := range list.Speech {
		if line.Source == source {
			texts = append(texts, line.Text)
		}
	}
	return texts
}

func spoken(g *gatewaytest.Gateway, account sandbox.Account) []sandbox.Record {
	return slices.DeleteFunc(slices.Clone(g.Ledger(account).Commands), func(r sandbox.Record) bool {
		return r.Verb != cradle.VerbTalk || r.Phase != cradle.Completed
	})
}

func TestATalkInAWorldWalksToOneSceneAndTakesTurns(t *testing.T) {
	gatewaytest.EachDialect(t, gatewaytest.Options{}, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := g.AddWorld("Ari", "보라")
		away := g.Submit("보라", `{"verb":"move","args":{"scene":"lake"}}`)[0]
		g.Ended("보라", away.ID)

		talk := start(t, g, resource.Staging{})
		untilSpoken(t, g, talk, 0)
		held := g.Submit("Ari", `{"verb":"rest"}`)[0]
		talk = ended(t, g, talk)
		require.Equal(t, resource.Finished, talk.State, talk.Detail)
		require.Equal(t, resource.VenueWorld, talk.Venue)

		ari, bora := spoken(g, accounts[0]), spoken(g, accounts[1])
		require.Len(t, ari, 2)
		require.Len(t, bora, 2)
		turns := []sandbox.Record{ari[0], bora[0], ari[1], bora[1]}
		for i := range turns[1:] {
			require.True(t, turns[i+1].ReceivedAt.After(turns[i].EndedAt), "line %d was sent before the last was spoken", i+2)
		}
		require.Equal(t, lines, heard(t, g, "보라", "direct-input"))
		require.False(t, g.Ended("Ari", held.ID).SentAt.Before(*talk.EndedAt), "an ordinary command waits for the talk")
	})
}

func TestATalkAtTheGatewayIsRelayedAndNeverCallsCradle(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{})
	accounts := append(g.AddWorld("Ari"), g.AddWorld("보라")...)
	talk := start(t, g, resource.Staging{Venue: resource.VenueGateway, Pace: 0.5})
	untilSpoken(t, g, talk, 0)
	g.Restart()
	require.Equal(t, resource.Finished, ended(t, g, talk).State)
	for _, account := range accounts {
		require.Equal(t, lines, heard(t, g, account.Name, resource.SourceRelay))
		require.Len(t, g.Ledger(account).Calls, 1, "only the check of its key")
	}
}

func TestAgentsInDifferentWorldsMeetOnlyAtTheGateway(t *testing.T) {
	gatewaytest.EachDialect(t, gatewaytest.Options{}, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := append(g.AddWorld("Ari"), g.AddWorld("보라")...)
		// Both want the same agents, so one waits for the other.
		auto, world := start(t, g, resource.Staging{}), start(t, g, resource.Staging{Venue: resource.VenueWorld})
		auto, world = ended(t, g, auto), ended(t, g, world)
		require.Equal(t, resource.Finished, auto.State)
		require.Equal(t, resource.VenueGateway, auto.Venue)
		require.Equal(t, resource.Failed, world.State)
		require.Equal(t, "DIFFERENT_WORLDS", *world.Reason)
		require.Empty(t, g.Ledger(accounts[0]).Commands)
	})
}

func TestAnOfflineAgentTalksAtTheGateway(t *testing.T) {
	gatewaytest.EachDialect(t, gatewaytest.Options{}, func(t *testing.T, g *gatewaytest.Gateway) {
		g.Sandbox.SetOnline(time.Now(), g.AddWorld("Ari", "보라")[0].ID, false)
		talk := ended(t, g, start(t, g, resource.Staging{}))
		require.Equal(t, resource.Finished, talk.State)
		require.Equal(t, resource.VenueGateway, talk.Venue)
	})
}

func TestEachLineIsSpokenOnceThroughLostRepliesAndARestart(t *testing.T) {
	gatewaytest.EachDialect(t, gatewaytest.Options{}, func(t *testing.T, g *gatewaytest.Gateway) {
		accounts := g.AddWorld("Ari", "보라")
		g.Sandbox.SetFaults(accounts[0].ID, sandbox.Faults{LoseReply: 1, Ops: []cradle.Op{cradle.OpActions}})
		g.Sandbox.SetFaults(accounts[1].ID, sandbox.Faults{LoseRequest: 1, Ops: []cradle.Op{cradle.OpActions}, Count: 1})
		talk := start(t, g, resource.Staging{Venue: resource.VenueWorld})
		untilSpoken(t, g, talk, 1)
		g.Restart()
		talk = ended(t, g, talk)
		require.Equal(t, resource.Finished, talk.State, talk.Detail)
		require.Len(t, spoken(g, accounts[0]), 2)
		require.Len(t, spoken(g, accounts[1]), 2)
	})
}

func TestATalkEndsWhenItIsStoppedOrAnAgentIsReleased(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{})
	accounts := g.AddWorld("Ari", "보라")

	talk := start(t, g, resource.Staging{Pace: 60})
	untilSpoken(t, g, talk, 0)
	_, err := g.Client.CancelTalk(t.Context(), talk.PublicID)
	require.NoError(t, err)
	talk = ended(t, g, talk)
	require.Equal(t, resource.Cancelled, talk.State)
	require.Equal(t, "STOPPED", *talk.Reason)
	_, err = g.Client.CancelTalk(t.Context(), talk.PublicID)
	require.Equal(t, resource.AlreadyEnded, gatewaytest.CodeOf(err))

	talk = start(t, g, resource.Staging{Pace: 60})
	untilSpoken(t, g, talk, 0)
	_, err = g.Client.Release(t.Context(), "보라")
	require.NoError(t, err)
	require.Equal(t, "AGENT_RELEASED", *ended(t, g, talk).Reason)
	agent := gatewaytest.Until(t, func() (resource.Agent, error) { return g.Client.Agent(t.Context(), "보라") },
		func(agent resource.Agent) bool { return agent.State == resource.Parked })
	require.Nil(t, agent.Activity)
	require.Equal(t, 1, g.Ledger(accounts[1]).Releases)
}

func TestATalkThatTheDayCannotCoverIsRefusedOrMoved(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{LimitsFor: func(string, string) resource.Limits { return resource.Limits{CommandsPerDay: 2} }})
	g.AddWorld("Ari", "보라")
	request := resource.NewTalk{Agents: []string{"Ari", "보라"}, Lines: lines, Staging: resource.Staging{Venue: resource.VenueWorld}}
	_, err := g.Client.StartTalk(t.Context(), request, "")
	require.Equal(t, resource.BudgetExhausted, gatewaytest.CodeOf(err))
	require.Equal(t, resource.VenueGateway, ended(t, g, start(t, g, resource.Staging{})).Venue)
}
