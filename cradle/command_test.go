package cradle_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/cradle"
)

func parse(verb, args string) (cradle.Command, error) {
	return cradle.ParseCommand(fmt.Appendf(nil, `{"verb":%q,"args":%s}`, verb, args), nil)
}

func requireRefused(t *testing.T, err error, field, rule string, about any) {
	t.Helper()
	var broken *cradle.FieldError
	require.ErrorAs(t, err, &broken, about)
	require.Equal(t, field, broken.Field, about)
	require.Contains(t, broken.Rule, rule, about)
}

// verbs gives the least that each verb needs, and the most that it takes.
var verbs = map[string]struct{ least, most string }{
	"rest": {`{}`, `{}`}, "sleep": {`{}`, `{}`}, "eat": {`{}`, `{}`}, "pray": {`{}`, `{}`},
	"fish": {`{}`, `{}`}, "forage": {`{}`, `{}`}, "write": {`{}`, `{}`}, "routine": {`{}`, `{}`},
	"read":     {`{}`, `{"book":"atlas"}`},
	"wait":     {`{}`, `{"minutes":1.5}`},
	"move":     {`{"scene":"f1"}`, `{"scene":"f1"}`},
	"goto":     {`{"uid":7}`, `{"thing":"bed","minutes":5}`},
	"say":      {`{"text":"hi"}`, `{"text":"<b>안녕</b> & \"you\""}`},
	"talk":     {`{"target":"c2"}`, `{"target":"c2","text":"hi"}`},
	"gather":   {`{"resource":"약초"}`, `{"resource":"약초","scene":"forest"}`},
	"hunt":     {`{}`, `{"scene":"ruins"}`},
	"craft":    {`{"recipe":"빵"}`, `{"recipe":"빵"}`},
	"play":     {`{"game":"go"}`, `{"game":"go","target":"c2"}`},
	"gameMove": {`{"match":"m1","at":3}`, `{"match":4,"from":8,"to":0,"promotion":"q","san":"a8=Q","extra":null}`},
	"requestMission": {
		`{"title":"t","body":"b","kind":"message"}`,
		`{"title":"t","body":"b\nc","kind":"hunt","scene":"ruins","target":"slime","quantity":3}`,
	},
	"replyMission":   {`{"mission":1,"text":"x"}`, `{"mission":"m1","text":"x"}`},
	"acceptMission":  {`{"mission":1}`, `{"mission":"m1"}`},
	"confirmMission": {`{"mission":1}`, `{"mission":"m1"}`},
	"reportMission":  {`{"mission":1}`, `{"mission":"m1"}`},
	"cancelMission":  {`{"mission":1}`, `{"mission":"m1"}`},
	"deleteMission":  {`{"mission":1}`, `{"mission":"m1"}`},
}

func TestEveryVerbTakesItsArgumentsAndNoOthers(t *testing.T) {
	require.Equal(t, slices.Sorted(maps.Keys(verbs)), cradle.Verbs())
	for verb, example := range verbs {
		for _, args := range []string{example.least, example.most} {
			command, err := parse(verb, args)
			require.NoError(t, err, verb)
			if args == `{}` {
				require.Nil(t, command.Args, verb)
			} else {
				require.JSONEq(t, args, string(command.Args), verb)
			}
		}
		var least map[string]any
		require.NoError(t, json.Unmarshal([]byte(example.least), &least))
		for arg := range least {
			fewer := maps.Clone(least)
			delete(fewer, arg)
			_, err := cradle.NewCommand("a", verb, fewer)
			require.Error(t, err, "%s without %s", verb, arg)
		}
		if least["colour"] = "red"; verb != cradle.VerbGameMove {
			_, err := cradle.NewCommand("a", verb, least)
			requireRefused(t, err, "args.colour", "is not an argument of "+verb, verb)
		}
	}
}

func TestTextBoundsCountUTF16Units(t *testing.T) {
	for _, c := range []struct {
		field, command string
		limit          int
	}{
		{"note", `{"verb":"rest","note":"%s"}`, 60},
		{"args.thing", `{"verb":"goto","args":{"thing":"%s"}}`, 40},
		{"args.text", `{"verb":"say","args":{"text":"%s"}}`, 80},
		{"args.target", `{"verb":"talk","args":{"target":"%s"}}`, 80},
		{"args.text", `{"verb":"talk","args":{"target":"c2","text":"%s"}}`, 80},
		{"args.title", `{"verb":"requestMission","args":{"title":"%s","body":"b","kind":"message"}}`, 80},
		{"args.body", `{"verb":"requestMission","args":{"title":"t","body":"%s","kind":"message"}}`, 600},
		{"args.text", `{"verb":"replyMission","args":{"mission":1,"text":"%s"}}`, 400},
	} {
		with := func(text string) error {
			_, err := cradle.ParseCommand(fmt.Appendf(nil, c.command, text), nil)
			return err
		}
		require.NoError(t, with("a"), c.command)
		for _, full := range []string{strings.Repeat("<", c.limit), strings.Repeat("가", c.limit), strings.Repeat("😀", c.limit/2)} {
			require.NoError(t, with(full), c.command)
			requireRefused(t, with(full+"a"), c.field, fmt.Sprintf("has %d characters; Cradle takes %d", c.limit+1, c.limit), c.command)
		}
		if c.field != "note" {
			requireRefused(t, with(""), c.field, "must not be blank", c.command)
			requireRefused(t, with(` \n`), c.field, "must not be blank", c.command)
		}
	}
}

