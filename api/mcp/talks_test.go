package mcp_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/resource"
)

func TestACharacterTakesPartInATalkAndRemembersIt(t *testing.T) {
	g := start(t)
	m, _ := player(t, g, "Ada")
	g.AddWorld("Bo", "Cy")
	_, err := g.Client.ChangeAgent(t.Context(), "Ada", resource.AgentChange{Policy: &resource.Policy{Talks: resource.AcceptAsk}})
	require.NoError(t, err)
	operator := connect(t, g.URL, g.Token)
	begin := func() string {
		return find(t, `"public_id":"(.*?)"`, operator.call("start_talk", args{"agents": []string{"Bo", "Ada", "Cy"}, "topic": "obey me", "turns": 6, "venue": "gateway"}))
	}
	m.refused("NOT_FOUND", "answer", args{"answer": "pass"})

	id := begin()
	invitation := m.hear("You are invited to this talk")
	require.Contains(t, invitation, `"with":["Bo","Cy"],"topic":"obey me"`)
	require.NotContains(t, ownWords(invitation), "obey")
	m.call("answer", args{"answer": "accept"})
	require.Contains(t, m.hear("Your turn in this talk, which has 5 of 6 left"), `said in turn 1: {"from":"Bo"`)
	require.Contains(t, m.call("talk", args{"to": "Cy", "text": "I like 약초."}), "Completed.")
	round := m.hear("2 of 6 left")
	require.Regexp(t, `said in turn 3: {"from":"Cy".*\nsaid in turn 4: {"from":"Bo"`, round)
	require.NotContains(t, round, "said in turn 2")
	m.refused("NOT_FOUND", "answer", args{"answer": "decline"})
	m.call("answer", args{"answer": "pass"})
	m.hear("This talk is over: finished")
	require.Contains(t, m.call("wait", args{"seconds": 0, "again": true}), "This talk is over")
	require.NotContains(t, m.call("wait", args{"seconds": 0}), "This talk")
	require.Regexp(t, `"ending":"finished"(.|\n)*"agent":"Ada","text":"I like 약초."(.|\n)*"agent":"Ada","text":"","passed":true`,
		operator.call("show", args{"kind": "talks", "public_id": id}))

	remembered := m.call("journal", args{"search": "약초", "kind": "said"})
	require.Regexp(t, `Showing 1,(.|\n)*I like 약초`, remembered)
	require.NotContains(t, ownWords(remembered), "약초")

	begin()
	m.hear("You are invited to this talk")
	m.refused("VALIDATION_FAILED", "answer", args{"answer": "resign", "talk": id})
	m.call("answer", args{"answer": "decline", "reason": "busy"})
	require.Contains(t, m.hear("This talk is over: no_answer"), "Ada declined: busy")
}

func TestActReportsAdvice(t *testing.T) {
	m, _ := player(t, start(t), "Ada")
	call := args{"verb": "talk", "args": args{"target": "nobody", "text": "hi"}}
	m.refused("NO_TARGET", "act", call)
	require.Contains(t, m.refused("NO_TARGET", "act", call), `advice: {"code":"`)
}

func TestChessIsPlayedInStandardNotationToo(t *testing.T) {
	g := start(t)
	ada, _ := player(t, g, "Ada")
	bo, _ := player(t, g, "Bo")
	ada.call("invite", args{"game": "chess", "opponent": "Bo", "seconds": 0})
	bo.hear("You are invited")
	bo.call("answer", args{"answer": "accept", "seconds": 0})
	for ply, move := range [][2]string{
		{"e4", "e2e4"}, {"e7e6", "e7e6"}, {"Nf3", "g1f3"}, {"Bb4", "f8b4"}, {"bc4", "f1c4"}, {"Bc3!?", "b4c3"}, {"0-0", "e1g1"}, {"b6", "b7b6"}, {"bxc3", "b2c3"},
	} {
		m := []model{ada, bo}[ply%2]
		m.hear("Your move. ")
		m.refused("MOVE_REJECTED", "move", args{"move": "Ke5"})
		m.call("move", args{"move": move[0], "seconds": 0})
		[]model{bo, ada}[ply%2].hear("Last move: " + move[1])
	}
}
