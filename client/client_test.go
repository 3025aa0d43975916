package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/client"
	"cradle-gateway/resource"
)

const token = "marker-token"

func serve(t *testing.T, handler http.HandlerFunc) *client.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := client.New(server.URL+"/", token)
	require.NoError(t, err)
	return c
}

func TestEachMethodCallsItsRoute(t *testing.T) {
	var seen string
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		}
		body, _ := io.ReadAll(r.Body)
		seen = strings.Join(strings.Fields(fmt.Sprintln(r.Method, strings.TrimPrefix(r.RequestURI, "/api/v1"), r.Header.Get("Idempotency-Key"), string(body))), " ")
		_, _ = io.WriteString(w, "{}")
	})
	sent := func(_ any, err error) string {
		require.NoError(t, err)
		return seen
	}
	fetched := func(err error) string { return sent(nil, err) }
	answer, cup := resource.Answer{Agent: "a"}, resource.NewTournament{Format: "swiss", Play: resource.Play{Game: "go"}}
	ctx, page := t.Context(), resource.Page{Limit: 2, Cursor: "a&b"}
	submission := resource.Submission{Commands: []json.RawMessage{[]byte(`{"verb":"rest"}`)}, ExpiresIn: new(5)}
	for want, got := range map[string]string{
		`POST /agents {"name":"mira","key":"k"}`: sent(c.AddAgent(ctx, resource.NewAgent{Name: "mira", Key: "k"})),
		`GET /agents`:                            sent(c.Agents(ctx, resource.Page{})),
		`GET /agents?cursor=a%26b&limit=2`:       sent(c.Agents(ctx, page)),
		`GET /agents/mira`:                       sent(c.Agent(ctx, "mira")),
		`PATCH /agents/mira {"tags":[]}`:         sent(c.ChangeAgent(ctx, "mira", resource.AgentChange{Tags: &[]string{}})),
		`POST /agents/mira/pause`:                sent(c.Pause(ctx, "mira")),
		`POST /agents/mira/resume`:               sent(c.Resume(ctx, "mira")),
		`POST /agents/mira/release`:              sent(c.Release(ctx, "mira")),
		`GET /agents/mira/observation`:           sent(c.Observation(ctx, "mira")),
		`GET /agents/mira/speech`:                sent(c.Speech(ctx, "mira")),

		`POST /agents/mira/commands {"commands":[{"verb":"rest"}],"expires_in":5}`: sent(c.Submit(ctx, "mira", submission)),
		`GET /agents/mira/commands?list=queue`:                                     sent(c.Queue(ctx, "mira", resource.Page{})),
		`GET /agents/mira/commands?cursor=a%26b&limit=2&list=history`:              sent(c.History(ctx, "mira", page)),
		`GET /agents/mira/commands/c1?wait=30s`:                                    sent(c.Command(ctx, "mira", "c1", 30*time.Second)),

		`POST /talks k1 {"agents":null,"lines":["hi"]}`: sent(c.StartTalk(ctx, resource.NewTalk{Lines: []string{"hi"}}, "k1")),
		`GET /talks/t1`:                                 sent(c.Talk(ctx, "t1", 0)),
		`GET /talks?cursor=a%26b&limit=2`:               sent(c.Talks(ctx, page)),
		`POST /talks/t1/cancel`:                         sent(c.CancelTalk(ctx, "t1")),
		`POST /matches k2 {"players":null,"game":"go"}`: sent(c.StartMatch(ctx, resource.NewMatch{Play: resource.Play{Game: "go"}}, "k2")),
		`GET /matches/m1?wait=1s`:                       sent(c.Match(ctx, "m1", time.Second)),
		`GET /matches?cursor=a%26b&limit=2`:             sent(c.Matches(ctx, page)),
		`POST /matches/m1/cancel`:                       sent(c.CancelMatch(ctx, "m1")),

		`POST /matches/m1/accept {"agent":"a"}`:     sent(c.Accept(ctx, "m1", answer)),
		`POST /matches/m1/decline {"agent":"a"}`:    sent(c.Decline(ctx, "m1", answer)),
		`POST /matches/m1/resign {"agent":"a"}`:     sent(c.Resign(ctx, "m1", answer)),
		`GET /matches/m1/record?format=sgf`:         fetched(c.MatchRecord(ctx, io.Discard, "m1", "sgf")),
		`GET /agents/mira/tables?wait=1s`:           sent(c.Tables(ctx, "mira", time.Second)),
		`GET /leaderboards/go?cursor=a%26b&limit=2`: sent(c.Leaderboard(ctx, "go", page)),

		`POST /tournaments k3 {"format":"swiss","game":"go"}`:             sent(c.StartTournament(ctx, cup, "k3")),
		`POST /tournaments {"format":"swiss","dry_run":true,"game":"go"}`: sent(c.Forecast(ctx, cup)),
		`GET /tournaments/t1?wait=1s`:                                     sent(c.Tournament(ctx, "t1", time.Second)),
		`GET /tournaments?cursor=a%26b&limit=2`:                           sent(c.Tournaments(ctx, page)),
		`GET /tournaments/t1/games?cursor=a%26b&limit=2`:                  sent(c.Games(ctx, "t1", page)),
		`POST /tournaments/t1/pause`:                                      sent(c.PauseTournament(ctx, "t1")),
		`POST /tournaments/t1/resume`:                                     sent(c.ResumeTournament(ctx, "t1")),
		`POST /tournaments/t1/cancel`:                                     sent(c.CancelTournament(ctx, "t1")),
		`POST /tournaments/t1/withdraw {"agent":"a"}`:                     sent(c.Withdraw(ctx, "t1", "a")),
		`GET /tournaments/t1/record`:                                      fetched(c.TournamentRecord(ctx, io.Discard, "t1", "")),
	} {
		require.Equal(t, want, got)
	}
}

