package cradle_test

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func observed(raw string) *cradle.Observation { return cradle.ParseObservation(json.RawMessage(raw)) }

var parts = map[string]json.RawMessage{
	"agent":  []byte(`{"id":1,"scene":"f1"}`),
	"view":   []byte(`{"scene":"roof"}`),
	"action": []byte(`{"phase":"acting","verb":"rest"}`),
	"places": []byte(`[{"scene":"f1","name":"1층"},{"scene":"hall"}]`),
	"here":   []byte(`{"people":[{"id":"c2","name":"Bo","verb":"read","scene":"f1"},3,{"name":"Cy"}]}`),
	"speech": []byte(`{"stream":9,"events":[{"id":4,"at":1700000000000,"speaker":{"id":"c2"},"text":"hi"}]}`),
	"games":  []byte(`["{\"id\":5,\"status\":\"waiting\"}"]`),
	"verbs":  []byte(`["rest"]`),
	"needs":  []byte(`{"hunger":0.25}`),
}

func assemble(t *testing.T, parts map[string]json.RawMessage) *cradle.Observation {
	raw, err := json.Marshal(parts)
	require.NoError(t, err)
	o := cradle.ParseObservation(raw)
	require.Equal(t, string(raw), string(o.Raw))
	o.Raw = nil
	return o
}

func TestAnObservationIsRead(t *testing.T) {
	o := assemble(t, parts)
	require.Equal(t, cradle.ID("1"), o.Agent.ID)
	require.Equal(t, "1층", o.PlaceName())
	require.Equal(t, "rest", o.Action.Verb)
	require.Equal(t, []cradle.Label{"c2", "3", "Cy"}, []cradle.Label{o.Here.People[0].ID, o.Here.People[1].ID, o.Here.People[2].ID})
	require.Equal(t, cradle.ID("9"), o.Speech.Stream)
	require.Equal(t, []cradle.SpeechEvent{{ID: "4", At: 1700000000000, Speaker: "c2", Text: "hi"}}, o.Speech.Events)
	require.Equal(t, []cradle.Table{{ID: []byte("5"), Status: "waiting"}}, o.Games)
	require.True(t, o.CanEnter("hall"))
	require.False(t, o.CanEnter("roof"), "the camera's place is not the character's")
	require.True(t, o.Sees(observed(`{"agent":{"id":"c2","scene":"f1"}}`)))
	require.False(t, o.Sees(observed(`{"agent":{"id":"c2","scene":"hall"}}`)))
	require.False(t, observed(`{"here":{"people":[{}]}}`).Sees(observed(`{}`)))
}

func TestAnOddPartCostsOnlyThatPart(t *testing.T) {
	for part := range parts {
		for _, odd := range []string{
			`null`, `true`, `1e999`, `"text"`, `[]`, `{}`, `[null,1,"{",[],{"id":{},"scene":1,"turn":"x","players":7,"legal":[1]}]`,
			`{"id":[],"scene":{},"people":"many","stream":[],"events":[1,{"id":{},"at":[],"speaker":[],"text":5}]}`,
		} {
			changed := maps.Clone(parts)
			changed[part] = []byte(odd)
			got, want := assemble(t, changed), assemble(t, parts)
			switch part {
			case "agent":
				got.Agent = want.Agent
			case "action":
				got.Action = want.Action
			case "places":
				got.Places = want.Places
			case "here":
				got.Here = want.Here
			case "speech":
				got.Speech = want.Speech
			case "games":
				got.Games = want.Games
			case "verbs":
				require.True(t, got.Verbs.Allows("say"), odd)
				got.Verbs = want.Verbs
			}
			require.Equal(t, want, got, "%s as %s", part, odd)
		}
	}
}

func TestAdvertisedVerbs(t *testing.T) {
	for _, verbs := range []string{
		`["dance","rest"]`, `[{"id":1,"verb":"dance"},{"id":2,"verb":"rest"}]`, `[{"name":"dance"},{"id":"rest"}]`,
		`{"rest":true,"dance":{"args":[]},"say":false}`,
	} {
		set := observed(`{"verbs":` + verbs + `}`).Verbs
		require.Equal(t, cradle.VerbSet{"dance", "rest"}, set, verbs)
		require.True(t, set.Allows("rest"))
		require.False(t, set.Allows("say"))
	}
	require.Empty(t, observed(`{"verbs":{"life":["rest"]}}`).Verbs, "a misread set must not stop the queue")
}

func table(t *testing.T, raw string) cradle.Table {
	quoted, err := json.Marshal(raw)
	require.NoError(t, err)
	games := observed(`{"games":[` + string(quoted) + `,` + raw + `]}`).Games
	require.Equal(t, games[0], games[1], "a table reads the same as a string and as an object")
	return games[0]
}

func TestWhoseTurnItIs(t *testing.T) {
	const legal = `,"legal":[{"column":0}]`
	for fields, want := range map[string]cradle.ID{
		`"status":"playing","turn":0` + legal:             "c1",
		`"status":"playing","turn":1,"board":"?"` + legal: "2",
		`"status":"playing","turn":0`:                     "nobody",
		`"status":"playing","turn":-1` + legal:            "nobody",
		`"status":"playing","turn":2` + legal:             "nobody",
		`"status":"waiting","turn":0` + legal:             "nobody",
		`"status":"playing","turn":0,"over":true` + legal: "nobody",
	} {
		read := table(t, `{"players":[{"id":"c1","name":"Al"},2,{}],`+fields+`}`)
		for _, character := range []cradle.ID{"c1", "2", "stranger", ""} {
			require.Equal(t, character == want, read.TurnOf(character), "%q at %s", character, fields)
		}
	}
}

func TestVerdict(t *testing.T) {
	for field, want := range map[string][]any{
		`"winner":1`: {cradle.ID("c2"), true}, `"winner":null`: {cradle.ID(""), true},
		`"winner":2`: {cradle.ID(""), false}, `"winner":3`: {cradle.ID(""), false}, `"winner":-1`: {cradle.ID(""), false},
		`"winner":"c2"`: {cradle.ID(""), false}, `"score":[]`: {cradle.ID(""), false},
	} {
		read := table(t, `{"status":"over","players":["c1","c2",{}],`+field+`}`)
		winner, readable := read.Verdict()
		require.True(t, read.Over)
		require.Equal(t, want, []any{winner, readable}, field)
	}
}
