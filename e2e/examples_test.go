package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

const exampleAnswer = "Good to hear from you. A game, perhaps?"

func startForExamples(t *testing.T, dialect sandbox.Dialect) *gatewaytest.Gateway {
	t.Parallel()
	limits := sandbox.Limits{ActionsPerMinute: 6000, RequestsPerMinute: 60_000}
	return gatewaytest.Start(t, gatewaytest.Options{Sandbox: sandbox.Options{Tick: 50 * time.Millisecond, Dialect: dialect, Limits: limits}})
}

func pythonExample(t *testing.T, url, secret string) *exec.Cmd {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 is not installed")
	}
	cmd := exec.Command("python3", "-I", "../examples/python/agent.py")
	cmd.Env = append(os.Environ(), "CRADLE_URL="+url, "CRADLE_KEY="+secret, "CRADLE_PAUSE=0.05", "no_proxy=*")
	return cmd
}

func goExample(t *testing.T, url, secret string) *exec.Cmd {
	built := filepath.Join(t.TempDir(), "agent")
	output, err := exec.Command("go", "build", "-o", built, "../examples/go").CombinedOutput()
	require.NoError(t, err, "%s", output)
	cmd := exec.Command(built)
	cmd.Env = []string{"GATEWAY_URL=" + url, "GATEWAY_TOKEN=" + secret}
	return cmd
}

// runExample starts an example, and waits until it has learnt that its greeting was spoken.
func runExample(t *testing.T, cmd *exec.Cmd) *node {
	n := &node{site: &site{t: t}, cmd: cmd}
	cmd.Stdout, cmd.Stderr = n, n
	require.NoError(t, cmd.Start())
	n.exited = sync.OnceValue(cmd.Wait)
	t.Cleanup(func() {
		if n.kill(); t.Failed() {
			t.Log(n.log())
		}
	})
	n.site.find(n, `(say\W+(phase=)?completed)`)
	return n
}

// speakTo has Bo address a line to the example, and waits for the answer.
func speakTo(t *testing.T, g *gatewaytest.Gateway, example *node, target string) {
	line := gatewaytest.Submission(fmt.Sprintf(`{"verb":"talk","args":{"target":%q,"text":"Are you there?"}}`, target))
	line.AcrossWorlds = true
	_, err := g.Client.Submit(t.Context(), "Bo", line)
	require.NoError(t, err)
	example.site.find(example, `(talk\W+(phase=)?completed)`)
}

func completed(ledger sandbox.Ledger, verb string) (count int) {
	for _, command := range ledger.Commands {
		if command.Verb == verb && command.Phase == cradle.Completed {
			count++
		}
	}
	return count
}

func TestTheExamplesActAnswerAndPlayABotInAnotherWorld(t *testing.T) {
	t.Parallel()
	for name, example := range map[string]func(*testing.T, string, string) *exec.Cmd{"python": pythonExample, "go": goExample} {
		t.Run(name, func(t *testing.T) {
			g := startForExamples(t, sandbox.Nested)
			ari := g.AddWorld("Ari")[0]
			g.AddWorld("Bo")
			g.SetBrain(resource.BrainExternal, "Ari")
			g.SetBrain("bot-random", "Bo")
			running := runExample(t, example(t, g.URL, g.AgentToken("Ari")))
			require.Equal(t, 1, completed(g.Ledger(ari), cradle.VerbSay))
			speakTo(t, g, running, "Ari")

			match, err := g.Client.StartMatch(t.Context(), resource.NewMatch{Players: []string{"Bo", "Ari"}, Play: resource.Play{Game: "connect4"}}, "")
			require.NoError(t, err)
			match, err = g.Client.Match(t.Context(), match.PublicID, gatewaytest.Patience)
			require.NoError(t, err)
			require.Equal(t, resource.Finished, match.State, match.Detail)
			require.Equal(t, resource.VenueGateway, match.Venue)
			require.GreaterOrEqual(t, len(match.Moves), 7)
			require.NotContains(t, running.log(), cradle.CodeMoveRejected)

			// The line was in view throughout the game, so a second answer would have come by now.
			heard, err := g.Client.Speech(t.Context(), "Bo")
			require.NoError(t, err)
			require.Len(t, slices.DeleteFunc(heard.Speech, func(line resource.Speech) bool { return line.Text != exampleAnswer }), 1)

			// Only a release cancels what a paused agent holds.
			_, err = g.Client.Pause(t.Context(), "Ari")
			require.NoError(t, err)
			g.Submit("Ari", `{"id":"held","verb":"rest"}`)
			require.NoError(t, running.stop())
			require.Equal(t, resource.ReasonReleased, *g.Ended("Ari", "held").Reason)
		})
	}
}

func TestThePythonExampleNeedsNoGateway(t *testing.T) {
	t.Parallel()
	for _, dialect := range sandbox.Dialects {
		t.Run(dialect.String(), func(t *testing.T) {
			g := startForExamples(t, dialect) // the gateway drives only the neighbour
			accounts := g.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "Bo"})
			ari := accounts[0]
			g.Enrol(accounts[1:])
			g.Submit("Bo", `{"id":"come","verb":"move","args":{"scene":"hall"}}`)
			running := runExample(t, pythonExample(t, g.SandboxURL, ari.Key))
			g.Ended("Bo", "come")
			speakTo(t, g, running, ari.CharacterID)

			gatewaytest.Until(t, func() (bool, error) { return g.Sandbox.Invite(time.Now(), ari.ID, "connect4"), nil }, func(ok bool) bool { return ok })
			running.site.find(running, `(play\W+completed)`)
			require.NoError(t, running.stop())

			ledger := g.Ledger(ari)
			require.True(t, ledger.Tables[0].Finished)
			require.GreaterOrEqual(t, completed(ledger, cradle.VerbGameMove), 3)
			require.Equal(t, 1, completed(ledger, cradle.VerbTalk))
			require.NotContains(t, running.log(), cradle.CodeMoveRejected)
			require.Equal(t, cradle.OpRelease, ledger.Calls[len(ledger.Calls)-1].Op)
		})
	}
}