func TestAnyNameArrivesAsOneSegment(t *testing.T) {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /api/v1/agents/{agent}", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(resource.Agent{Name: r.PathValue("agent")})
	})
	c := serve(t, routes.ServeHTTP)
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a하][/?#%. +늘\n]{0,6}`).Draw(t, "name")
		agent, err := c.Agent(ctx, name)
		require.NoError(t, err)
		require.Equal(t, name, agent.Name)
	})
	_, err := c.Agent(ctx, "")
	require.ErrorContains(t, err, "must not be empty")
}

func TestARefusalIsAResourceError(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, `{"error":{"code":"BACKLOG_FULL","message":"full","detail":{"field":"commands"}}}`)
	})
	_, err := c.Submit(t.Context(), "mira", resource.Submission{})
	require.Equal(t, &resource.Error{
		Code: resource.BacklogFull, Message: "full", Detail: &resource.ErrorDetail{Field: "commands"}, RetryAfter: 7 * time.Second,
	}, err)
}

func TestAReplyFromSomethingElse(t *testing.T) {
	for status, want := range map[int]string{http.StatusOK: "read the reply", http.StatusBadGateway: "answered 502 Bad Gateway"} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "<html>")
		})
		_, err := c.Agent(t.Context(), "mira")
		require.ErrorContains(t, err, want)
		require.NotErrorAs(t, err, new(*resource.Error))
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	var calls atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	_, err := c.AddAgent(t.Context(), resource.NewAgent{Key: "k"})
	require.ErrorContains(t, err, "redirects to /elsewhere")
	require.Equal(t, int32(1), calls.Load())
}

func TestACancelledWaitReturns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	_, err := c.Command(ctx, "mira", "c1", time.Minute)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAStoppedGatewayIsUnreachable(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	c, err := client.New(server.URL, token)
	require.NoError(t, err)
	_, err = c.Agent(t.Context(), "mira")
	require.ErrorIs(t, err, client.ErrUnreachable)
}

func TestNewRefusesABadURL(t *testing.T) {
	for _, url := range []string{"", "127.0.0.1:8300", "localhost:8300", "ftp://host", "http://", "http://u:secret@host", "http://host?secret", "http://host#"} {
		_, err := client.New(url, token)
		require.ErrorContains(t, err, "must look like", url)
		require.NotContains(t, err.Error(), "secret")
	}
}
