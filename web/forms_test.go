package web_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"cradle-gateway/api"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
	"cradle-gateway/web"
)

// formAnswer is what a form's script is told.
type formAnswer struct{ Location, Notice, Secret, Problem, Field string }

// sendForm posts a form, written as a query, in the way of an operator's page.
func (s site) sendForm(path, fields string) (told formAnswer) {
	form, err := url.ParseQuery(fields)
	require.NoError(s.t, err)
	got := s.send(post, path, with(s.bearer(), "Accept", "application/json"), form)
	require.NoError(s.t, json.Unmarshal([]byte(got.body), &told), got.body)
	require.Equal(s.t, told.Problem == "", got.status == 200, got.body)
	return told
}

func (s site) agent(name string) resource.Agent {
	agent, err := s.Client.Agent(s.t.Context(), name)
	require.NoError(s.t, err)
	return agent
}

func TestEveryRouteIsGuarded(t *testing.T) {
	closed := start(t, gatewaytest.Options{})
	demo := site{gatewaytest.Start(t, gatewaytest.Options{DemoCode: demoCode}), t}
	cookie, router := closed.signIn(), gin.New()
	web.Mount(router, api.Services{}, web.Options{}).Close()
	require.Greater(t, len(router.Routes()), 20)
	for _, route := range router.Routes() {
		switch path := strings.ReplaceAll(route.Path, ":", ""); {
		case strings.HasPrefix(path, "/sign"), strings.HasPrefix(path, "/static/"):
		case route.Method == post:
			require.Equal(t, 401, demo.send(post, path, nobody, nil).status, path)
			require.Equal(t, 403, closed.send(post, path, with(cookie, "Origin", elsewhere), nil).status, path)
		default:
			require.Contains(t, []int{303, 401}, closed.send(get, path, nobody, nil).status, path)
		}
	}
}

func TestARefusalNamesItsField(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	mira, other := s.AddWorld("mira")[0], s.AddWorld("bo")[0]
	revoked := s.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: "gone"})[0]
	s.Sandbox.RevokeKey(revoked.ID)
	for _, c := range []struct{ path, form, field, problem string }{
		{"/agents", "name=&key=" + revoked.Key, "name", "name must not be blank."},
		{"/agents", "name=MIRA&key=" + revoked.Key, "name", "already named"},
		{"/agents", "name=new&key=" + revoked.Key, "key", "Cradle does not accept this key"},
		{"/agents", "name=new&key=" + mira.Key, "key", "already in the fleet"},
		{"/agents/mira/commands", "verb=say&args.text=" + strings.Repeat("가", 81), "args.text", "args.text has 81 characters; Cradle takes 80."},
		{"/agents/mira/commands", "verb=wait&args.minutes=soon", "args.minutes", "must be a number from 1 to 60"},
		{"/agents/mira/commands", "verb=goto", "args", "either uid or thing"},
		{"/agents/mira/commands", "verb=rest&args=null", "args", "must be a JSON object"},
		{"/agents/mira/commands", "verb=dance", "verb", "is unknown"},
		{"/agents/mira/commands", "verb=say&args.text=" + mira.Key, "", "key"},
		{"/agents/mira/profile", "name=bo&brain=bot", "name", "already named"},
		{"/agents/mira/profile", "name=mira&brain=oracle", "brain", "must be one of"},
		{"/agents/mira/policy", "policy.games=darts", "policy.games[0]", "must be one of"},
		{"/agents/mira/key", "key=" + other.Key, "key", "already in the fleet"},
		{"/agents/mira/tokens", "expires_in=-1", "expires_in", "must be a whole number"},
		{"/agents/mira/cancel", "command=none", "", "no such command"},
		{"/selection/pause", "", "", "No agent is selected."},
		{"/selection/pause", "matching=state%3Dasleep", "state", "must be one of"},
		{"/selection/commands", "agents=mira&verb=say", "args.text", "is required"},
	} {
		told := s.sendForm(c.path, c.form)
		require.Equal(t, c.field, told.Field, "%+v: %+v", c, told)
		require.Contains(t, told.Problem, c.problem)
		require.NotContains(t, told.Problem, mira.Key)
	}
	require.Equal(t, resource.Parked, s.agent("mira").State)
}

