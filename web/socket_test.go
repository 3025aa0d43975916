package web_test

import (
	"net/http"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
	"cradle-gateway/web/live"
)

func TestAnUpdateCarriesOnlyWhatChanged(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	mira := s.AddWorld("mira", "bystander")[0]
	fleet, agent := s.watch("/live/", s.bearer()), s.watch("/live/agents/mira", s.bearer())
	for path, conn := range map[string]*websocket.Conn{"/": fleet, "/agents/mira": agent} {
		first := s.patchWith(conn, "not the real Cradle")
		require.Equal(t, live.RootID, first.ID)
		require.Contains(t, s.page(path), first.HTML, "the page and its updates are drawn alike")
	}

	s.sendForm("/agents/mira/profile", "name=mira&brain=external")
	row := s.patchWith(fleet, "mira external")
	require.Equal(t, "agent-"+mira.ID, row.ID)
	s.Submit("mira", `{"verb":"say","args":{"text":"good morning"}}`)
	history := s.patchWith(agent, "Completed say “good morning”")
	require.Equal(t, "history", history.ID)
	require.NotContains(t, row.HTML+history.HTML+s.page("/")+s.page("/agents/mira"), mira.Key)
}

func TestWatchingNeverCallsCradle(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	mira := s.AddWorld("mira")[0]
	calls := s.Ledger(mira).Calls
	var viewers []*websocket.Conn
	for range 4 {
		for page, socket := range map[string]string{"/": "/live/", "/agents/mira": "/live/agents/mira"} {
			s.page(page)
			viewers = append(viewers, s.watch(socket, s.bearer()))
		}
	}
	for _, viewer := range viewers {
		s.patchWith(viewer, "Parked")
	}
	// Another agent's work marks the passing of many ticks and drawings.
	s.AddWorld("busy")
	for range 3 {
		s.Ended("busy", s.Submit("busy", `{"verb":"say","args":{"text":"tick"}}`)[0].ID)
	}
	s.patchWith(s.watch("/live/", s.bearer()), "mira bot Parked")
	require.Equal(t, calls, s.Ledger(mira).Calls)
}

func TestSigningOutEndsItsSocketAlone(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	leaving, staying := s.signIn(), s.signIn()
	ended, kept := s.watch("/live/", leaving), s.watch("/live/", staying)
	require.Equal(t, http.StatusForbidden, s.send(post, "/signout", with(leaving, "Origin", elsewhere), nil).status)
	require.Equal(t, http.StatusOK, s.send(get, "/", leaving, nil).status)

	require.Negative(t, s.send(post, "/signout", leaving, nil).cookies[0].MaxAge)
	require.Equal(t, "/signin?next=%2Fagents%2Fmira", s.send(get, "/agents/mira", leaving, nil).header.Get("Location"))
	var err error
	for err == nil {
		_, _, err = ended.ReadMessage()
	}
	require.True(t, websocket.IsCloseError(err, live.CloseSignedOut), "%v", err)
	s.AddWorld("mira")
	s.patchWith(kept, "mira")
}

func TestRedisBeingDownShowsAndHeals(t *testing.T) {
	redis := redistest.StartTCP(t)
	s := start(t, gatewaytest.Options{RedisURL: redis.URL()})
	s.AddWorld("mira")
	cookie := s.signIn()
	conn := s.watch("/live/", cookie)
	s.patchWith(conn, "mira")

	redis.Kill()
	var frame live.Frame
	for frame.Problem == "" {
		frame = s.frame(conn)
	}
	require.Contains(t, frame.Problem, "Redis is unavailable")
	for _, header := range []http.Header{cookie, s.bearer()} {
		got := s.send(get, "/", header, nil)
		require.Equal(t, http.StatusServiceUnavailable, got.status)
		require.Contains(t, got.body, "Redis is unavailable")
		require.NotEmpty(t, got.header.Get("Refresh"))
	}

	redis.Restart()
	for frame.Problem != "" {
		frame = s.frame(conn)
	}
}
