package reference_test

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/require"
)

func captured(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestThePageStandsAloneAndEveryLinkLeadsSomewhere(t *testing.T) {
	r := read(t)
	reply := fetch("/docs")
	page := reply.Body.String()
	for _, outside := range []string{"://", `"//`, "<script", " src=", " style=", "url(", "@import"} {
		require.False(t, strings.Contains(page, outside), outside)
	}
	hash := sha256.Sum256([]byte(captured(`(?s)<style>(.*)</style>`, page)[0]))
	require.Contains(t, reply.Header().Get("Content-Security-Policy"), "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"';")

	targets := map[string]bool{"top": true}
	for _, id := range captured(` id="([^"]+)"`, page) {
		require.False(t, targets[id], "two elements are %s", id)
		targets[id] = true
	}
	for _, link := range captured(`href="#([^"]*)"`, page) {
		require.True(t, targets[link], link)
	}
	r.eachOperation(func(_, _ string, op *openapi3.Operation) { require.True(t, targets[op.OperationID], op.OperationID) })
}

func TestTheExamplesRunAsTheyStand(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	r := start(t)
	r.call(200, "PATCH agents/Ari", `{"tags":["red"]}`)
	r.SetBrain("external", "Ari", "Bo") // so that no bot spends time on the games that this starts
	page := string(r.send("", "GET /docs", "").body)
	env := append(os.Environ(), "GATEWAY_URL="+r.URL, "GATEWAY_TOKEN="+r.Token, "AGENT_TOKEN="+r.AgentToken("Bo"))
	for _, id := range []string{"getAgent", "createAgentToken", "submitCommands", "broadcastCommands", "createTalk", "createMatch", "createTournament", "callCradle", "callMCP"} {
		example := html.UnescapeString(captured(`(?s) id="`+id+`".*?<pre[^>]*>(.*?)</pre>`, page)[0])
		command := exec.CommandContext(t.Context(), "sh", "-c", example+" --silent --fail-with-body --noproxy '*'")
		command.Env = env
		said, err := command.CombinedOutput()
		require.NoError(t, err, "%s\n%s", example, said)
	}
}
