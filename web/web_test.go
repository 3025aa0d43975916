package web_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/sandbox"
	"cradle-gateway/web/live"
)

// site is a gateway as a browser or a script meets it.
type site struct {
	*gatewaytest.Gateway
	t testing.TB
}

func start(t *testing.T, options gatewaytest.Options) site {
	t.Parallel()
	return site{gatewaytest.Start(t, options), t}
}

type reply struct {
	status  int
	header  http.Header
	cookies []*http.Cookie
	body    string
}

// words is what a person would read in some markup. A regular expression would take most of these tests' time under -race.
func words(markup string) string {
	var text strings.Builder
	for markup != "" {
		before, tag, _ := strings.Cut(markup, "<")
		text.WriteString(before + " ")
		_, markup, _ = strings.Cut(tag, ">")
	}
	return strings.Join(strings.Fields(html.UnescapeString(text.String())), " ")
}

// sparingly waits before each reading but the first. Drawing a page again and again would starve what is being waited for.
func sparingly[T any](read func() (T, error)) func() (T, error) {
	var pause time.Duration
	return func() (T, error) {
		time.Sleep(pause)
		pause = min(2*pause+20*time.Millisecond, 300*time.Millisecond)
		return read()
	}
}

func (s site) bearer() http.Header { return http.Header{"Authorization": {"Bearer " + s.Token}} }

func with(header http.Header, name, value string) http.Header {
	header = header.Clone()
	header.Set(name, value)
	return header
}

// send follows no redirect.
func (s site) send(method, path string, header http.Header, form url.Values) reply {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(form.Encode()))
	require.NoError(s.t, err)
	request.Header = with(header, "Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return reply{response.StatusCode, response.Header, response.Cookies(), string(body)}
}

func (s site) page(path string) string {
	got := s.send(http.MethodGet, path, s.bearer(), nil)
	require.Equal(s.t, http.StatusOK, got.status, got.body)
	return got.body
}

// await reads a page until it says all the phrases.
func (s site) await(path string, phrases ...string) (markup string) {
	s.t.Helper()
	gatewaytest.Until(s.t, sparingly(func() (string, error) { markup = s.page(path); return words(markup), nil }), func(text string) bool {
		for _, phrase := range phrases {
			if !strings.Contains(text, phrase) {
				return false
			}
		}
		return true
	})
	return markup
}

func (r reply) asCookie() http.Header {
	return http.Header{"Cookie": {r.cookies[0].Name + "=" + r.cookies[0].Value}}
}

func (s site) signIn() http.Header {
	got := s.send(http.MethodPost, "/signin", http.Header{}, url.Values{"token": {s.Token}})
	require.Equal(s.t, http.StatusSeeOther, got.status)
	return got.asCookie()
}

// dial returns no connection unless the status is 101.
func (s site) dial(path string, header http.Header) (*websocket.Conn, int) {
	conn, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.URL, "http")+path, header)
	require.NotNil(s.t, response, "%v", err)
	require.NoError(s.t, response.Body.Close())
	if conn != nil {
		require.NoError(s.t, conn.SetReadDeadline(time.Now().Add(gatewaytest.Patience)))
		s.t.Cleanup(func() { _ = conn.Close() })
	}
	return conn, response.StatusCode
}

func (s site) watch(path string, header http.Header) *websocket.Conn {
	conn, status := s.dial(path, header)
	require.Equal(s.t, http.StatusSwitchingProtocols, status)
	return conn
}

func (s site) frame(conn *websocket.Conn) (frame live.Frame) {
	require.NoError(s.t, conn.ReadJSON(&frame))
	return frame
}

// patchWith reads frames until one has a part that says the phrase.
func (s site) patchWith(conn *websocket.Conn, phrase string) live.Patch {
	for {
		for _, patch := range s.frame(conn).Parts {
			if strings.Contains(words(patch.HTML), phrase) {
				return patch
			}
		}
	}
}

func (s site) addMany(n int) (accounts []sandbox.Account) {
	for i := range n {
		accounts = append(accounts, s.AddWorld(fmt.Sprintf("agent%05d", i))...)
	}
	return accounts
}
