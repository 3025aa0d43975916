package sandbox_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

const tick = 5 * time.Second

var epoch = time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)

type object = map[string]any

// stage is a sandbox and the clock that its clients share.
type stage struct {
	*sandbox.Sandbox
	t       testing.TB
	dialect sandbox.Dialect
	now     time.Time
}

func newStage(t testing.TB, opts sandbox.Options) *stage {
	return &stage{Sandbox: sandbox.New(opts), t: t, dialect: opts.Dialect, now: epoch}
}

func inBothDialects(t *testing.T, opts sandbox.Options, test func(*testing.T, *stage)) {
	for _, opts.Dialect = range sandbox.Dialects {
		t.Run(opts.Dialect.String(), func(t *testing.T) { test(t, newStage(t, opts)) })
	}
}

func byDialect[T any](s *stage, plain, nested T) T {
	if s.dialect == sandbox.Nested {
		return nested
	}
	return plain
}

func (s *stage) pass(d time.Duration) { s.now = s.now.Add(d) }

func (s *stage) open(kind sandbox.WorldKind, characters ...sandbox.Character) (clients []*client) {
	for _, account := range s.AddWorld(s.now, kind, characters...) {
		clients = append(clients, &client{stage: s, Account: account})
	}
	return clients
}

func (s *stage) solo() *client { return s.open(sandbox.Original, sandbox.Character{Name: "Ari"})[0] }

// pair is two characters in one lobby, both under direct control.
func (s *stage) pair() (*client, *client) {
	both := s.open(sandbox.Original, sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "Bo"})
	both[0].observe()
	both[1].observe()
	s.pass(tick)
	return both[0], both[1]
}

type client struct {
	*stage
	sandbox.Account
	sent int
}

type reply struct {
	sandbox.Response `json:"-"`

	Error    json.RawMessage
	Code     string
	Commands []result
	Pending  bool `json:"execution_pending"`
	Runtime  struct {
		Online  bool
		AsOf    any `json:"as_of"`
		Expires any `json:"control_expires_at"`
	}
	Observation *observation
}

type result struct {
	ID, Reason string
	Phase      cradle.Phase
}

type observation struct {
	Agent struct {
		ID, Scene string
		Health    int
	}
	View   struct{ Scene string }
	Action struct{ Phase, Destination, Reason string }
	Here   struct {
		People   []struct{ ID string }
		Monsters []struct{ Kind string }
		Things   []struct {
			UID         int
			Thing, Name string
		}
	}
	Bag, Verbs json.RawMessage
	GP         int
	Games      []string
	Speech     struct {
		Stream string
		Events []event
	}
}

type event struct {
	ID                            any
	Speaker, Source, Target, Text string
}

func agentHeader(key string) http.Header {
	return http.Header{"Authorization": {"Bearer " + key}, "X-Cradle-Agent": {"api-v1"}, "Content-Type": {"application/json"}}
}

func (c *client) request(body any) sandbox.Request {
	data, err := json.Marshal(body)
	require.NoError(c.t, err)
	return sandbox.Request{Method: http.MethodPost, Path: cradle.PathAgent, Header: agentHeader(c.Key), Body: data}
}

// exchange finds an error's code in any of the three places where it may be.
func (c *client) exchange(request sandbox.Request) reply {
	r := reply{Response: c.Exchange(c.now, request)}
	require.NoError(c.t, json.Unmarshal(r.Body, &r), "%s", r.Body)
	if r.Error != nil && json.Unmarshal(r.Error, &r.Code) != nil {
		require.NoError(c.t, json.Unmarshal(r.Error, &struct{ Code *string }{&r.Code}))
	}
	return r
}

func (c *client) post(body object) reply { return c.exchange(c.request(body)) }
func (c *client) observe() reply         { return c.post(object{"op": "observe"}) }
func (c *client) release() reply         { return c.post(object{"op": "release"}) }

func (c *client) me() reply {
	r := c.request(object{})
	r.Path = cradle.PathMe
	return c.exchange(r)
}

func (c *client) send(commands ...object) reply {
	return c.post(object{"op": "actions", "commands": append([]object{}, commands...)})
}

func (c *client) command(verb string, args object) object {
	c.sent++
	return object{"id": fmt.Sprintf("%s-%d", verb, c.sent), "verb": verb, "args": args}
}

func (c *client) lines(n int) (commands []object) {
	for range n {
		commands = append(commands, c.command("say", object{"text": fmt.Sprint("line ", c.sent+1)}))
	}
	return commands
}

// submit sends a command that must be stored, and returns its ID.
func (c *client) submit(command object) string {
	r := c.send(command)
	require.Len(c.t, r.Commands, 1, "%s", r.Body)
	require.Equal(c.t, cradle.Queued, r.Commands[0].Phase)
	return r.Commands[0].ID
}

func (c *client) start(verb string, args object) string { return c.submit(c.command(verb, args)) }

// result is zero for an unknown command.
func (c *client) result(id string) result {
	r := c.post(object{"op": "results", "ids": []string{id}})
	require.Empty(c.t, r.Code)
	if len(r.Commands) == 0 {
		return result{}
	}
	return r.Commands[0]
}

func (c *client) phase(id string) cradle.Phase { return c.result(id).Phase }

// await keeps the lease until the command ends, and returns "completed" or the reason.
func (c *client) await(id string) string {
	for range 200 {
		c.pass(tick)
		c.observe()
		if r := c.result(id); r.Phase == cradle.Completed {
			return "completed"
		} else if r.Phase.Ended() {
			return r.Reason
		}
	}
	return "unfinished"
}

func (c *client) do(verb string, args object) string { return c.await(c.start(verb, args)) }

// hold keeps the lease for a while.
func (c *client) hold(d time.Duration) {
	for end := c.now.Add(d); c.now.Before(end); c.pass(min(time.Minute, end.Sub(c.now))) {
		c.observe()
	}
}

// look waits for an observation that shows everything up to now, in either dialect.
func (c *client) look() observation {
	c.hold(tick)
	r := c.observe()
	require.NotNil(c.t, r.Observation, "%s", r.Body)
	return *r.Observation
}

func (c *client) ledger() sandbox.Ledger { return c.Ledger(c.now, c.ID) }

func (c *client) record(id string) sandbox.Record {
	records := c.ledger().Commands
	i := slices.IndexFunc(records, func(r sandbox.Record) bool { return r.ID == id })
	require.GreaterOrEqual(c.t, i, 0, "no record of %s", id)
	return records[i]
}

func (c *client) requireOffences(want ...sandbox.OffenceKind) {
	c.t.Helper()
	var got []sandbox.OffenceKind
	for _, o := range c.ledger().Offences {
		got = append(got, o.Kind)
	}
	require.Equal(c.t, want, got, "%v", c.ledger().Offences)
}

// retryAfter reads the header as a client on another clock must.
func (r reply) retryAfter(t testing.TB) time.Duration {
	value := r.Header.Get("Retry-After")
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return wait
	}
	until, err := http.ParseTime(value)
	require.NoError(t, err)
	date, err := http.ParseTime(r.Header.Get("Date"))
	require.NoError(t, err)
	return until.Sub(date)
}
