package api_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (r *rig) submit(commands ...string) answer {
	return r.call("POST /agents/Al/commands", batch(commands...))
}

func TestACommandFromReceiptToHistory(t *testing.T) {
	r := start(t)
	const say = `{"id":"a","verb":"say","args":{"text":"<안녕>"}}`
	ids := column(r.submit(say, `{"verb":"say","args":{"text":"b"}}`, `{"id":"c","verb":"say","args":{"text":"c"}}`).ok(202)["commands"], "id")
	require.Regexp(t, `^[A-Za-z0-9_-]{1,40}$`, ids[1])
	require.Subset(t, r.call("GET /agents/Al/commands/a?wait=0.01", "").ok(200), object{
		"id": "a", "verb": "say", "args": object{"text": "<안녕>"}, "phase": "pending", "reason": nil, "waiting_for": "resume",
	})
	require.Equal(t, [][]any{{"a", ids[1]}, {"c"}}, r.walk("GET /agents/Al/commands?limit=2", "commands", "id"))

	r.call("POST /agents/Al/resume", "").ok(200)
	require.Subset(t, r.call("GET /agents/Al/commands/c?wait=2m", "").ok(200), object{"phase": "completed", "reason": nil, "waiting_for": nil})
	require.Equal(t, [][]any{{"c", ids[1]}, {"a"}}, r.walk("GET /agents/Al/commands?list=history&limit=2", "commands", "id"))
	require.Equal(t, []any{"completed"}, column(r.submit(say).ok(202)["commands"], "phase"))
	r.call("GET /agents/Bo/commands/a", "").fails(404, "NOT_FOUND", "no such command")
}

func TestTheSameIDMustHaveTheSameContent(t *testing.T) {
	r := start(t)
	first := r.submit(`{"id":"a","verb":"goto","args":{"thing":"bed","minutes":5}}`).ok(202)
	require.Equal(t, first, r.submit(`{ "args": {"minutes":5.0, "thing":"\u0062ed"}, "interrupt":false, "verb":"goto", "id":"a" }`).ok(202))
	for _, other := range []string{
		`{"id":"a","verb":"goto","args":{"thing":"bed","minutes":6}}`,
		`{"id":"a","verb":"goto","args":{"thing":"bed","minutes":5},"note":"nap"}`,
		`{"id":"a","verb":"goto","args":{"thing":"bed","minutes":5},"interrupt":true}`,
		`{"id":"b","verb":"eat"}`,
	} {
		detail := r.submit(`{"id":"b","verb":"rest"}`, other).fails(409, "COMMAND_ID_CONFLICT", "in use for other content")
		require.Equal(t, object{"field": "commands[1].id"}, detail)
	}
	require.Equal(t, [][]any{{"a"}}, r.walk("GET /agents/Al/commands?limit=9", "commands", "id"))
}

func TestOnlySpeechAndGameCommandsExpireByDefault(t *testing.T) {
	r := start(t)
	commands := r.Submit("Al", `{"verb":"rest"}`, `{"verb":"say","args":{"text":"hi"}}`, `{"verb":"play","args":{"game":"go"}}`)
	require.Nil(t, commands[0].ExpiresAt)
	for _, c := range commands[1:] {
		require.Equal(t, 600*time.Second, c.ExpiresAt.Sub(c.CreatedAt))
	}
	r.call("POST /agents/Al/commands", `{"commands":[{"id":"brief","verb":"rest"}],"expires_in":1}`).ok(202)
	require.Subset(t, r.call("GET /agents/Al/commands/brief?wait=2m", "").ok(200), object{"phase": "cancelled", "reason": "EXPIRED"})
}

func TestAFullBacklogStillTakesAnInterrupt(t *testing.T) {
	r := start(t)
	const rest, first = `{"verb":"rest"}`, `{"id":"first","verb":"rest"}`
	r.submit(first).ok(202)
	for _, count := range append(slices.Repeat([]int{100}, 9), 98) {
		r.submit(slices.Repeat([]string{rest}, count)...).ok(202)
	}
	r.submit(rest, rest).fails(429, "BACKLOG_FULL", "has 999 commands waiting")
	r.submit(rest).ok(202)
	r.submit(rest).fails(429, "BACKLOG_FULL", "has 1000 commands waiting")
	r.submit(first).ok(202)
	r.submit(`{"verb":"rest"}`, `{"id":"stop","verb":"rest","interrupt":true}`).ok(202)
	require.Subset(t, r.call("GET /agents/Al/commands/first?wait=2m", "").ok(200), object{"phase": "cancelled", "reason": "INTERRUPTED"})

	r.call("POST /agents/Al/release", "").ok(200)
	require.Subset(t, r.call("GET /agents/Al/commands/stop?wait=2m", "").ok(200), object{"phase": "cancelled", "reason": "RELEASED"})
}
