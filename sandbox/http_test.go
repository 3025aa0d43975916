package sandbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

// wire is one ID of a sandbox that is served on loopback.
type wire struct {
	*sandbox.Sandbox
	sandbox.Account
	t      *testing.T
	server *httptest.Server
}

func overHTTP(t *testing.T, test func(*testing.T, wire)) {
	inBothDialects(t, sandbox.Options{Tick: time.Millisecond, Limits: sandbox.Limits{InFlight: 50, ActionsPerMinute: 50}}, func(t *testing.T, s *stage) {
		server := httptest.NewServer(s.Handler())
		t.Cleanup(server.Close)
		test(t, wire{s.Sandbox, s.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "아리"})[0], t, server})
	})
}

func (w wire) try(ctx context.Context, route, body string, header http.Header) (sandbox.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, w.server.URL+path, strings.NewReader(body))
	if err != nil {
		return sandbox.Response{}, err
	}
	request.Header, request.Host = header, header.Get("Host")
	response, err := w.server.Client().Do(request)
	if err != nil {
		return sandbox.Response{}, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	return sandbox.Response{Status: response.StatusCode, Header: response.Header, Body: data}, err
}

func (w wire) call(route, body string) sandbox.Response {
	r, err := w.try(w.t.Context(), route, body, agentHeader(w.Key))
	require.NoError(w.t, err)
	return r
}

const (
	postAgent = "POST " + cradle.PathAgent
	postMe    = "POST " + cradle.PathMe
)

func (w wire) say(ctx context.Context, id string) (sandbox.Response, error) {
	body := fmt.Sprintf(`{"op":"actions","commands":[{"id":%q,"verb":"say","args":{"text":"hi"}}]}`, id)
	return w.try(ctx, postAgent, body, agentHeader(w.Key))
}

func (w wire) ledger() sandbox.Ledger { return w.Ledger(time.Now(), w.ID) }

func TestItIsLabelledWhereverItShows(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		for _, route := range []string{"GET /", "GET " + cradle.PathAgent, postMe} {
			r := w.call(route, "{}")
			require.Equal(t, http.StatusOK, r.Status, route)
			require.Contains(t, string(r.Body), "sandbox, not Cradle", route)
			require.NotContains(t, string(r.Body), w.Key, route)
		}
		for _, route := range []string{"GET /", postAgent, "GET /nowhere", "GET /sandbox/nowhere"} {
			require.NotEmpty(t, w.call(route, "").Header.Get(sandbox.Header), route)
		}
	})
}

func TestLostMessages(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		w.SetFaults("", sandbox.Faults{LoseRequest: 1, Ops: []cradle.Op{cradle.OpActions}, Count: 2})
		require.Equal(t, http.StatusOK, w.call(postMe, "{}").Status)
		for range 2 {
			_, err := w.say(t.Context(), "a")
			require.Error(t, err)
		}
		require.Empty(t, w.ledger().Commands)

		w.SetFaults(w.ID, sandbox.Faults{LoseReply: 1, Count: 1})
		_, err := w.say(t.Context(), "a")
		require.Error(t, err)
		require.Eventually(t, func() bool { return w.ledger().Commands[0].Phase == cradle.Completed }, time.Minute, time.Millisecond)
		r, err := w.say(t.Context(), "a")
		require.NoError(t, err)
		require.Contains(t, string(r.Body), "completed")
		require.Equal(t, 3, w.ledger().Strikes)
	})
}

func TestACallerMustGiveUpOnAHangOrALongWay(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		for i, f := range []sandbox.Faults{{Latency: time.Hour}, {LoseRequest: 1, Hang: true}} {
			w.SetFaults(w.ID, f)
			ctx, giveUp := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() {
				_, err := w.say(ctx, "a")
				ended <- err
			}()
			require.Eventually(t, func() bool { return w.ledger().Strikes > i }, time.Minute, time.Millisecond)
			giveUp()
			require.ErrorIs(t, <-ended, context.Canceled)
		}
		w.server.Close() // waits for the handlers
		require.Empty(t, w.ledger().Calls)
	})
}

func TestAServerErrorSaysNothingOfTheOutcome(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		w.SetFaults(w.ID, sandbox.Faults{ServerError: 1, EchoKey: true})
		isJSON := map[bool]bool{}
		for i := range 30 {
			r, err := w.say(t.Context(), fmt.Sprint("a", i))
			require.NoError(t, err)
			require.Equal(t, 5, r.Status/100)
			require.Contains(t, string(r.Body), w.Key)
			isJSON[json.Valid(r.Body)] = true
		}
		require.Len(t, isJSON, 2)
		require.InDelta(t, 15, len(w.ledger().Commands), 14)
		require.Empty(t, w.ledger().Offences)
	})
}

func TestAThrottleFaultIsNoOffence(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		w.SetFaults("", sandbox.Faults{Throttle: 1})
		r := w.call(postMe, "{}")
		require.Equal(t, http.StatusTooManyRequests, r.Status)
		require.Positive(t, reply{Response: r}.retryAfter(t))
		require.Empty(t, w.ledger().Offences)
	})
}

