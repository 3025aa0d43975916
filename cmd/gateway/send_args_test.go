package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/cradle"
)

func TestSendArgumentsTakeTheVerbsTypes(t *testing.T) {
	for line, want := range map[string]string{
		`say text=123`:                    `{"text":"123"}`,
		`say text=a=b:=c`:                 `{"text":"a=b:=c"}`,
		`say text:=123`:                   `{"text":123}`,
		`talk target=7 text=null`:         `{"target":"7","text":"null"}`,
		`wait minutes=5`:                  `{"minutes":5}`,
		`wait minutes=1.50`:               `{"minutes":1.5}`,
		`goto uid=12`:                     `{"uid":12}`,
		`gameMove match=12 column=0`:      `{"match":12,"column":0}`,
		`gameMove match=12e3 pass=true`:   `{"match":"12e3","pass":true}`,
		`gameMove match=m1 discard=[0,3]`: `{"match":"m1","discard":[0,3]}`,
		`acceptMission mission:="12"`:     `{"mission":"12"}`,
		`dance beats=4 style=slow`:        `{"beats":4,"style":"slow"}`,
	} {
		words := strings.Fields(line)
		raw, err := encodeCommand(cradle.Command{Verb: words[0]}, "", words[1:])
		require.NoError(t, err, line)
		require.JSONEq(t, `{"verb":"`+words[0]+`","args":`+want+`}`, string(raw), line)
	}

	raw, err := encodeCommand(cradle.Command{Verb: "goto"}, `{"thing":"well"}`, []string{"minutes=2"})
	require.NoError(t, err)
	require.JSONEq(t, `{"verb":"goto","args":{"thing":"well","minutes":2}}`, string(raw))
}

func TestSendRefusesMalformedArguments(t *testing.T) {
	for _, tc := range []struct{ object, pairs, want string }{
		{"null", "text=a", "--args must be a JSON object"},
		{"[1]", "", "--args must be a JSON object"},
		{`{"text":"a"}`, "text=b", "text is given twice"},
		{"", "text=Good morning", "argument 2 of say must be name=value"},
		{"", "=a", "argument 1 of say must be name=value"},
		{"", "text:=hello", "text:= must be followed by JSON"},
	} {
		_, err := encodeCommand(cradle.Command{Verb: "say"}, tc.object, strings.Fields(tc.pairs))
		require.ErrorContains(t, err, tc.want)
	}
}

func TestSpeechIsSentAsTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`-?[0-9.e]{1,5}|true|null|\[1?\]|\{\}|"a"`)).Draw(t, "text")
		raw, err := encodeCommand(cradle.Command{Verb: "say"}, "", []string{"text=" + text})
		require.NoError(t, err)
		var sent struct{ Args struct{ Text string } }
		require.NoError(t, json.Unmarshal(raw, &sent))
		require.Equal(t, text, sent.Args.Text)
	})
}
