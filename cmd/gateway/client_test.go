package main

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

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"cradle-gateway/config"
	"cradle-gateway/resource"
)

// scriptedGateway gives its replies in turn and records what it was asked.
// A reply that holds an error has status 400, and an empty one is a dropped connection.
type scriptedGateway struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
	header   http.Header // of the latest request
}

func scriptGateway(t *testing.T, replies ...string) *scriptedGateway {
	t.Helper()
	g := new(scriptedGateway)
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.header = r.Header
		g.requests = append(g.requests, strings.TrimSpace(fmt.Sprintln(r.Method, strings.TrimPrefix(r.RequestURI, "/api/v1"), string(body))))
		if len(replies) == 0 || replies[0] == "" {
			panic(http.ErrAbortHandler)
		}
		if strings.HasPrefix(replies[0], `{"error"`) {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, replies[0])
		replies = replies[1:]
	}))
	t.Cleanup(g.Close)
	t.Setenv("GATEWAY_URL", g.URL)
	t.Setenv("GATEWAY_DATA_DIR", t.TempDir())
	t.Setenv("GATEWAY_TOKEN", "caller-token")
	for _, name := range []string{"GATEWAY_TOKEN_FILE", "GATEWAY_ADMIN_TOKEN", "GATEWAY_ADMIN_TOKEN_FILE"} {
		t.Setenv(name, "")
	}
	return g
}

func (g *scriptedGateway) asked() ([]string, http.Header) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.requests, g.header
}

