package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/resource"
)

func TestChangingOnePartOfAPolicyKeepsTheRestAndPinsNoDefault(t *testing.T) {
	const (
		usual  = `{"brain":"external","policy":{"games":["chess","connect4","go","gomoku","poker","reversi"],"from":["anyone"],"accept":"ask"}}`
		chosen = `{"brain":"bot","policy":{"games":["go"],"from":[],"accept":"ask"}}`
	)
	for _, tc := range []struct{ agent, flags, want string }{
		{usual, "--from fleet,tag:a", `{"games":null,"from":["fleet","tag:a"],"accept":"","talks":""}`},
		{usual, "--games= --accept ask", `{"games":[],"from":["anyone"],"accept":"ask","talks":""}`},
		{chosen, "--games all", `{"games":null,"from":[],"accept":"ask","talks":""}`},
		{chosen, "--accept default", `{"games":["go"],"from":[],"accept":"","talks":""}`},
	} {
		gateway := scriptGateway(t, tc.agent, tc.agent)
		_, err := runClientLine(t, "agents set mira "+tc.flags)
		require.NoError(t, err)
		requests, _ := gateway.asked()
		require.Equal(t, []string{"GET /agents/mira", `PATCH /agents/mira {"policy":` + tc.want + "}"}, requests)
	}
}

func TestAMoveIsSentInCradlesTerms(t *testing.T) {
	for move, args := range map[string]string{
		"from=a8 to=h1":            `{"from":0,"match":"12","to":63}`,
		"from=e7 to=4 promotion=q": `{"from":12,"match":"12","promotion":"q","to":4}`,
		"pass=true":                `{"match":"12","pass":true}`,
		"discard=[]":               `{"discard":[],"match":"12"}`,
	} {
		gateway := scriptGateway(t, "{}", `{"commands":[{"id":"c1","phase":"completed"}]}`)
		_, err := runClientLine(t, "matches move 12 mira --id c1 "+move)
		require.NoError(t, err)
		requests, _ := gateway.asked()
		require.Equal(t, `POST /agents/mira/commands {"commands":[{"id":"c1","verb":"gameMove","args":`+args+"}]}", requests[1])
	}
}

func TestTablesWaitsPastGamesThatHadAlreadyEnded(t *testing.T) {
	const old = `{"tables":[{"id":"old","over":true},`
	gateway := scriptGateway(t, old+`{"id":"m"}]}`, old+`{"id":"m"}]}`, old+`{"id":"m","over":true,"reason":"mira won"}]}`)
	output, err := runClientLine(t, "tables mira --wait")
	require.NoError(t, err)
	require.Contains(t, output, "mira won")
	requests, _ := gateway.asked()
	require.Len(t, requests, 3)
}

func TestFollowingOutlastsOnlyFailuresThatMayPass(t *testing.T) {
	const running = `{"public_id":"p1","state":"running"}`
	scriptGateway(t, running, `{"error":{"code":"STORE_UNAVAILABLE"}}`, "<html>", `{"public_id":"p1","state":"cancelled"}`)
	_, err := runClientLine(t, "tournaments show p1 --wait")
	require.EqualError(t, err, "tournament p1 ended as cancelled")

	scriptGateway(t, running, `{"error":{"code":"NOT_FOUND","message":"gone"}}`)
	_, err = runClientLine(t, "tournaments show p1 --wait")
	require.ErrorContains(t, err, "stopped waiting for tournament p1")
}

func TestTimeLeftGoesByTheGamesSeenToEndAndNotByAPause(t *testing.T) {
	var e estimate
	start := time.Now()
	for _, step := range []struct {
		second, ended int
		stalled       bool
		left          float64
	}{{0, 2, false, 0}, {5, 2, false, 0}, {10, 4, false, 30}, {14, 4, false, 26}, {15, 4, true, 0}, {900, 4, false, 0}, {903, 5, false, 15}, {999, 5, false, 0}} {
		left := e.update(start.Add(time.Duration(step.second)*time.Second), resource.Progress{Ended: step.ended, Total: 10}, step.stalled)
		require.Equal(t, step.left, left.Seconds(), "at second %d", step.second)
	}
}

func TestACutDownloadLeavesTheFileAsItWas(t *testing.T) {
	gateway, dir := scriptGateway(t, "whole"), t.TempDir()
	path := filepath.Join(dir, "table.CSV")
	_, err := runClientLine(t, "tournaments record p1 -o "+path)
	require.NoError(t, err)
	requests, _ := gateway.asked()
	require.Equal(t, []string{"GET /tournaments/p1/record?format=csv"}, requests)

	cutting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "half")
	}))
	defer cutting.Close()
	for name, fault := range map[string]string{"table.CSV": "unexpected EOF", "new.csv": "unexpected EOF", "no/new.csv": "no such file"} {
		_, err = runClientLine(t, "tournaments record p1 --url "+cutting.URL+" -o "+filepath.Join(dir, name))
		require.ErrorContains(t, err, fault)
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "whole", string(content))
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 1)
}
