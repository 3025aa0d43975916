package sandbox

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"cradle-gateway/cradle"
)

// envelope is what a request asks for, as far as it can be read.
type envelope struct {
	routed   bool
	op       cradle.Op
	commands []cradle.Command
	ids      []string // of the commands sent or asked for
	flaw     string   // why the body is malformed
}

func readEnvelope(r Request) envelope {
	path, _, _ := strings.Cut(r.Path, "?")
	if r.Method == http.MethodGet && path == cradle.PathAgent {
		return envelope{routed: true, op: OpCapabilities}
	}
	if op := companionOps[r.Method+" "+path]; op != "" {
		return envelope{routed: true, op: op}
	}
	if r.Method != http.MethodPost || path != cradle.PathAgent && path != cradle.PathMe {
		return envelope{}
	}
	e := envelope{routed: true}
	if path == cradle.PathMe {
		e.op = OpMe
	}
	e.flaw = e.readBody(r.Body)
	return e
}

func (e *envelope) readBody(body []byte) (flaw string) {
	if len(body) > maxBody {
		return fmt.Sprintf("the body is over %d bytes", maxBody)
	}
	// A map, since a struct would match field names in any case.
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || fields == nil {
		return "the body must be a JSON object"
	}
	take := func(name string, into any) bool {
		defer delete(fields, name)
		return json.Unmarshal(fields[name], into) == nil
	}
	if e.op != OpMe {
		flaw = e.readOp(take)
	}
	if flaw == "" && len(fields) > 0 {
		return fmt.Sprintf("%q is not a field of this request", cradle.Clip(slices.Sorted(maps.Keys(fields))[0], 40))
	}
	return flaw
}

func (e *envelope) readOp(take func(name string, into any) bool) (flaw string) {
	var op cradle.Op
	take("op", &op)
	switch op {
	case cradle.OpObserve, cradle.OpRelease:
	case cradle.OpResults:
		if !take("ids", &e.ids) || len(e.ids) == 0 {
			flaw = "ids must list at least one command ID"
		}
	case cradle.OpActions:
		var batch []json.RawMessage
		if take("commands", &batch) {
			flaw = e.readCommands(batch)
		} else {
			flaw = "commands must be a list"
		}
	default:
		return "op must be observe, actions, results or release"
	}
	e.op = op
	return flaw
}

func (e *envelope) readCommands(batch []json.RawMessage) (flaw string) {
	for i, raw := range batch {
		// Whether a verb is on offer depends on the world, and is judged later.
		cmd, err := cradle.ParseCommand(raw, func(string) bool { return true })
		switch {
		case err != nil:
			return fmt.Sprintf("commands[%d]: %v", i, err)
		case cmd.ID == "":
			return fmt.Sprintf("commands[%d]: id is required", i)
		case slices.Contains(e.ids, cmd.ID):
			return fmt.Sprintf("commands[%d]: id is used twice in one batch", i)
		}
		e.commands, e.ids = append(e.commands, cmd), append(e.ids, cmd.ID)
	}
	return ""
}