func runClient(ctx context.Context, stdin io.Reader, args ...string) (stdout string, err error) {
	root := &cobra.Command{Use: "gateway", SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(clientCommands()...)
	var output strings.Builder
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(&output)
	root.SetErr(io.Discard)
	err = root.ExecuteContext(ctx)
	return output.String(), err
}

func runClientLine(t *testing.T, line string) (string, error) {
	t.Helper()
	return runClient(t.Context(), strings.NewReader("\ufeffcradle-key\r\n"), strings.Fields(line)...)
}

func TestClientCommandsCallTheAPI(t *testing.T) {
	const reply = `{"name":"mira","public_id":"p1","venue":"gateway","id":"c1","commands":[{"id":"c1"}]}`
	for _, tc := range []struct{ line, request, output string }{
		{"agents add mira --tag a --tag b --brain bot", `POST /agents {"name":"mira","key":"cradle-key","tags":["a","b"],"brain":"bot"}`, "mira"},
		{"agents", "GET /agents?limit=1000", "No agents yet"},
		{"agents show 하늘", "GET /agents/%ED%95%98%EB%8A%98", "mira"},
		{"agents set mira --brain bot", `PATCH /agents/mira {"brain":"bot"}`, "mira"},
		{"agents set mira --tag=", `PATCH /agents/mira {"tags":[]}`, "mira"},
		{"agents replace-key mira", `PATCH /agents/mira {"key":"cradle-key"}`, "mira"},
		{"agents pause mira", "POST /agents/mira/pause", "mira"},
		{"agents resume mira", "POST /agents/mira/resume", "mira"},
		{"agents release mira --json", "POST /agents/mira/release", `"name": "mira"`},
		{"send mira say text=123 --id c1 --note n --interrupt --expires-in 2m",
			`POST /agents/mira/commands {"commands":[{"id":"c1","verb":"say","args":{"text":"123"},"interrupt":true,"note":"n"}],"expires_in":120}`, "c1"},
		{"commands mira", "GET /agents/mira/commands?limit=100&list=queue", "WAITING FOR"},
		{"commands mira --history --limit 5 --cursor x", "GET /agents/mira/commands?cursor=x&limit=5&list=history", "ENDED"},
		{"commands mira c1", "GET /agents/mira/commands/c1", "c1"},
		{"talk a b c --with d --topic tea --turns 5 --aloud --answer-time 1m --venue world --pace 1.5",
			`POST /talks {"agents":["a","b","c","d"],"topic":"tea","turns":5,"aloud":true,"answer_time":60,"venue":"world","pace":1.5}`, "not in Cradle"},
		{"talks", "GET /talks?limit=100", "No talks"},
		{"talks show p1", "GET /talks/p1", "p1"},
		{"talks cancel p1", "POST /talks/p1/cancel", "p1"},
		{"match connect4 a b --pace 500ms", `POST /matches {"players":["a","b"],"game":"connect4","pace":0.5}`, "not in Cradle"},
		{"matches list", "GET /matches?limit=100", "No matches"},
		{"matches show p1", "GET /matches/p1", "p1"},
		{"matches cancel p1", "POST /matches/p1/cancel", "p1"},
		{"agents add mira --games go --from=", `POST /agents {"name":"mira","key":"cradle-key","policy":{"games":["go"],"from":[],"accept":"","talks":""}}`, "mira"},
		{"match go a --character any --seed 0 --move-time 1m --invitation-time 5",
			`POST /matches {"players":["a"],"character":"any","game":"go","move_time":60,"invitation_time":5,"seed":0}`, "p1"},
		{"matches accept p1 a", `POST /matches/p1/accept {"agent":"a"}`, "p1"},
		{"matches decline p1 a --reason busy", `POST /matches/p1/decline {"agent":"a","reason":"busy"}`, "p1"},
		{"matches resign p1 a", `POST /matches/p1/resign {"agent":"a"}`, "p1"},
		{"matches record p1", "GET /matches/p1/record", reply},
		{"matches record p1 --json", "GET /matches/p1/record?format=json", reply},
		{"tables mira", "GET /agents/mira/tables", "No invitations"},
		{"tournament go a b", `POST /tournaments {"format":"round_robin","players":["a","b"],"game":"go"}`, "not in Cradle"},
		{"tournament go --tag t --name n --format swiss --games 0 --rounds 3 --parallel 2 --seed 7 --venue world",
			`POST /tournaments {"name":"n","format":"swiss","tags":["t"],"games":0,"rounds":3,"parallel":2,"game":"go","seed":7,"venue":"world"}`, "p1"},
		{"tournaments", "GET /tournaments?limit=100", "No tournaments"},
		{"tournaments show p1", "GET /tournaments/p1", "p1"},
		{"tournaments games p1 --limit 5", "GET /tournaments/p1/games?limit=5", "No games"},
		{"tournaments pause p1", "POST /tournaments/p1/pause", "p1"},
		{"tournaments resume p1", "POST /tournaments/p1/resume", "p1"},
		{"tournaments cancel p1", "POST /tournaments/p1/cancel", "p1"},
		{"tournaments withdraw p1 a", `POST /tournaments/p1/withdraw {"agent":"a"}`, "p1"},
		{"tournaments record p1 --format csv", "GET /tournaments/p1/record?format=csv", reply},
		{"agents --tag a,b --state parked,paused --brain bot --search mi", "GET /agents?brain=bot&limit=1000&q=mi&state=parked&state=paused&tag=a&tag=b", "No agents"},
		{"agents rename mira juno", `PATCH /agents/mira {"name":"juno"}`, "mira"},
		{"agents retag mira a b A", `PATCH /agents/mira {"tags":["a","b"]}`, "mira"},
		{"agents pause mira --tag t", `POST /fleet/pause {"agents":["mira"],"tags":["t"]}`, "0 paused"},
		{"agents resume a b", `POST /fleet/resume {"agents":["a","b"]}`, "0 resumed"},
		{"agents release --all", `POST /fleet/release {"all":true}`, "0 released"},
		{"send --tag t wait minutes=5 --id c1", `POST /fleet/commands {"tags":["t"],"commands":[{"id":"c1","verb":"wait","args":{"minutes":5}}]}`, "0 queued"},
		{"commands mira --phase pending --verb say", "GET /agents/mira/commands?limit=100&list=queue&phase=pending&verb=say", "c1"},
		{"commands mira --phase failed", "GET /agents/mira/commands?limit=100&list=history&phase=failed", "ENDED"},
		{"cancel mira c1", "POST /agents/mira/commands/c1/cancel", "c1"},
		{"talks --state running --agent a", "GET /talks?agent=a&limit=100&state=running", "Nothing fits"},
		{"matches list --state failed", "GET /matches?limit=100&state=failed", "Nothing fits"},
		{"tournaments --agent a", "GET /tournaments?agent=a&limit=100", "Nothing fits"},
		{"tokens add mira --name n --verb say,talk --expires-in 1h --json", `POST /agents/mira/tokens {"name":"n","verbs":["say","talk"],"expires_in":3600}`, "p1"},
		{"tokens add mira --verb= --json", `POST /agents/mira/tokens {"verbs":[]}`, "p1"},
		{"leaderboard go", "GET /leaderboards/go?limit=100", "No rated games"},
	} {
		t.Run(tc.line, func(t *testing.T) {
			gateway := scriptGateway(t, reply)
			output, err := runClientLine(t, tc.line)
			require.NoError(t, err)
			requests, _ := gateway.asked()
			require.Equal(t, []string{tc.request}, requests)
			require.Contains(t, output, tc.output)
			require.NotContains(t, output, "cradle-key")
		})
	}
}

func TestClientMistakesSendNothing(t *testing.T) {
	gateway := scriptGateway(t)
	for line, want := range map[string]string{
		"agents add mira stray-key":            "usage: gateway agents add NAME",
		"agents stray-key":                     "see `gateway agents --help`",
		"tokens stray-key":                     "see `gateway tokens --help`",
		"agents release":                       "name agents or give a --tag",
		"agents release --tag=":                "name agents or give a --tag",
		"agents release mira --all":            "--all alone",
		"agents remove mira":                   "pass --yes",
		"agents retag mira":                    "give the new tags",
		"agents retag mira a --add b":          "give the new tags",
		"agents --state asleep":                "must be one of: parked",
		"send mira rest --all":                 "name no agent",
		"send mira":                            "usage: gateway send",
		"send --all --tag t rest":              "none of the others can be",
		"commands mira --phase pending,failed": "one at a time",
		"agents set mira":                      "nothing to change",
		"send mira say stray-key":              "must be name=value",
		"commands mira --wait":                 "needs a command's ID",
		"talk a b":                             "give the lines to speak, or a --topic",
		"match connect4 a b --pace=-1":         "must be a length of time",
		"match go a b --pace=1m5":              "must be a length of time",
		"match go a":                           "or one player and a --character",
		"match go a b --character any":         "or one player and a --character",
		"match go a b --seed=-1":               "must be a whole number",
		"matches move p1 a match=p2":           "match is given twice",
		"matches record p1 -o .":               "not a regular file",
		"agents --url 127.0.0.1:8300":          "must look like http://",
	} {
		_, err := runClientLine(t, line)
		require.ErrorContains(t, err, want, line)
		require.NotContains(t, err.Error(), "stray-key")
	}
	for input, want := range map[string]string{" \n": "no key", "one\ntwo\n": "one key", strings.Repeat("k", 9000): "one key"} {
		_, err := runClient(t.Context(), strings.NewReader(input), "agents", "add", "mira")
		require.ErrorContains(t, err, want)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	silent, _ := io.Pipe()
	defer silent.Close()
	_, err := runClient(ctx, silent, "agents", "add", "mira")
	require.EqualError(t, err, "read the key: context canceled")

	requests, _ := gateway.asked()
	require.Empty(t, requests)
}

func TestAgentsListReadsEveryPage(t *testing.T) {
	gateway := scriptGateway(t, `{"agents":[{"name":"a"}],"total":2,"next_cursor":"n"}`, `{"agents":[{"name":"b"}],"total":2}`)
	output, err := runClientLine(t, "agents list --json")
	require.NoError(t, err)
	var list resource.AgentList
	require.NoError(t, json.Unmarshal([]byte(output), &list))
	require.Equal(t, resource.AgentList{Agents: []resource.Agent{{Name: "a"}, {Name: "b"}}, Total: 2}, list)
	requests, _ := gateway.asked()
	require.Equal(t, "GET /agents?cursor=n&limit=1000", requests[1])
}

func TestWaitFailsUnlessTheEndIsGood(t *testing.T) {
	const receipt, arranging = `{"commands":[{"id":"c1","phase":"pending"}]}`, `{"public_id":"p1","state":"arranging"}`
	for _, tc := range []struct {
		line          string
		replies       []string
		output, fault string
	}{
		{"send mira rest --wait", []string{receipt, `{"id":"c1","phase":"started"}`, `{"id":"c1","phase":"completed"}`}, "completed", ""},
		{"send mira rest --wait --json", []string{receipt, `{"id":"c1","phase":"cancelled","reason":"EXPIRED"}`}, `"EXPIRED"`, "command c1 ended as cancelled (EXPIRED)"},
		{"send mira rest --wait", []string{receipt, ""}, "", "stopped waiting for command c1"},
		{"commands mira c1", []string{`{"id":"c1","phase":"failed"}`}, "failed", ""},
		{"commands mira c1 --wait", []string{`{"id":"c1","phase":"failed"}`}, "failed", "ended as failed"},
		{"talk a b --topic tea", []string{`{"public_id":"p1","state":"failed"}`}, "failed", "talk p1 ended as failed"},
		{"match go a b --wait", []string{arranging, `{"public_id":"p1","state":"cancelled"}`}, "cancelled", "match p1 ended as cancelled"},
		{"matches show p1", []string{`{"public_id":"p1","state":"failed"}`}, "failed", ""},
		{"matches show p1 --wait", []string{arranging, `{"public_id":"p1","state":"failed"}`}, "failed", "ended as failed"},
	} {
		t.Run(tc.line, func(t *testing.T) {
			gateway := scriptGateway(t, tc.replies...)
			output, err := runClientLine(t, tc.line)
			require.Contains(t, output, tc.output)
			if tc.fault == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, tc.fault)
			}
			requests, _ := gateway.asked()
			for _, request := range requests[1:] {
				require.Regexp(t, `^GET .*/[cp]1\?wait=30s$`, request)
			}
		})
	}
}