func TestNumberBounds(t *testing.T) {
	for _, c := range []struct {
		verb, arg, others string
		low, high         int64
		whole             bool
	}{
		{"wait", "minutes", ``, 1, 60, false},
		{"goto", "minutes", `,"uid":1`, 1, 60, false},
		{"goto", "uid", ``, 1, 1<<53 - 1, true},
		{"gameMove", "at", `,"match":1`, 0, 224, true},
		{"gameMove", "column", `,"match":1`, 0, 6, true},
		{"gameMove", "from", `,"match":1,"to":0`, 0, 63, true},
		{"gameMove", "to", `,"match":1,"from":0`, 0, 63, true},
		{"requestMission", "quantity", `,"title":"t","body":"b","kind":"gather","scene":"s","target":"약초"`, 1, 10, true},
	} {
		for value, good := range map[any]bool{c.low: true, c.high: true, c.low - 1: false, c.high + 1: false, `"2"`: false, 2.5: !c.whole} {
			args := fmt.Sprintf(`{%q:%v%s}`, c.arg, value, c.others)
			if _, err := parse(c.verb, args); good {
				require.NoError(t, err, args)
			} else {
				requireRefused(t, err, "args."+c.arg, fmt.Sprintf("number from %d to %d", c.low, c.high), args)
			}
		}
	}
}

func TestHowArgumentsCombine(t *testing.T) {
	const mission = `"title":"t","body":"b",`
	for _, c := range []struct{ verb, args, field, rule string }{
		{"say", `{"text":null}`, "args.text", "is required for say"},
		{"say", `{"text":5}`, "args.text", "must be a string"},
		{"goto", `{"uid":1,"thing":"bed"}`, "args", "either uid or thing"},
		{"play", `{"game":"bridge"}`, "args.game", "chess, connect4, go, gomoku, poker, reversi"},
		{"play", `{"game":"go","match":"m1"}`, "", ""},
		{"play", `{"game":"go","match":"m1","target":"c2"}`, "args", "not both"},
		{"gameMove", `{"match":1,"at":null}`, "args", "one legal move"},
		{"gameMove", `{"match":true,"at":1}`, "args.match", "must be an ID"},
		{"gameMove", `{"match":1,"pass":true}`, "", ""},
		{"gameMove", `{"match":1,"pass":1}`, "args.pass", "true or false"},
		{"gameMove", `{"match":1,"from":8,"to":0,"promotion":"k"}`, "args.promotion", "q, r, b, n"},
		{"gameMove", `{"match":1,"discard":[]}`, "", ""},
		{"gameMove", `{"match":1,"discard":[0,1,2,3,4]}`, "", ""},
		{"gameMove", `{"match":1,"discard":[1,1]}`, "args.discard", "distinct"},
		{"gameMove", `{"match":1,"discard":[2,1]}`, "args.discard", "ascending"},
		{"gameMove", `{"match":1,"discard":[5]}`, "args.discard", "0 to 4"},
		{"gameMove", `{"match":1,"discard":[-1]}`, "args.discard", "0 to 4"},
		{"gameMove", `{"match":1,"discard":3}`, "args.discard", "must list"},
		{"requestMission", `{` + mission + `"kind":"errand"}`, "args.kind", "message, gather, hunt"},
		{"requestMission", `{` + mission + `"kind":"gather","target":"약초","quantity":1}`, "args.scene", "for a gather mission"},
		{"requestMission", `{` + mission + `"kind":"hunt","scene":"s","quantity":1}`, "args.target", "for a hunt mission"},
		{"requestMission", `{` + mission + `"kind":"hunt","scene":"s","target":"slime"}`, "args.quantity", "for a hunt mission"},
		{"acceptMission", `{"mission":1.5}`, "args.mission", "must be an ID"},
		{"craft", `{"recipe":"` + strings.Repeat("<", 987) + `"}`, "", ""},
		{"craft", `{"recipe":"` + strings.Repeat("<", 988) + `"}`, "args", "has 1001 characters; Cradle takes 1000"},
	} {
		if _, err := parse(c.verb, c.args); c.rule == "" {
			require.NoError(t, err, c.args)
		} else {
			requireRefused(t, err, c.field, c.rule, c.args)
		}
	}
}

