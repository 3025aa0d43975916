package cradle_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/keys"
)

const secret = "ck_7Hq/2mXw9Lp"

var key, _ = keys.ParseKey(secret)

func serve(t *testing.T, timeout time.Duration, handle http.HandlerFunc) *cradle.Client {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	client, err := cradle.NewClient(server.URL+"/", cradle.Options{Timeout: timeout})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func answering(t *testing.T, status int, body string) *cradle.Client {
	return serve(t, 0, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func release(ctx context.Context, client *cradle.Client) *cradle.Failure {
	return client.Call(ctx, key, cradle.Request{Op: cradle.OpRelease}).Failure
}

// NewClient calls nothing, so none of these hosts is ever reached.
func TestNewClientChecksTheURL(t *testing.T) {
	for url, want := range map[string]string{
		"https://cradle.example/base/": "https://cradle.example/base", "http://127.0.0.1:1": "http://127.0.0.1:1",
		"http://[::1]:1": "http://[::1]:1", "http://LocalHost:1": "http://localhost:1",
	} {
		client, err := cradle.NewClient(url, cradle.Options{})
		require.NoError(t, err, url)
		require.Equal(t, want, client.URL())
	}
	for url, want := range map[string]string{
		"http://cradle.example": "unencrypted", "HTTP://192.0.2.1": "unencrypted", "http://localhost.example": "unencrypted",
		"http://127.0.0.1.example": "unencrypted", "": "must look like", "cradle.example": "must look like",
		"ftp://cradle.example": "must look like", "https://:443": "must look like", "https://u:" + secret + "@cradle.example": "must look like",
		"https://u:p@cradle.example": "credentials", "https://cradle.example?key=" + secret: "a query", "https://cradle.example?": "a query",
		"https://cradle.example#top": "a fragment",
	} {
		_, err := cradle.NewClient(url, cradle.Options{})
		require.ErrorContains(t, err, want, url)
		require.NotContains(t, err.Error(), secret)
	}
	_, err := cradle.NewClient("http://cradle.example", cradle.Options{AllowHTTP: true})
	require.NoError(t, err)
}

func TestRequestsCarryTheStatedHeadersAndNoOthers(t *testing.T) {
	lines, headers := make(chan string, 1), make(chan http.Header, 1)
	client := serve(t, 0, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		lines <- r.Method + " " + r.RequestURI + " " + string(body)
		headers <- r.Header
		w.Header().Set("Set-Cookie", "session=1")
		fmt.Fprint(w, `{"authenticated":true,"id":"u-1","commands":[],"limits":{"max_batch":3}}`)
	})
	keyed := func(line string) {
		t.Helper()
		require.Equal(t, line, <-lines)
		header := <-headers
		header.Del("Content-Length")
		require.Equal(t, http.Header{
			"Authorization": {"Bearer " + secret}, "X-Cradle-Agent": {"api-v1"}, "Content-Type": {"application/json"},
			"User-Agent": {"cradle-gateway"}, "Accept-Encoding": {"gzip"},
		}, header)
	}

	identity, failure := client.Me(t.Context(), key)
	require.Nil(t, failure)
	require.Equal(t, "u-1", identity.ID)
	keyed(`POST /api/v1/me {}`)

	for body, request := range map[string]cradle.Request{
		`{"op":"observe"}`: {Op: cradle.OpObserve}, `{"op":"release"}`: {Op: cradle.OpRelease},
		`{"op":"results","ids":["a"]}`:                           {Op: cradle.OpResults, IDs: []string{"a"}},
		`{"op":"actions","commands":[{"id":"a","verb":"rest"}]}`: {Op: cradle.OpActions, Commands: []cradle.Command{{ID: "a", Verb: "rest"}}},
	} {
		require.Nil(t, client.Call(t.Context(), key, request).Failure)
		keyed("POST /api/guildtower/agent " + body)
	}

	capabilities, failure := client.Capabilities(t.Context())
	require.Nil(t, failure)
	require.Equal(t, 3, capabilities.Limits.Batch)
	require.Equal(t, "GET /api/guildtower/agent ", <-lines)
	require.Equal(t, []string{"Accept-Encoding", "User-Agent"}, slices.Sorted(maps.Keys(<-headers)))
}

func TestMeAndCapabilitiesFail(t *testing.T) {
	for body, kind := range map[string]cradle.FailureKind{
		`{"authenticated":false}`: cradle.BadKey, `{"id":"u-1"}`: cradle.Uncertain, `{"authenticated":true}`: cradle.Uncertain,
		`{"authenticated":true,"id":"a/../b"}`: cradle.Uncertain, `{"authenticated":true,"id":"` + secret + `"}`: cradle.Uncertain,
	} {
		_, failure := answering(t, 200, body).Me(t.Context(), key)
		require.NotNil(t, failure, body)
		require.Equal(t, kind, failure.Kind, body)
	}
	for status, body := range map[int]string{200: `<html>`, 404: `{}`, 503: `{}`} {
		_, failure := answering(t, status, body).Capabilities(t.Context())
		require.NotNil(t, failure, status)
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	for _, status := range []int{301, 302, 303, 307, 308} {
		var calls atomic.Int32
		client := serve(t, 0, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			http.Redirect(w, r, "/elsewhere", status)
		})
		require.Equal(t, cradle.Uncertain, release(t.Context(), client).Kind)
		require.EqualValues(t, 1, calls.Load(), status)
	}
}

func TestAReplysSizeIsBounded(t *testing.T) {
	full := "{}" + strings.Repeat(" ", 1<<20-2)
	require.Nil(t, release(t.Context(), answering(t, 200, full)))
	require.Equal(t, cradle.Uncertain, release(t.Context(), answering(t, 200, full+" ")).Kind)
	require.Equal(t, cradle.Throttled, release(t.Context(), answering(t, 429, full+" ")).Kind)

	compressed := serve(t, 0, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		defer packer.Close()
		fmt.Fprint(packer, full+" ")
	})
	require.Equal(t, cradle.Uncertain, release(t.Context(), compressed).Kind)
}

func TestAReplysTimeIsBounded(t *testing.T) {
	for name, begins := range map[string]bool{"no header": false, "no end to the body": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := serve(t, time.Second, func(w http.ResponseWriter, _ *http.Request) {
				if begins {
					fmt.Fprint(w, "{}")
					_ = http.NewResponseController(w).Flush()
				}
				<-t.Context().Done()
			})
			require.Equal(t, cradle.Uncertain, release(t.Context(), client).Kind)
		})
	}
}