func TestSettingsAreSavedAsTheyAreShown(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira")
	const tags = `"a, b", "say ""hi""", 하늘`
	unscripted := s.send(post, "/agents/mira/profile", s.bearer(), url.Values{"name": {"Mira II"}, "brain": {"external"}, "tags": {tags}})
	require.Equal(t, "/agents/Mira%20II", unscripted.header.Get("Location"))
	require.Equal(t, []string{"a, b", `say "hi"`, "하늘"}, s.agent("Mira II").Tags)
	require.Contains(t, s.page("/agents/Mira%20II"), `value="`+strings.ReplaceAll(tags, `"`, "&#34;")+`"`)

	s.sendForm("/agents/Mira%20II/policy", "policy.games=go&policy.from=fleet,tag:x&policy.accept=auto&policy.talks=never")
	s.await("/agents/Mira%20II", "Brain external", "Go, from fleet, tag:x. It accepts at once. It declines talks.")
	s.sendForm("/agents/Mira%20II/policy", "policy.accept=ask&policy.talks=ask")
	require.Equal(t, resource.Policy{Games: []string{}, From: []string{}, Accept: "ask", Talks: "ask"}, s.agent("Mira II").Policy)
}

func TestACommandSentTwiceRunsOnce(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira")
	s.sendForm("/agents/mira/pause", "")
	for range 2 {
		require.Empty(t, s.sendForm("/agents/mira/commands", "id=once&verb=wait&args.minutes=5&args.text=stray").Problem)
	}
	s.await("/agents/mira?command=once", "1 waiting", `{"minutes":5}`, "Received and stored", "Cancel command")
	s.sendForm("/agents/mira/cancel", "command=once")
	require.NotContains(t, s.await("/agents/mira?command=once", "0 waiting", "CANCELLED"), "Cancel command")
	s.await("/agents/mira?command=never", "No such command")
}

func TestASelectionIsTheTickedOrAllThatMatch(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "anton", "bo")
	paused := func() (names []string) {
		for _, name := range []string{"ana", "anton", "bo"} {
			if s.agent(name).Paused {
				names = append(names, name)
			}
		}
		return names
	}
	require.Equal(t, "Paused 2 agents.", s.sendForm("/selection/pause", "matching=q%3Dan").Notice)
	require.Equal(t, []string{"ana", "anton"}, paused())
	require.Equal(t, "Resumed 1 agent.", s.sendForm("/selection/resume", "agents=ana").Notice)
	require.NotEmpty(t, s.sendForm("/selection/pause", "matching=q%3Dnobody").Problem)
	require.Equal(t, []string{"anton"}, paused())
	require.Equal(t, "Paused 3 agents.", s.sendForm("/selection/pause", "matching=").Notice)
	require.Equal(t, "Queued for 2 agents.", s.sendForm("/selection/commands", "agents=ana&agents=bo&verb=rest").Notice)
	require.Equal(t, "Released 1 agent.", s.sendForm("/selection/release", "agents=bo").Notice)
	s.await("/", "Waiting 1")
	require.Equal(t, 1, s.agent("ana").Pending)
}

func TestAnOversizeFormIsTooLarge(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	for _, path := range []string{"/agents", "/signin", "/tournaments/forecast"} {
		got := s.send(post, path, s.bearer(), url.Values{"name": {strings.Repeat("x", 256<<10)}})
		require.Equal(t, 413, got.status, path)
		require.Contains(t, got.body, "256 KiB at most", path)
	}
}

func TestATalkToADistantMateIsRelayed(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira")
	s.AddWorld("far")
	require.Equal(t, "Queued talk.", s.sendForm("/agents/mira/commands", "verb=talk&args.target=far&args.text=hello+there").Notice)
	s.await("/agents/far", "mira relayed by the gateway", "hello there")
}
