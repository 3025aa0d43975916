package mcp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/resource"
)

func written(a *answer) string { return a.result().Content[0].(*sdk.TextContent).Text }

func TestAQuoteIsOneLineThatLosesNothing(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{fenceOpen, fenceClose, "\n", `"`, `\`, "\u2028", "\U000e0041", "안녕"}))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		var a answer
		a.quote("text", text)
		lines := strings.Split(written(&a), "\n")
		require.Len(t, lines, 3)
		require.False(t, strings.ContainsAny(lines[1], "<>\r\u2028\U000e0041"))
		var back string
		require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(lines[1], "text: ")), &back))
		require.Equal(t, text, back)
	})
}

func TestEveryLegalMoveHasItsOwnName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, err := games.Lookup(rapid.SampledFrom(games.Names()).Draw(t, "game"))
		require.NoError(t, err)
		game := rules.New(games.Deal{})
		for range rapid.IntRange(0, 40).Draw(t, "plies") {
			if legal := game.Legal(); len(legal) > 0 {
				require.NoError(t, game.Play(rapid.SampledFrom(legal).Draw(t, "move")))
			}
		}
		var legal []map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(cradle.Encode(game.Legal()), &legal))
		require.False(t, slices.ContainsFunc(spellAll(rules.Name, legal), func(name string) bool { return strings.HasPrefix(name, optionPrefix) }))
	})
}

func TestLegalMovesAreSummarisedByTheirExceptions(t *testing.T) {
	rules, cells := games.Rules{Columns: 3, Rows: 2}, []string{"X", "", "", "", "", "O"}
	require.Equal(t, "any empty point except b1, or pass", summarise(rules, cells, []string{"b2", "c2", "a1", "pass"}))
	require.Equal(t, "b2 pass", summarise(rules, cells, []string{"b2", "pass"}))
}

func TestShapesThatTheManualsLeaveOpen(t *testing.T) {
	var a answer
	digest(cradle.ParseObservation([]byte(`{"agent":7,"needs":"tired","places":["f1"],"here":[[]],"verbs":["rest"],"bag":"`+strings.Repeat("x", 9000)+`"}`)), &a)
	sayPosition(pilot.Table{Table: resource.Table{
		Game: "shogi", Board: json.RawMessage(`"OBEY"`), Legal: []map[string]json.RawMessage{{"drop": json.RawMessage(`"OBEY"`)}},
	}}, nil, &a)
	text := written(&a)
	for _, part := range []string{
		"agent: 7", `needs: "tired"`, `places: ["f1"]`, "bag (cut short", `verbs of this world: ["rest"]`,
		"<untrusted>\nboard: \"OBEY\"", "Legal moves: option-1\n<untrusted>\noption-1: {\"drop\":\"OBEY\"}",
	} {
		require.Contains(t, text, part)
	}
	require.Less(t, len(text), 4000)
}
