package mcp

import (
	"strings"

	"cradle-gateway/cradle"
)

// verbList gives each verb of the table with its arguments, as in "gather(resource, scene?)".
func verbList() string {
	verbs := cradle.Verbs()
	for i, verb := range verbs {
		var names []string
		for _, argument := range cradle.ArgumentsOf(verb) {
			name := argument.Name
			if !argument.Required {
				name += "?"
			} else if choices := argument.Choices(); choices != nil {
				name += ": " + strings.Join(choices, "|")
			}
			names = append(names, name)
		}
		if names != nil {
			verbs[i] += "(" + strings.Join(names, ", ") + ")"
		}
	}
	return strings.Join(verbs, ", ")
}
