package cradle_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func TestAnArgumentsShapeIsFoundFromItsRule(t *testing.T) {
	shapes := map[string]cradle.Shape{}
	for _, verb := range cradle.Verbs() {
		for _, a := range cradle.ArgumentsOf(verb) {
			shapes[verb+" "+a.Name] = a.Shape()
		}
	}
	for name, shape := range map[string]cradle.Shape{
		"say text":         {Kind: cradle.TextArg, Low: 1, High: 80},
		"move scene":       {Kind: cradle.TextArg, Low: 1, High: 1000},
		"wait minutes":     {Kind: cradle.NumberArg, Low: 1, High: 60},
		"goto uid":         {Kind: cradle.WholeArg, Low: 1, High: 1<<53 - 1},
		"gameMove at":      {Kind: cradle.WholeArg, High: 224},
		"gameMove discard": {Kind: cradle.CardsArg, High: 4},
		"gameMove pass":    {Kind: cradle.FlagArg},
		"gameMove match":   {Kind: cradle.IDArg},
		"play game":        {Kind: cradle.ChoiceArg},
	} {
		require.Equal(t, shape, shapes[name], name)
	}
}