func TestOnlyACallThatNeverConnectedIsUnsent(t *testing.T) {
	var calls atomic.Int32
	hangsUp := func(http.ResponseWriter, *http.Request) {
		calls.Add(1)
		panic(http.ErrAbortHandler)
	}
	client := serve(t, 0, hangsUp)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.Equal(t, cradle.Unsent, release(cancelled, client).Kind)

	untrusted := httptest.NewTLSServer(http.HandlerFunc(hangsUp))
	defer untrusted.Close()
	wary, err := cradle.NewClient(untrusted.URL, cradle.Options{})
	require.NoError(t, err)
	require.Equal(t, cradle.Unsent, release(t.Context(), wary).Kind)
	require.Zero(t, calls.Load())

	require.Equal(t, cradle.Uncertain, release(t.Context(), client).Kind)
	require.EqualValues(t, 1, calls.Load(), "the client never repeats a call by itself")
}

func TestAnEchoedKeyIsScrubbed(t *testing.T) {
	for _, echo := range []string{secret, strings.ReplaceAll(secret, "/", `\/`), `\u0063` + secret[1:]} {
		require.EqualError(t, release(t.Context(), answering(t, 400, `{"error":"bad key `+echo+`"}`)), "bad key [redacted]")

		body := `{"observation":{"recent":["` + echo + `"]},"commands":[{"id":"a","phase":"failed","reason":"` + echo + `"}]}`
		reply := answering(t, 200, body).Call(t.Context(), key, cradle.Request{Op: cradle.OpObserve})
		require.JSONEq(t, `{"recent":["[redacted]"]}`, string(reply.Observation.Raw))
		require.Equal(t, "[redacted]", reply.Results[0].Reason)
	}

	notHTTP := serve(t, 0, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, secret+"\r\n\r\n")
			conn.Close()
		}
	})
	failure := release(t.Context(), notHTTP)
	require.ErrorContains(t, failure, "[redacted]")
	require.NotContains(t, failure.Error(), secret)
}
