package cradle_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func argument(t *testing.T, verb, name string) cradle.Argument {
	for _, a := range cradle.ArgumentsOf(verb) {
		if a.Name == name {
			return a
		}
	}
	require.FailNow(t, "no such argument", "%s %s", verb, name)
	return cradle.Argument{}
}

func TestTypedTextTakesItsArgumentsType(t *testing.T) {
	for _, c := range []struct {
		verb, name, typed string
		value             any
	}{
		{"say", "text", "12", "12"}, {"say", "text", `"quoted"`, `"quoted"`}, {"say", "text", "null", "null"},
		{"wait", "minutes", "5", 5.0}, {"wait", "minutes", "soon", "soon"},
		{"acceptMission", "mission", "7", 7.0}, {"acceptMission", "mission", "m7", "m7"},
		{"gameMove", "pass", "true", true}, {"gameMove", "discard", "[0, 2]", []any{0.0, 2.0}},
	} {
		require.Equal(t, c.value, argument(t, c.verb, c.name).Read(c.typed), "%+v", c)
	}
}

func TestArgumentsDescribeThemselves(t *testing.T) {
	require.Empty(t, cradle.ArgumentsOf("rest"))
	require.True(t, argument(t, "talk", "target").Required)
	require.False(t, argument(t, "talk", "text").Required)
	require.Nil(t, argument(t, "talk", "text").Choices())
	require.Equal(t, []string{"message", "gather", "hunt"}, argument(t, "requestMission", "kind").Choices())
	require.Equal(t, "must be a number from 1 to 60", argument(t, "wait", "minutes").Rule())
}