func TestALostReplySaysHowToRepeatSafely(t *testing.T) {
	gateway := scriptGateway(t)
	_, err := runClientLine(t, "send mira rest")
	requests, _ := gateway.asked()
	id := strings.Split(requests[0], `"`)[5]
	require.Len(t, id, 36)
	require.ErrorContains(t, err, "repeat it with --id "+id)

	_, err = runClientLine(t, "match connect4 a b")
	_, header := gateway.asked()
	require.ErrorContains(t, err, "repeat it with --idempotency-key "+header.Get("Idempotency-Key")+":")
}

func TestClientFailuresSayWhatToDo(t *testing.T) {
	gateway := scriptGateway(t,
		`{"error":{"code":"UNAUTHENTICATED","message":"unknown token"}}`,
		`{"error":{"code":"VALIDATION_FAILED","message":"no verb \u001b[2J"}}`)
	_, err := runClientLine(t, "agents")
	require.EqualError(t, err, "unknown token (UNAUTHENTICATED); the token came from GATEWAY_TOKEN")
	_, err = runClientLine(t, "send mira dance")
	require.EqualError(t, err, `no verb \x1b[2J (VALIDATION_FAILED)`)
	gateway.Close()
	_, err = runClientLine(t, "send mira rest")
	require.Regexp(t, "^no gateway answers at "+gateway.URL+".*`gateway serve`", err.Error())
}

