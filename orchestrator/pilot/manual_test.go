package pilot_test

// The client in this file knows only what Cradle's manual says. It uses nothing of the gateway's.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type object = map[string]any

type program struct {
	t           *testing.T
	url, secret string
	sent        int
}

func (p *program) request(method, path string, body any) (int, object) {
	p.t.Helper()
	encoded, err := json.Marshal(body)
	require.NoError(p.t, err)
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.url+path, bytes.NewReader(encoded))
	require.NoError(p.t, err)
	if method == http.MethodPost {
		request.Header = http.Header{"Authorization": {"Bearer " + p.secret}, "X-Cradle-Agent": {"api-v1"}, "Content-Type": {"application/json"}}
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	var reply object
	require.NoError(p.t, json.NewDecoder(response.Body).Decode(&reply))
	return response.StatusCode, reply
}

func (p *program) post(body object) (int, object) {
	p.t.Helper()
	return p.request(http.MethodPost, "/api/guildtower/agent", body)
}

func (p *program) op(body object) object {
	p.t.Helper()
	status, reply := p.post(body)
	require.Equal(p.t, http.StatusOK, status, "%v gave %v", body, reply)
	return reply
}

// until asks again, no faster than the manual's limits would need at the tests' tick.
func (p *program) until(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(p.t, time.Now().Before(deadline), "it never saw %s", what)
	}
}

// observe gives the first reply whose observation is there and fits.
func (p *program) observe(fits func(observation object) bool) (reply object) {
	p.t.Helper()
	p.until("a fitting observation", func() bool {
		reply = p.op(object{"op": "observe"})
		observation, there := reply["observation"].(object)
		return there && (fits == nil || fits(observation))
	})
	return reply
}

func (p *program) look(fits func(observation object) bool) object {
	p.t.Helper()
	return p.observe(fits)["observation"].(object)
}

// send gives one command a new ID, and returns that.
func (p *program) send(verb string, args object) string {
	p.t.Helper()
	p.sent++
	id := fmt.Sprint("c", p.sent)
	p.op(object{"op": "actions", "commands": []object{{"id": id, "verb": verb, "args": args}}})
	return id
}

func (p *program) result(id string) object {
	p.t.Helper()
	return p.op(object{"op": "results", "ids": []string{id}})["commands"].([]any)[0].(object)
}

func (p *program) ended(id string) (result object) {
	p.t.Helper()
	p.until("the end of "+id, func() bool {
		result = p.result(id)
		return slices.Contains([]any{"completed", "failed", "cancelled"}, result["phase"])
	})
	return result
}

func self(observation object) any { return observation["agent"].(object)["id"] }

func tablesIn(t *testing.T, observation object) (tables []object) {
	for _, text := range observation["games"].([]any) {
		var table object
		require.NoError(t, json.Unmarshal([]byte(text.(string)), &table))
		tables = append(tables, table)
	}
	return tables
}

func linesIn(observation object) (lines []object) {
	for _, line := range observation["speech"].(object)["events"].([]any) {
		lines = append(lines, line.(object))
	}
	return lines
}

// playOut joins the one table that it is offered, unless it has sent the play itself. It makes the
// first legal move in each new position, and returns the finished table with the result of its play.
func (p *program) playOut(play string) (table, result object) {
	p.t.Helper()
	var answered string
	var id any
	p.look(func(observation object) bool {
		tables := tablesIn(p.t, observation)
		if len(tables) == 0 {
			require.Nil(p.t, id, "the table vanished")
			return false
		}
		require.Len(p.t, tables, 1, "a match is one table")
		if table = tables[0]; id == nil {
			id = table["id"]
		}
		require.Equal(p.t, id, table["id"])
		legal, _ := table["legal"].([]any)
		position := fmt.Sprint(table["board"], table["ownHand"])
		switch {
		case table["status"] == "waiting" && play == "":
			play = p.send("play", object{"game": table["game"], "match": id})
		case table["status"] == "playing" && len(legal) > 0 && position != answered:
			require.Equal(p.t, self(observation), table["players"].([]any)[int(table["turn"].(float64))].(object)["id"])
			move := maps.Clone(legal[0].(object))
			move["match"], answered = id, position
			require.Equal(p.t, "completed", p.ended(p.send("gameMove", move))["phase"])
		}
		return table["over"] == true
	})
	return table, p.ended(play)
}

// shape is a value's fields and types, without their content. A list is taken by its first entry.
func shape(value any) any {
	switch v := value.(type) {
	case object:
		fields := object{}
		for name, field := range v {
			fields[name] = shape(field)
		}
		return fields
	case []any:
		if len(v) == 0 {
			return []any{}
		}
		return []any{shape(v[0])}
	default:
		return fmt.Sprintf("%T", v)
	}
}

// codeOf finds a failure's code wherever it is: the manual does not say.
func codeOf(reply object) any {
	if nested, ok := reply["error"].(object); ok {
		return nested["code"]
	} else if reply["error"] != nil {
		return reply["error"]
	}
	return reply["code"]
}
