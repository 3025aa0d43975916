package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func (s site) addMany(n int) (accounts []sandbox.Account) {
	for i := range n {
		accounts = append(accounts, s.AddWorld(fmt.Sprintf("agent%05d", i))...)
	}
	return accounts
}

func TestEveryPageSaysThatItIsASandbox(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.await("/", "No agents yet", "gateway agents add NAME", "not the real Cradle")
	const name = "하늘 a/b+c?%"
	account := s.AddWorld(name)[0]
	for path, status := range map[string]int{
		"/": 200, "/signin": 200, "/agents/" + url.PathEscape(name): 200, "/agents/" + account.ID: 200, "/agents/nobody": 404, "/?cursor=!": 400,
	} {
		got := s.send(get, path, s.bearer(), nil)
		require.Equal(t, status, got.status, path)
		require.Contains(t, got.body, "not the real Cradle", path)
	}
	link := regexp.MustCompile(`href="(/agents/[^"]*)"`).FindStringSubmatch(s.page("/"))[1]
	s.await(link, name, account.ID)
}

func TestTroubleComesWithItsRemedy(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	asleep, locked := s.AddWorld("asleep")[0], s.AddWorld("locked out")[0]
	s.await("/", "No agent needs help")
	s.Sandbox.SetOnline(time.Now().Add(-time.Hour), asleep.ID, false)
	s.Sandbox.RevokeKey(locked.ID)
	s.Submit("asleep", `{"verb":"rest"}`)
	s.Submit("locked out", `{"verb":"rest"}`)

	const open, replace = "Open the game in a browser under its ID", "gateway agents replace-key 'locked out'"
	s.await("/", "Offline 1", "Key rejected 1", open, replace, "for a key that Cradle accepts")
	s.await("/agents/asleep", open)
	s.await("/agents/locked%20out", replace)
}

func TestABacklogSaysWhatItWaitsFor(t *testing.T) {
	s := start(t, gatewaytest.Options{LimitsFor: func(string, string) resource.Limits { return resource.Limits{CommandsPerDay: 2} }})
	s.AddWorld("mira")
	s.Submit("mira", slices.Repeat([]string{`{"verb":"say","args":{"text":"hello"}}`}, 15)...)
	s.await("/", "2 /2", "13 waiting", "for the day's budget")
	page := s.await("/agents/mira", "0 in flight · 13 waiting", "And 3 more", "Completed say “hello”", "mira said")
	require.Equal(t, 10, strings.Count(words(page), "waiting for the day's budget"))
}

func TestALargeFleetIsPagedAndCountedWhole(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.addMany(103)
	_, err := s.Client.Pause(t.Context(), "agent00102")
	require.NoError(t, err)

	first := s.await("/", "103 agents", "Parked 102", "Paused 1")
	require.Equal(t, 100, strings.Count(first, `<tr id="agent-`))
	next := regexp.MustCompile(`rel="next" href="([^"]*)"`).FindStringSubmatch(first)[1]
	second := s.await(next, "3 of 103 agents", "agent00102 Paused", "First page")
	require.NotContains(t, second, "agent00099")
	require.NotContains(t, second, "Next page")
	socket := regexp.MustCompile(`data-socket="([^"]*)"`).FindStringSubmatch(second)[1]
	require.NotContains(t, s.patchWith(s.watch(socket, s.bearer()), "agent00102").HTML, "agent00099")
}

func TestAnAssetIsFetchedOnlyWhenItHasChanged(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	first := s.send(get, "/static/js/live.js", nobody, nil)
	require.Contains(t, first.header.Get("Content-Type"), "javascript")
	known := with(nobody, "If-None-Match", first.header.Get("ETag"))
	for path, status := range map[string]int{"/static/js/live.js": 304, "/static/js/time.js": 200, "/static/js": 404, "/static/static.go": 404} {
		require.Equal(t, status, s.send(get, path, known, nil).status, path)
	}
}

func BenchmarkFleetPage(b *testing.B) {
	for _, agents := range []int{12, 10_000} {
		b.Run(fmt.Sprint(agents, " agents"), func(b *testing.B) {
			s := site{gatewaytest.Start(b, gatewaytest.Options{}), b}
			s.addMany(agents)
			s.await("/", "No agent needs help")
			for b.Loop() {
				require.Equal(b, http.StatusOK, s.send(get, "/", s.bearer(), nil).status)
			}
		})
	}
}