func TestLocalTokensGoOnlyToLoopback(t *testing.T) {
	gateway, dataDir := scriptGateway(t), t.TempDir()
	const elsewhere = "https://gateway.invalid"
	requireTokens := func(local, remote string) {
		t.Helper()
		for url, want := range map[string]string{gateway.URL: local, elsewhere: remote} {
			token, _, err := findToken(url, dataDir)
			require.Equal(t, want, token, url)
			require.Equal(t, want == "", err != nil, url)
		}
	}
	t.Setenv("GATEWAY_TOKEN", "")
	requireTokens("", "")
	_, err := config.CreateSecret(dataDir, config.AdminTokenFile, "from-file")
	require.NoError(t, err)
	requireTokens("from-file", "")
	t.Setenv("GATEWAY_ADMIN_TOKEN", "admin")
	requireTokens("admin", "")
	t.Setenv("GATEWAY_TOKEN", "own")
	requireTokens("own", "own")
}

func TestAFlagBeatsTheEnvironmentWhichHelpNeverShows(t *testing.T) {
	gateway := scriptGateway(t, "{}")
	t.Setenv("GATEWAY_URL", "http://user:hunter2@gateway.invalid")
	help, err := runClientLine(t, "agents --help")
	require.NoError(t, err)
	require.Contains(t, help, "$GATEWAY_URL")
	require.NotContains(t, help, "hunter2")

	_, err = runClientLine(t, "agents --url "+gateway.URL)
	require.NoError(t, err)
	_, header := gateway.asked()
	require.Equal(t, "Bearer caller-token", header.Get("Authorization"))
}
