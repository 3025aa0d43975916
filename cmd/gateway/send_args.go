package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"cradle-gateway/cradle"
)

// encodeCommand gives a command the arguments of a JSON object and of name=value
// pairs. Checking them is left to the gateway, which knows the agent's world.
func encodeCommand(command cradle.Command, object string, pairs []string) (json.RawMessage, error) {
	args := map[string]json.RawMessage{}
	if object != "" && (json.Unmarshal([]byte(object), &args) != nil || args == nil) {
		return nil, errors.New(`--args must be a JSON object, such as '{"minutes":5}'`)
	}
	for i, pair := range pairs {
		name, text, paired := strings.Cut(pair, "=")
		name, forced := strings.CutSuffix(name, ":")
		switch {
		case !paired || name == "":
			return nil, fmt.Errorf("argument %d of %s must be name=value; quote a value that has spaces, as in text='Good morning'", i+1, command.Verb)
		case args[name] != nil:
			return nil, fmt.Errorf("%s is given twice", name)
		case forced && !json.Valid([]byte(text)):
			return nil, fmt.Errorf("%s:= must be followed by JSON; for text, write %[1]s=", name)
		case forced || meansJSON(command.Verb, name, text):
			args[name] = json.RawMessage(text)
		default:
			args[name], _ = json.Marshal(text) // a string always encodes
		}
	}
	if len(args) > 0 {
		var err error
		if command.Args, err = json.Marshal(args); err != nil {
			return nil, err
		}
	}
	return json.Marshal(command)
}

// meansJSON asks the verb table whether text stands for a number, a boolean or a list.
// Where a string would do as well, as for an ID, 12 is a number but 12e3 is not.
func meansJSON(verb, name, text string) bool {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return false
	}
	if _, quoted := value.(string); quoted || value == nil || !verbTakes(verb, name, value) {
		return false
	}
	canonical, _ := json.Marshal(value) // it was just decoded
	return string(canonical) == text || !verbTakes(verb, name, text)
}

func verbTakes(verb, name string, value any) bool {
	_, err := cradle.NewCommand("probe", verb, map[string]any{name: value})
	fault, faulty := errors.AsType[*cradle.FieldError](err)
	return !faulty || fault.Field != "args."+name
}
