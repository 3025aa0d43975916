package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/web"
)

const (
	get, post = http.MethodGet, http.MethodPost
	demoCode  = "the-demo-code"
	elsewhere = "http://elsewhere.invalid"
)

var nobody = http.Header{}

func TestWhoMayDoWhat(t *testing.T) {
	closed := start(t, gatewaytest.Options{})
	demo := site{gatewaytest.Start(t, gatewaytest.Options{DemoCode: demoCode}), t}
	closed.AddWorld("mira")
	demo.AddWorld("mira")
	cookie, byLink := closed.signIn(), demo.send(get, web.SignInPath(demoCode), nobody, nil).asCookie()
	name, _, _ := strings.Cut(cookie.Get("Cookie"), "=")

	for _, c := range []struct {
		who                 string
		site                site
		header              http.Header
		page, socket, order int
	}{
		{"signed out", closed, nobody, 303, 401, 401},
		{"signed in", closed, cookie, 200, 101, 303},
		{"bearer", closed, closed.bearer(), 200, 101, 303},
		{"wrong bearer", closed, demo.bearer(), 303, 401, 401},
		{"made-up cookie", closed, with(nobody, "Cookie", name+"=guess"), 303, 401, 401},
		{"the token as a cookie", closed, with(nobody, "Cookie", name+"="+closed.Token), 303, 401, 401},
		{"another gateway's cookie", closed, byLink, 303, 401, 401},
		{"own origin", closed, with(cookie, "Origin", closed.URL), 200, 101, 303},
		{"another origin", closed, with(cookie, "Origin", elsewhere), 200, 403, 403},
		{"another port", closed, with(with(cookie, "Origin", demo.URL), "Sec-Fetch-Site", "same-site"), 200, 403, 403},
		{"demo visitor", demo, nobody, 200, 101, 401},
		{"demo visitor from another origin", demo, with(nobody, "Origin", elsewhere), 200, 403, 403},
		{"demo link", demo, byLink, 200, 101, 303},
	} {
		t.Run(c.who, func(t *testing.T) {
			s := site{c.site.Gateway, t}
			for page, socket := range map[string]string{"/": "/live/", "/agents/mira": "/live/agents/mira"} {
				got := s.send(get, page, c.header, nil)
				require.Equal(t, c.page, got.status)
				require.Equal(t, c.page == 200, strings.Contains(words(got.body), "Parked"))
				require.Contains(t, got.header.Get("Content-Security-Policy"), "default-src 'none'")
				require.NotContains(t, got.header.Get("Content-Security-Policy"), "unsafe")
				_, status := s.dial(socket, c.header)
				require.Equal(t, c.socket, status)
			}

			require.Equal(t, c.order, s.send(post, "/agents/mira/pause", c.header, nil).status)
			agent, err := s.Client.Agent(t.Context(), "mira")
			require.NoError(t, err)
			require.Equal(t, c.order == 303, agent.State == resource.Paused)
			require.Equal(t, c.order, s.send(post, "/agents/mira/release", c.header, nil).status)
			require.Equal(t, c.order, s.send(post, "/agents/mira/resume", c.header, nil).status)
		})
	}

	require.NotContains(t, demo.send(get, "/agents/mira", nobody, nil).body, "Release")
	require.Contains(t, demo.send(get, "/agents/mira", byLink, nil).body, "Release")
	require.Contains(t, demo.patchWith(demo.watch("/live/agents/mira", byLink), "mira").HTML, "Release")
	require.NotContains(t, demo.patchWith(demo.watch("/live/agents/mira", nobody), "mira").HTML, "Release")
	require.Equal(t, 303, closed.send(get, "/agents/nobody", nobody, nil).status, "a stranger cannot learn which names exist")
	require.NotContains(t, byLink.Get("Cookie"), name+"=", "two gateways on one host keep their cookies apart")
	require.Equal(t, 401, demo.send(get, web.SignInPath("stale"), nobody, nil).status)
}

func TestOnlyTheFormSignsIn(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	right := url.Values{"token": {s.Token}}
	for _, c := range []struct {
		method, path string
		header       http.Header
		form         url.Values
		status       int
	}{
		{post, "/signin", nobody, url.Values{"token": {"not-the-token"}}, 401},
		{post, "/signin", nobody, nil, 401},
		{post, "/signin?token=" + s.Token, nobody, nil, 401},
		{get, "/signin?token=" + s.Token, nobody, nil, 200},
		{get, web.SignInPath(s.Token), nobody, nil, 200},
		{get, web.SignInPath(""), nobody, nil, 200},
		{post, "/signin", with(nobody, "Sec-Fetch-Site", "cross-site"), right, 403},
		{post, "/signin", nobody, url.Values{"token": {strings.Repeat("x", 300<<10)}}, 413},
	} {
		got := s.send(c.method, c.path, c.header, c.form)
		require.Equal(t, c.status, got.status, "%s %s", c.method, c.path)
		require.Empty(t, got.cookies)
		require.NotContains(t, got.body, s.Token)
		require.NotContains(t, got.body, "not-the-token")
	}

	cookie := s.send(post, "/signin", nobody, right).cookies[0]
	require.True(t, cookie.HttpOnly)
	require.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	require.False(t, cookie.Secure)
	require.True(t, s.send(post, "/signin", with(nobody, "X-Forwarded-Proto", "https"), right).cookies[0].Secure)
}

func TestSignInLeadsOnlyWithinTheSite(t *testing.T) {
	s := start(t, gatewaytest.Options{DemoCode: demoCode})
	for next, location := range map[string]string{
		"/agents/%ED%95%98%EB%8A%98": "/agents/%ED%95%98%EB%8A%98", "/?cursor=YQ": "/?cursor=YQ", "": "/", "agents": "/",
		elsewhere: "/", "//elsewhere.invalid": "/", `/\elsewhere.invalid`: "/", "/\t/elsewhere.invalid": "/", "javascript:x": "/",
		`/a/../\elsewhere.invalid`: "/", "/#/../\t/elsewhere.invalid": "/", "/.//elsewhere.invalid": "/elsewhere.invalid",
	} {
		require.Equal(t, location, s.send(post, "/signin", nobody, url.Values{"token": {s.Token}, "next": {next}}).header.Get("Location"), next)
		require.Equal(t, location, s.send(get, web.SignInPath(demoCode)+"&next="+url.QueryEscape(next), nobody, nil).header.Get("Location"), next)
	}
}

func TestAnotherHostGetsNeitherTheDemoNorASignIn(t *testing.T) {
	s := start(t, gatewaytest.Options{DemoCode: demoCode})
	cookie, port := s.signIn(), s.URL[strings.LastIndex(s.URL, ":"):]
	for host, status := range map[string]int{"localhost": 101, "elsewhere.invalid": 401} {
		for _, header := range []http.Header{nobody, cookie} {
			_, got := s.dial("/live/", with(with(header, "Host", host+port), "Origin", "http://"+host+port))
			require.Equal(t, status, got, host)
		}
	}
}