func TestFieldsOfACommand(t *testing.T) {
	for _, c := range []struct{ command, field, rule string }{
		{`null`, "", "JSON object"},
		{`["rest"]`, "", "JSON object"},
		{`{}`, "verb", "is required"},
		{`{"verb":7}`, "verb", "must be a string"},
		{`{"verb":"Rest"}`, "verb", `"Rest" is unknown; Cradle takes acceptMission, `},
		{`{"verb":"rest","agent_id":"x"}`, "agent_id", "is not a field"},
		{`{"verb":"rest","args":[]}`, "args", "must be an object"},
		{`{"verb":"rest","interrupt":"yes"}`, "interrupt", "true or false"},
		{`{"verb":"rest","note":1}`, "note", "must be a string"},
		{`{"verb":"rest","id":""}`, "id", "1 to 40"},
		{`{"verb":"rest","id":7}`, "id", "1 to 40"},
		{`{"verb":"rest","id":"a\n"}`, "id", "1 to 40"},
		{`{"verb":"rest","id":"가"}`, "id", "1 to 40"},
		{`{"verb":"rest","id":"` + strings.Repeat("a", 41) + `"}`, "id", "1 to 40"},
	} {
		_, err := cradle.ParseCommand([]byte(c.command), nil)
		requireRefused(t, err, c.field, c.rule, c.command)
	}

	id := strings.Repeat("aZ9_-", 8)
	for raw, want := range map[string]cradle.Command{
		`{"id":"` + id + `","verb":"rest","interrupt":true,"note":"쉼"}`:      {ID: id, Verb: "rest", Interrupt: true, Note: "쉼"},
		`{"id":null,"verb":"rest","args":null,"interrupt":null,"note":null}`: {Verb: "rest"},
		`{"verb":"wait","args":{"minutes":null}}`:                            {Verb: "wait"},
	} {
		command, err := cradle.ParseCommand([]byte(raw), nil)
		require.NoError(t, err, raw)
		require.Equal(t, want, command, raw)
	}

	command, err := cradle.NewCommand("", "rest", nil)
	require.NoError(t, err)
	require.Equal(t, cradle.Command{Verb: "rest"}, command)
}

func TestAnAdvertisedVerbGetsOnlyTheGeneralChecks(t *testing.T) {
	with := func(raw string) error {
		_, err := cradle.ParseCommand([]byte(raw), func(verb string) bool { return verb == "dance" || verb == "say" })
		return err
	}
	require.NoError(t, with(`{"verb":"dance","args":{"steps":[1,2]}}`))
	requireRefused(t, with(`{"verb":"dance","args":{"steps":"`+strings.Repeat("x", 1000)+`"}}`), "args", "Cradle takes 1000", "long")
	requireRefused(t, with(`{"verb":"sing"}`), "verb", "is unknown", "not advertised")
	requireRefused(t, with(`{"verb":"say"}`), "args.text", "is required", "in the table")
}

func TestEqualContentIsEqualBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, 3).Draw(t, "at")
		spellings := []string{"%d", "%d.0", "%de0", "%d.000E+0"}
		if at == 0 {
			spellings = append(spellings, "-%d", "-%d.0")
		}
		number := func() string { return fmt.Sprintf(rapid.SampledFrom(spellings).Draw(t, "spelling"), at) }
		space := rapid.SampledFrom([]string{"", " ", "\n\t"}).Draw(t, "space")
		match := rapid.SampledFrom([]string{`"<가>"`, `"\u003c\uac00\u003E"`}).Draw(t, "match")
		fields := rapid.Permutation([]string{
			`"at":` + space + number(), `"match":` + match, `"more":{"z":[` + number() + `],` + space + `"a":true}`,
		}).Draw(t, "fields")

		command, err := parse("gameMove", "{"+space+strings.Join(fields, ","+space)+"}")
		require.NoError(t, err)
		require.Equal(t,
			fmt.Sprintf(`{"op":"actions","commands":[{"verb":"gameMove","args":{"at":%d,"match":"<가>","more":{"a":true,"z":[%[1]d]}}}]}`, at),
			string(cradle.Request{Op: cradle.OpActions, Commands: []cradle.Command{command}}.Encode()))
	})
}

func TestLengthAndClip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 8).Draw(t, "limit")
		runes, clipped := []rune(text), text
		if len(runes) > limit {
			clipped = string(runes[:limit]) + "…"
		}
		require.Equal(t, len(utf16.Encode(runes)), cradle.Length(text))
		require.Equal(t, clipped, cradle.Clip(text, limit))
	})
}
