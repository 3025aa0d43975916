package mcp_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnOperatorRunsTheFleet(t *testing.T) {
	g := start(t)
	ada := g.AddWorld("Ada")[0]
	g.AddWorld("Bo", "Cy")
	m := connect(t, g.URL, g.Token)
	require.Subset(t, m.tools(), characterTools)
	m.refused("VALIDATION_FAILED", "look", nil)
	m.refused("NOT_FOUND", "look", args{"agent": "Nobody"})
	m.refused("VALIDATION_FAILED", "control", args{"order": "release"})
	m.refused("VALIDATION_FAILED", "control", args{"order": "remove", "all": true})

	require.Contains(t, m.call("control", args{"order": "pause", "agents": []string{"Ada"}}), "for 1 of 1 agents")
	require.Contains(t, m.call("agents", args{"state": "paused"}), "Showing 1 of a fleet of 3")
	require.Contains(t, m.call("agents", args{"search": "cy"}), `"name":"Cy"`)
	id := find(t, `command id: "(\w+)"`, m.call("broadcast", args{"all": true, "verb": "say", "args": args{"text": "hi"}}))
	require.EqualValues(t, "completed", g.Ended("Bo", id).Phase)
	require.Contains(t, m.call("why", args{"agent": "Ada"}), "is paused")
	require.Contains(t, m.call("why", args{"agent": "Ada", "command": id}), "waits for the agent to be resumed")
	_, failed := m.try("broadcast", args{"all": true, "verb": "rest", "id": id})
	require.True(t, failed)
	m.call("control", args{"order": "release", "all": true})
	require.EqualValues(t, "cancelled", g.Ended("Ada", id).Phase)
	m.call("control", args{"order": "resume", "all": true})
	require.Contains(t, m.call("talk", args{"agent": "Ada", "text": "hello"}), "Completed.")
	require.Len(t, g.Ledger(ada).Commands, 1)
}

func TestAnOperatorHoldsActivities(t *testing.T) {
	g := start(t)
	g.AddWorld("Ada")
	g.AddWorld("Bo")
	m, pair := connect(t, g.URL, g.Token), []string{"Ada", "Bo"}
	idOf := func(text string) string { return find(t, `"public_id":"([\w-]+)"`, text) }
	ended := func(kind, started string) string {
		text := m.call("show", args{"kind": kind, "public_id": idOf(started), "seconds": 50})
		require.Contains(t, text, `"state":"finished"`)
		require.Contains(t, m.call("show", args{"kind": kind}), idOf(started))
		return text
	}
	require.Contains(t, ended("talks", m.call("start_talk", args{"agents": pair, "lines": []string{"Hi", "Ho"}, "venue": "gateway"})), `"text":"Ho"`)
	require.Contains(t, ended("matches", m.call("start_match", args{"game": "poker", "players": pair, "venue": "gateway"})), `"moves":2`)
	plan := args{"game": "poker", "format": "round_robin", "players": pair, "games": 2, "venue": "gateway"}
	require.Contains(t, m.call("forecast_tournament", plan), `"games":2`)
	require.Contains(t, m.call("show", args{"kind": "tournaments"}), "Showing 0")
	require.Contains(t, ended("tournaments", m.call("start_tournament", plan)), `"played":2`)
	require.Contains(t, m.call("leaderboard", args{"game": "poker"}), `"rank":2`)

	g.SetBrain("external", "Ada")
	stop := args{"kind": "tournaments", "public_id": idOf(m.call("start_tournament", plan))}
	require.Contains(t, m.call("cancel", stop), `"state":"cancelled"`)
	m.refused("ALREADY_ENDED", "cancel", stop)
}
