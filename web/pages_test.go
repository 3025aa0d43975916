package web_test

import (
	"fmt"
	"html"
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

const hello = `{"verb":"say","args":{"text":"hello"}}`

var rowName = regexp.MustCompile(`<th scope="row">.*?<bdi[^>]*>([^<]*)`)

// listed gives the names in the fleet page's table.
func listed(page string) (names []string) {
	for _, row := range rowName.FindAllStringSubmatch(page, -1) {
		names = append(names, row[1])
	}
	return names
}

// linkOf gives the address of the link with an id.
func linkOf(page, id string) string {
	address, _, _ := strings.Cut(regexp.MustCompile(`id="` + id + `"[^>]*href="([^"]*)"`).FindStringSubmatch(page)[1], "#")
	return html.UnescapeString(address)
}

func TestEveryPageSaysThatItIsASandbox(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.await("/", "Add your first agent", "gateway agents add NAME", "not the real Cradle")
	const name = "하늘 a/b+c?%"
	account := s.AddWorld(name)[0]
	for path, status := range map[string]int{
		"/": 200, "/signin": 200, "/agents/" + url.PathEscape(name): 200, "/agents/" + account.ID: 200, "/agents/nobody": 404,
		"/?page=0": 400, "/?page=999": 200, "/?sort=age": 400, "/?state=asleep": 400, "/?needs=tea": 400, "/?world=x": 200,
		"/?q=" + strings.Repeat("x", 65): 400, "/agents/" + account.ID + "?history=!": 400,
	} {
		got := s.send(get, path, s.bearer(), nil)
		require.Equal(t, status, got.status, path)
		require.Contains(t, got.body, "not the real Cradle", path)
	}
	link := regexp.MustCompile(`href="(/agents/[^"]*)"`).FindStringSubmatch(s.await("/", name))[1]
	s.await(link, name, account.ID)
}

func TestTroubleComesWithItsRemedy(t *testing.T) {
	s := start(t, gatewaytest.Options{LimitsFor: func(name, _ string) resource.Limits {
		return map[string]resource.Limits{"thrifty": {CommandsPerDay: 2}}[name]
	}})
	ids := map[string]string{}
	for _, name := range []string{"asleep", "locked", "cut", "thrifty", "held", "well"} {
		ids[name] = s.AddWorld(name)[0].ID
	}
	s.await("/", "6", "No agent needs help")
	s.Sandbox.SetOnline(time.Now().Add(-time.Hour), ids["asleep"], false)
	s.Sandbox.RevokeKey(ids["locked"])
	s.Sandbox.SetFaults(ids["cut"], sandbox.Faults{ServerError: 1})
	s.sendForm("/agents/held/pause", "")
	for name := range ids {
		s.Submit(name, hello, hello, hello)
	}

	for _, c := range []struct{ name, needs, title, remedy string }{
		{"asleep", "runtime", "Runtime offline", "Open the game in a browser under its ID"},
		{"locked", "key", "Key rejected", "Issue a new key in Cradle"},
		{"cut", "stuck", "Queue stuck", "Check that Cradle is up"},
		{"thrifty", "budget", "Day's budget running out", "Send less"},
		{"held", "paused", "Paused with work waiting", "Resume it"},
	} {
		require.Equal(t, []string{c.name}, listed(s.await("/?needs="+c.needs, c.title+" "+c.name, c.remedy)))
		s.await("/agents/"+c.name, c.title, c.remedy)
	}
	s.await("/", "5 of 6 agents", "Offline 1", "Key rejected 1")

	require.Empty(t, s.sendForm("/agents/locked/key", "key="+s.Sandbox.IssueKey(ids["locked"])).Problem)
	s.await("/", "4 of 6 agents", "Key rejected 0")
}

func TestABacklogSaysWhatItWaitsFor(t *testing.T) {
	s := start(t, gatewaytest.Options{LimitsFor: func(string, string) resource.Limits { return resource.Limits{CommandsPerDay: 2} }})
	s.AddWorld("mira")
	s.Submit("mira", slices.Repeat([]string{hello}, 15)...)
	s.await("/", "2 /2", "13 waiting", "for the day's budget", "Completed 2 Failed 0")
	first := s.await("/agents/mira", "0 in flight · 13 waiting", "Completed say “hello”", "mira said", "It has run out")
	require.Equal(t, 8, strings.Count(words(first), "waiting for the day's budget"))
	require.Equal(t, 5, strings.Count(words(s.page(linkOf(first, "next-queue"))), "waiting for the day's budget"))
}

func TestTheAddressFiltersSortsAndPagesTheFleet(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	var all []string
	for i := range 53 {
		all = append(all, fmt.Sprintf("agent%02d", i))
	}
	s.AddWorld(all...)
	s.sendForm("/agents/agent07/profile", "name=agent07&brain=external&tags=Red")
	s.sendForm("/selection/pause", "agents=agent51&agents=agent52")
	s.Submit("agent51", hello)
	s.Submit("agent52", hello, hello)

	first := s.await("/?sort=name", "All agents 53", "Parked 51", "Paused 2", "Waiting 3", "1–50 of 53 agents")
	require.Equal(t, all[:50], listed(first))
	second := linkOf(first, "next-agents")
	require.Equal(t, all[50:], listed(s.page(second)))
	require.Equal(t, all[50:], listed(s.patchWith(s.watch("/live"+second, s.bearer()), "51–53 of 53").HTML))

	for query, names := range map[string][]string{
		"q=T07": {"agent07"}, "tag=red": {"agent07"}, "brain=external": {"agent07"}, "state=paused": {"agent51", "agent52"},
		"q=agent5": {"agent51", "agent52", "agent50"}, "q=agent5&sort=backlog": {"agent52", "agent51", "agent50"},
		"q=agent5&sort=-name": {"agent52", "agent51", "agent50"}, "q=agent5&state=parked&page=9": {"agent50"}, "tag=red&state=paused": nil,
	} {
		require.Equal(t, names, listed(s.page("/?"+query)), query)
	}
}

func TestWorldsShowWhoCanMeet(t *testing.T) {
	s := start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	s.AddWorld("ana", "bo")
	s.AddWorld("cy")
	s.AddWorld("unseen")
	s.sendForm("/selection/commands", "agents=ana&agents=bo&agents=cy&verb=say&args.text=hi")
	shared, alone, _ := strings.Cut(words(s.await("/?view=worlds", "2 can meet", "Alone", "Not observed yet: 1 agent")), "Alone")
	require.Regexp(t, `2 can meet .*(ana .*bo|bo .*ana) `, shared)
	require.Regexp(t, `^ \S.* cy `, alone)
	require.NotContains(t, s.await("/?view=worlds&q=ana", "2 can meet", " bo "), "Alone")
}

func TestTheCharacterIsShownInEitherDialect(t *testing.T) {
	gatewaytest.EachDialect(t, gatewaytest.Options{}, func(t *testing.T, g *gatewaytest.Gateway) {
		s := site{g, t}
		s.AddWorld("mira")
		s.await("/agents/mira", "Not observed yet", "mira has no work")
		s.Submit("mira", hello)
		page := s.await("/agents/mira", "Health", "Places 로비")
		require.Regexp(t, `energy \d\d+% fullness \d\d+%`, words(page))
		require.Contains(t, page, `<option value="f3">서고</option>`)
	})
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

func TestOnlyABrowserIsToldOfAMistypedAddressInHTML(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	browsing := with(s.bearer(), "Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
	for _, path := range []string{"/agnets", "/matches/", "/agents/mira/diary"} {
		got := s.send(get, path, browsing, nil)
		require.Equal(t, 404, got.status, path)
		require.Contains(t, words(got.body), "Not Found There is no page at this address.", path)
		require.Contains(t, got.body, `aria-label="Sections"`, path)
		require.NotEmpty(t, got.header.Get("Content-Security-Policy"), path)
	}
	for _, got := range []reply{s.send(get, "/api/v1/agnets", browsing, nil), s.send(get, "/agnets", s.bearer(), nil)} {
		require.Equal(t, 404, got.status)
		require.Contains(t, got.body, `"NOT_FOUND"`)
	}
}
