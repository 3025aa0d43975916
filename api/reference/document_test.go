package reference_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func TestTheDocumentIsValidAndHasExactlyTheRoutersRoutes(t *testing.T) {
	r := read(t)
	require.True(t, r.document.IsOpenAPI31OrLater())

	var served, described []string
	for _, route := range bareRouter().Routes() {
		if route.Method != http.MethodHead { // it is a GET without the body
			served = append(served, route.Method+" "+route.Path)
		}
	}
	r.eachOperation(func(method, path string, op *openapi3.Operation) {
		described = append(described, method+" "+strings.NewReplacer("{", ":", "}", "").Replace(path))
		require.Regexp(t, `^[a-z]+[A-Z][A-Za-z]+$`, op.OperationID)
		for _, parameter := range op.Parameters {
			require.NotEmpty(t, parameter.Value.Description+parameter.Value.Schema.Value.Description, "%s of %s", parameter.Value.Name, op.OperationID)
		}
	})
	require.ElementsMatch(t, served, described)
}

func TestDescriptionsUseTheNamesThatCallersKnow(t *testing.T) {
	r := read(t)
	schemas := r.document.Components.Schemas
	require.Equal(t, "`scene`, `place` and `action` are from the last observation, made at `observed_at`.", schemas["Agent"].Value.Properties["place"].Value.Description)
	require.Contains(t, schemas["Policy"].Value.Properties["accept"].Value.Description, "`accept` is `ask` by default")
	require.Equal(t, []any{"round_robin", "swiss", "knockout"}, schemas["TournamentFormat"].Value.Enum)
	require.Contains(t, schemas["PairingResult"].Value.Enum, "bye")
	for name, schema := range schemas {
		require.True(t, schema.Value.Description != "" || schema.Value.AllOf != nil, "%s has no description", name)
		texts := schema.Value.Description
		for _, property := range schema.Value.Properties {
			texts += " " + property.Value.Description
		}
		for _, goName := range regexp.MustCompile(`\b([A-Z][a-z]+){2,}\b`).FindAllString(texts, -1) {
			require.Contains(t, schemas, goName, "in the descriptions of %s", name)
		}
	}
}

func TestTheSchemaOfACommandAgreesWithTheVerbTable(t *testing.T) {
	r := read(t)
	schema := r.document.Components.Schemas["NewCommand"].Value
	require.Len(t, schema.OneOf, len(cradle.Verbs()))
	for command, good := range map[string]bool{
		`{"verb":"rest"}`: true, `{"verb":"rest","args":{"long":true}}`: false, `{"verb":"fly"}`: false, `{"verb":"rest","id":"a b"}`: false,
		`{"verb":"say"}`: false, `{"verb":"say","args":{"text":""}}`: false,
		`{"verb":"say","args":{"text":"` + strings.Repeat("가", 80) + `"}}`: true,
		`{"verb":"say","args":{"text":"` + strings.Repeat("가", 81) + `"}}`: false,
		`{"verb":"wait","args":{"minutes":1.5}}`:                           true, `{"verb":"wait","args":{"minutes":61}}`: false,
		`{"verb":"goto","args":{"uid":1.5}}`: false, `{"verb":"play","args":{"game":"bridge"}}`: false,
		`{"verb":"gameMove","args":{"match":7,"discard":[0,4],"new":1}}`: true, `{"verb":"gameMove","args":{"match":"m","discard":[5]}}`: false,
	} {
		var value any
		require.NoError(t, json.Unmarshal([]byte(command), &value))
		_, err := cradle.ParseCommand([]byte(command), nil)
		require.Equal(t, good, err == nil, command)
		require.Equal(t, good, schema.VisitJSON(value, openapi3.EnableJSONSchema2020()) == nil, command)
	}
}

// A bound is stated in a tag and enforced elsewhere, so each upper one is tried on both sides.
func TestTheGatewayHoldsABodyToTheStatedBounds(t *testing.T) {
	r := start(t)
	r.call(200, "PATCH agents/Ari", `{"tags":["red"]}`)
	r.SetBrain("external", "Ari", "Bo")    // so that no bot spends time on the games that this starts
	cy, tried := r.AddWorld("Cy")[0].ID, 0 // it will be renamed
	r.call(200, "POST fleet/pause", `{"all":true}`)
	r.eachOperation(func(method, path string, op *openapi3.Operation) {
		// These come to their bodies only by way of a key, a match or an agent's token.
		if op.RequestBody == nil || strings.Contains(path, "{id}") || slices.Contains([]string{"createAgent", "callCradle"}, op.OperationID) {
			return
		}
		media := op.RequestBody.Value.Content.Get("application/json")
		for name, property := range media.Schema.Value.Properties {
			refusedForIt := func(excess int) bool {
				body := maps.Clone(media.Example.(object))
				if op.OperationID == "createMission" && (name == "quantity" || name == "attempts" || name == "scene" || name == "target") {
					delete(body, "reply")
					body["kind"], body["scene"], body["target"], body["quantity"] = "gather", "out", "약초", 1
				}
				body[name] = atBound(property.Value, body[name], excess)
				e := r.send(r.Token, method+" "+strings.Replace(path, "{agent}", cy, 1), string(cradle.Encode(body)))
				return e.status == 400 && regexp.MustCompile(`"message":"`+name+` (has \d|must be )`).Match(e.body)
			}
			if atBound(property.Value, nil, 0) != nil {
				require.True(t, refusedForIt(1), "%s of %s, past its bound", name, op.OperationID)
				// Ten thousand names take seconds to look up.
				require.False(t, name != "agents" && refusedForIt(0), "%s of %s, at its bound", name, op.OperationID)
				tried++
			}
		}
	})
	require.Greater(t, tried, 20)
}

// atBound makes a value that is so much past the schema's upper bound, or nil if it has none.
func atBound(schema *openapi3.Schema, example any, excess int) any {
	switch {
	case schema.Max != nil:
		return int(*schema.Max) + excess
	case schema.MaxLength != nil:
		return strings.Repeat("x", int(*schema.MaxLength)+excess)
	case schema.MaxItems == nil:
		return nil
	}
	entries := make([]any, int(*schema.MaxItems)+excess)
	for i := range entries {
		entries[i] = fmt.Sprint("entry", i)
		if given, _ := example.([]any); given != nil && !schema.Items.Value.Type.Is("string") {
			entries[i] = given[0]
		}
	}
	return entries
}
