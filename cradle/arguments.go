package cradle

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Argument is one that a verb of the table takes, described for whoever fills in a form.
type Argument struct {
	Name     string
	Required bool
	check    rule
}

// ArgumentsOf lists a verb's arguments, the required ones first.
func ArgumentsOf(verb string) []Argument {
	var arguments []Argument
	for i, group := range []rules{verbTable[verb].required, verbTable[verb].optional} {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			arguments = append(arguments, Argument{Name: name, Required: i == 0, check: group[name]})
		}
	}
	return arguments
}

// Rule says what the value must be. It is the rule's own word on a value that no rule takes.
func (a Argument) Rule() string { return a.check(nil) }

// Choices lists the values that it takes, where they are few.
func (a Argument) Choices() []string {
	if a.check(true) == "" {
		return []string{"true"}
	}
	if listed, few := strings.CutPrefix(a.Rule(), oneOf()(nil)); few {
		return strings.Split(listed, ", ")
	}
	return nil
}

// Read gives the value that typed text stands for: a number, truth or list if the argument takes that, and else the text.
func (a Argument) Read(typed string) any {
	var value any
	if json.Unmarshal([]byte(typed), &value) == nil && a.check(value) == "" {
		if _, quoted := value.(string); !quoted {
			return value
		}
	}
	return typed
}
