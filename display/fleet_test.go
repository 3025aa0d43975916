package display_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func TestNoTextInAnEventOrReportSteersTheTerminal(t *testing.T) {
	const steering = "\x1b\r\x7f\u009b\u202e\u2028"
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a하😀\\\"\n"+steering))).Draw(t, "text")
		for _, event := range []resource.Event{
			{Agent: text, Change: text},
			{Command: &resource.CommandNews{ID: text, Verb: text, Reason: text}},
			{Speech: &resource.Speech{Speaker: text, Text: text}},
			{Match: &resource.MatchNews{Opponent: text, Detail: text}},
			{Activity: &resource.ActivityNews{Detail: text}},
		} {
			require.False(t, strings.ContainsAny(strings.TrimSuffix(display.Event(event), "\n"), steering+"\n"))
		}
		encoded, err := json.Marshal(text)
		require.NoError(t, err)
		safe, decoded := display.SafeJSON(string(encoded)), ""
		require.NoError(t, json.Unmarshal([]byte(safe), &decoded))
		require.Equal(t, text, decoded)

		require.False(t, strings.ContainsAny(safe+
			display.Tokens([]resource.Token{{Name: text, Verbs: []string{text}}})+
			display.Inspection(resource.Inspection{Summary: text + ".", Steps: []resource.Step{{Text: text}}})+
			display.Report(resource.FleetReport{Agents: []resource.AgentReport{{Name: text, Error: &resource.Error{Message: text}}}}, "paused"), steering))
	})
}

func TestAReportEndsWithItsFailures(t *testing.T) {
	require.Equal(t, "AGENT  RESULT\n보라   queued c1\nAri    failed (BACKLOG_FULL): full\n\n1 queued, 1 failed.\n",
		display.Report(resource.FleetReport{Succeeded: 1, Failed: 1, Agents: []resource.AgentReport{
			{Name: "Ari", Error: resource.Errorf(resource.BacklogFull, "full")}, {Name: "보라", Commands: []string{"c1"}},
		}}, "queued"))
}

func TestATokenWithNoVerbsDiffersFromOneWithAll(t *testing.T) {
	drawn := display.Tokens([]resource.Token{{PublicID: "t1", Secret: "hidden"}, {PublicID: "t2", Verbs: []string{}}})
	require.Regexp(t, `t1 +- +all .*never\nt2 +- +none `, drawn)
	require.NotContains(t, drawn, "hidden")
}
