package client_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/client"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

const revoked = "event: error\ndata: {\"code\":\"UNAUTHENTICATED\",\"message\":\"revoked\"}\n\n"

func quiet(id string) string { return ": quiet\nid: " + id + "\n\n" }

func eventFrame(id string) string {
	return fmt.Sprintf("id: %s\nevent: speech\ndata: {\"id\":%[1]q,\"type\":\"speech\"}\n\n", id)
}

func drain(stream *client.Stream) (ids []string, end error) {
	defer stream.Close()
	for event, err := range stream.Events() {
		if end = err; err == nil {
			ids = append(ids, event.ID)
		}
	}
	return ids, end
}

func TestAStreamCutAtAnyByteGivesEachEventOnce(t *testing.T) {
	t.Parallel()
	var cut atomic.Int64
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		after, _ := strconv.Atoi(r.Header.Get("Last-Event-ID"))
		_, _ = io.WriteString(w, quiet(strconv.Itoa(after)))
		rest := ""
		for id := after + 1; id <= 12; id++ {
			rest += eventFrame(strconv.Itoa(id))
		}
		rest += revoked
		_, _ = io.WriteString(w, rest[:min(int64(len(rest)), cut.Swap(1<<20))])
	})
	for seed := range 12 {
		cut.Store(rapid.Int64Range(0, 200).Example(seed))
		stream, err := c.Listen(t.Context(), resource.EventFilter{}, "9")
		require.NoError(t, err)
		ids, err := drain(stream)
		require.Equal(t, []string{"10", "11", "12"}, ids)
		require.Equal(t, resource.Unauthenticated, client.CodeOf(err))
	}
}

func TestAStreamResumesFromTheLastIDThroughSilenceAndOutages(t *testing.T) {
	t.Parallel()
	var resumed atomic.Int32
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch after := r.Header.Get("Last-Event-ID"); {
		case after == "":
			_, _ = io.WriteString(w, quiet("1")+eventFrame("2")+quiet("7"))
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case after == "7" && resumed.Add(1) == 1:
			w.WriteHeader(http.StatusBadGateway)
		case after == "7":
			_, _ = io.WriteString(w, quiet("7")+eventFrame("8")+"event: error\ndata: {\"code\":\"STORE_UNAVAILABLE\",\"message\":\"away\"}\n\n")
		default:
			_, _ = io.WriteString(w, quiet(after)+revoked)
		}
	})
	c.SetSilence(2 * time.Second)
	stream, err := c.Listen(t.Context(), resource.EventFilter{}, "")
	require.NoError(t, err)
	require.Equal(t, "1", stream.Position())
	var news []string
	stream.OnLost = func(err error) { news = append(news, err.Error()) }
	stream.OnResumed = func() { news = append(news, "back") }
	ids, err := drain(stream)
	require.EqualError(t, err, "revoked")
	require.Equal(t, []string{"2", "8"}, ids)
	require.Equal(t, []string{"the gateway's heartbeat stopped", "back", "away", "back"}, news)
	require.Equal(t, "8", stream.Position())
}

func TestWhatIsNoStreamIsAnError(t *testing.T) {
	_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>\n\n") }).Listen(t.Context(), resource.EventFilter{}, "")
	require.ErrorContains(t, err, "did not begin an event stream")
	for _, data := range []string{"{", strings.Repeat("1", 2<<20)} {
		c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, quiet("1")+"data: "+data+"\n\n")
		})
		stream, err := c.Listen(t.Context(), resource.EventFilter{}, "")
		require.NoError(t, err)
		_, err = drain(stream)
		require.ErrorContains(t, err, "cannot be read")
	}
}

func TestAStreamOutlastsARestartAndARenameButNotItsToken(t *testing.T) {
	t.Parallel()
	g := gatewaytest.Start(t, gatewaytest.Options{})
	account := g.AddWorld("Ari", "Bo")[0]
	ctx, cancel := context.WithTimeout(t.Context(), gatewaytest.Patience)
	defer cancel()
	token, err := g.Client.IssueToken(ctx, "Ari", resource.NewToken{})
	require.NoError(t, err)
	own, err := client.New(g.URL, token.Secret)
	require.NoError(t, err)
	me, err := own.Me(ctx)
	require.NoError(t, err)
	require.Equal(t, account.ID, me.ID)

	stream, err := own.Listen(ctx, resource.EventFilter{Agents: []string{"Ari"}, Types: []resource.EventType{resource.EventCommand}}, "")
	require.NoError(t, err)
	defer stream.Close()
	_, err = g.Client.RenameAgent(ctx, "Ari", "Aria")
	require.NoError(t, err)
	g.Restart()
	g.Submit("Bo", `{"id":"other","verb":"rest"}`)
	g.Submit("Aria", `{"id":"missed","verb":"say","args":{"text":"hi"}}`)
	for event, err := range stream.Events() {
		require.NoError(t, err)
		require.Equal(t, "missed", event.Command.ID)
		if event.Command.Phase.Ended() {
			break
		}
	}
	_, err = g.Client.RevokeToken(ctx, "Aria", token.PublicID)
	require.NoError(t, err)
	ids, err := drain(stream)
	require.Empty(t, ids)
	require.Equal(t, resource.Unauthenticated, client.CodeOf(err))

	_, err = drain(stream)
	require.ErrorIs(t, err, context.Canceled)
}
