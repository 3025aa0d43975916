package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestTalksJournalsAndAdviceOnARealGateway(t *testing.T) {
	scriptGateway(t)
	g := gatewaytest.Start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	t.Setenv("GATEWAY_URL", g.URL)
	t.Setenv("GATEWAY_TOKEN", g.Token)
	g.AddWorld("Ari", "보라", "Cleo")
	run := func(line string) string {
		t.Helper()
		output, err := runClientLine(t, line)
		require.NoError(t, err, line)
		return output
	}

	_, err := runClientLine(t, "talk Ari 보라 cleo hi ho")
	require.ErrorContains(t, err, "the first line is the name of the agent Cleo")
	require.Regexp(t, `^\S+  Ari   hi\n\S+  보라  낚시\n\S+  Cleo  hum\n\nTalk (.|\n)*Turns +3 of 3\nEnding +finished\n$`,
		run("talk Ari 보라 --with Cleo hi 낚시 hum --venue gateway --wait"))
	require.Regexp(t, `^TIME.*\n.* heard .*낚시.*\n$`, run("journal Ari 낚시 --kind heard"))
	require.Equal(t, "Nothing fits the filter.\n", run("journal Ari 낚시 hum"))

	require.Regexp(t, `Accepts talks +ask`, run("agents set Cleo --brain external --talks ask"))
	require.Regexp(t, `Accepts talks +ask`, run("agents set Cleo --games go"))
	stream, err := g.Client.Listen(t.Context(), resource.EventFilter{}, "")
	require.NoError(t, err)
	stream.Close()
	var talk resource.Talk
	require.NoError(t, json.Unmarshal([]byte(run("talk Ari Cleo --topic tea --turns 8 --venue gateway --json")), &talk))
	id := talk.PublicID
	awaitTurnsLeft := func(left int) {
		gatewaytest.Until(t, func() (resource.Talk, error) { return g.Client.Talk(t.Context(), id, 0) },
			func(talk resource.Talk) bool { return len(talk.Awaited) > 0 && talk.TurnsLeft == left })
	}
	require.Contains(t, run("events --type talk --limit 1 --after "+stream.Position()), "Cleo  is invited to talk "+id+" (Ari, Cleo)")
	run("talks accept " + id + " Cleo")
	awaitTurnsLeft(7)
	require.Contains(t, run("talks say "+id+" Cleo Oolong --turn 2"), "Cleo  Oolong")
	awaitTurnsLeft(5)
	require.Contains(t, run("talks pass "+id+" Cleo"), "Cleo  (passes)")
	awaitTurnsLeft(3)
	run("talks decline " + id + " Cleo --reason tired")
	output, err := runClientLine(t, "talks show --wait "+id)
	require.EqualError(t, err, "talk "+id+" ended as cancelled (DECLINED)")
	require.Regexp(t, `Cleo declined: tired(.|\n)*Ending +no answer`, output)
	require.Equal(t, 1, strings.Count(output, "Oolong"))
	require.Contains(t, run("why "+id), "The brain bot chose a line for Ari: “greets”")

	_, err = runClientLine(t, "send Ari talk target=nobody text=hi --wait")
	require.ErrorContains(t, err, "NO_TARGET")
	output, err = runClientLine(t, "send Ari talk target=nobody text=hi --heed-advice")
	require.ErrorContains(t, err, resource.ReasonAdvised)
	require.Regexp(t, `Advice .*, accepted\)`, output)
	require.Regexp(t, `in all +1 `, run("advice Ari"))
	require.Regexp(t, `in all +1 `, run("advice"))
	require.Regexp(t, `resident +yes +no +chess`, run("brains"))
	require.Contains(t, run("usage"), "0 of 5000 calls")
}