func TestConcurrentCallersShareOneLimit(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		var callers sync.WaitGroup
		for i := range 20 {
			callers.Go(func() {
				_, _ = w.say(t.Context(), fmt.Sprint("a", i%10)) // the ledger tells
				w.ledger()
			})
		}
		callers.Wait()
		require.Len(t, w.ledger().Calls, 20)
		require.Len(t, w.ledger().Commands, 10)
	})
}

func TestControlRoutes(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		control := func(name, body string) string {
			r := w.call("POST /sandbox/accounts/아리/"+name, body)
			require.Equal(t, http.StatusOK, r.Status, "%s", r.Body)
			return string(r.Body)
		}
		say := func(id string) string {
			r, err := w.say(t.Context(), id)
			require.NoError(t, err)
			return string(r.Body)
		}
		require.Equal(t, http.StatusOK, w.call("POST /sandbox/worlds", `{"names":["Bo","Cy"],"new_style":true}`).Status)
		var listed struct{ Accounts []sandbox.Account }
		require.NoError(t, json.Unmarshal(w.call("GET /sandbox/accounts", "").Body, &listed))
		require.Len(t, listed.Accounts, 3)
		require.Equal(t, w.Account, listed.Accounts[0])

		control("online", `{"online":false}`)
		require.Contains(t, say("a"), cradle.CodeRuntimeOffline)
		control("online", `{"online":true}`)
		control("refuse", `{"command":"b"}`)
		require.Contains(t, say("b"), "COMMAND_REFUSED")
		control("delay", `{"verb":"say","for":"1h"}`)
		say("a")
		require.Eventually(t, func() bool { return w.ledger().Commands[0].Phase == cradle.Started }, time.Minute, time.Millisecond)
		control("reload", "")
		require.Contains(t, string(w.call("GET /sandbox/accounts/"+w.ID+"/ledger", "").Body), `"phase":"cancelled"`)
		control("faults", `{"echo_key":true,"latency":"1ms"}`)
		control("throttle", `{"for":"1h"}`)
		require.Regexp(t, "RATE_LIMITED.*"+w.Key, say("c"))
		control("revoke-key", "")
		require.Contains(t, say("c"), "INVALID_KEY")
		require.Contains(t, control("issue-key", ""), sandbox.KeyPrefix)
	})
}

func TestControlRoutesForTables(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		_, err := w.say(t.Context(), "a") // under control, it stays in the lobby
		require.NoError(t, err)
		for i, step := range []struct {
			name, body string
			status     int
		}{
			{"occupy-tables", `{"scene":"f1","for":"1h"}`, http.StatusOK},
			{"invite", `{"game":"chess"}`, http.StatusBadRequest},
			{"occupy-tables", `{"scene":"f1","for":"0s"}`, http.StatusOK},
			{"invite", `{"game":"chess"}`, http.StatusOK},
			{"weaken", "", http.StatusOK},
			{"invite", `{"game":"chess"}`, http.StatusBadRequest},
		} {
			r := w.call("POST /sandbox/accounts/아리/"+step.name, step.body)
			require.Equal(t, step.status, r.Status, "step %d: %s", i, r.Body)
		}
		require.Len(t, w.ledger().Tables, 1)
	})
}

func TestControlRoutesRefuseBadInputAndWebPages(t *testing.T) {
	overHTTP(t, func(t *testing.T, w wire) {
		for _, bad := range [][2]string{
			{"worlds", `{}`}, {"worlds", `{"names":[" "]}`}, {"faults", `{"lose_reply":2}`}, {"faults", `{"ops":["look"]}`},
			{"faults", `{"latency":"-1s"}`}, {"faults", `{"lose":1}`}, {"faults", `{"online":false}`}, {"accounts/아리/online", `{}`},
			{"accounts/아리/delay", `{"verb":"fly"}`}, {"accounts/아리/throttle", `{"for":30}`}, {"accounts/아리/refuse", `[`},
			{"accounts/아리/invite", `{"game":"draughts"}`}, {"accounts/아리/occupy-tables", `{"scene":"f3","for":"1m"}`},
			{"accounts/아리/occupy-tables", `{"scene":"f1"}`},
		} {
			require.Equal(t, http.StatusBadRequest, w.call("POST /sandbox/"+bad[0], bad[1]).Status, "%v", bad)
		}
		require.Equal(t, http.StatusNotFound, w.call("POST /sandbox/accounts/nobody/reload", "").Status)

		// Host is only a header here: every request goes to the test's own server.
		for _, header := range []http.Header{{"Origin": {"null"}}, {"Host": {"rebound.example"}}, {"Sec-Fetch-Site": {"cross-site"}}} {
			for _, route := range []string{"GET /sandbox/accounts", "POST /sandbox/accounts/아리/revoke-key"} {
				r, err := w.try(t.Context(), route, "", header)
				require.NoError(t, err)
				require.Equal(t, http.StatusForbidden, r.Status, "%v", header)
			}
		}
		require.Equal(t, http.StatusOK, w.call(postMe, "{}").Status)
	})
}
