package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/modeltest"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestAModelsTroubleNeedsAttentionAndARestDoesNot(t *testing.T) {
	broken, good := modeltest.New(t), modeltest.New(t)
	broken.Always(modeltest.Status(http.StatusUnauthorized, "no such key"))
	s := start(t, gatewaytest.Options{
		Profiles:  map[string]brain.Profile{"mute": broken.Profile(), "sage": good.Profile()},
		ModelCaps: resource.ModelCaps{Agent: resource.Cost{Calls: 5, Tokens: 100_000}, Fleet: resource.Cost{Calls: 1, Tokens: 900_000}},
		LimitsFor: func(name, _ string) resource.Limits {
			return map[string]resource.Limits{"calm": {CommandsPerDay: 40}}[name]
		},
	})
	for _, name := range []string{"dumb", "spent", "calm"} {
		s.AddWorld(name)
	}
	s.SetBrain("mute", "dumb")
	s.SetBrain("resident", "calm")
	require.Equal(t, []string{"dumb"}, listed(s.await("/?needs=model", "Model not answering dumb", "Check its server")))
	s.await("/agents/dumb", "Held up It waits because its model does not answer.", "Gave no decision")
	s.SetBrain("sage", "spent") // the fleet's one call is gone
	require.Equal(t, []string{"spent"}, listed(s.await("/?needs=cap", "Model cap reached spent", "Raise model_caps")))
	s.await("/brains", "sage Lives by itself, with a language model. All 1", "Each agent may use 5 model calls, 100,000 tokens", "Model calls today 1 /1", "dumb 1 /5")
	s.await("/agents/calm", "Resting It rests between bouts. Next bout at")
	s.await("/", "2 of 3 agents", "Resting Next bout in")
}

func TestAdviceIsShownAndTallied(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira")
	s.await("/brains", "None yet.", "No model has been called")
	s.Ended("mira", s.Submit("mira", `{"verb":"talk","args":{"target":"ghost"}}`)[0].ID)
	told := s.sendForm("/agents/mira/commands", "id=again&verb=talk&args.target=ghost")
	require.Contains(t, told.Notice, "Queued talk, against advice: the same command failed")
	const finding = "Ignored advice proved right 100% of the time: in 1 of 1 known outcome."
	s.await("/agents/mira?command=again", "Advised against: the same command failed", "JUST_FAILED was ignored, and proved right.", finding)
	s.await("/brains", finding, "It had just failed 0 1 1 0")
}

func TestTheAddressSearchesAndPagesAJournal(t *testing.T) {
	s := start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
	s.AddWorld("mira", "bo")
	var lines []string
	for i := range 52 {
		lines = append(lines, fmt.Sprintf("line%02d", i))
	}
	s.await(s.order("/talks", "agents=mira&agents=bo&venue=gateway&lines="+url.QueryEscape(strings.Join(lines, "\n"))), "52 of 52 turns", "Finished.")
	entries := func(markup string) int { return strings.Count(markup, `<li id="entry-`) }
	const journal = "/agents/mira/journal"
	newest := s.await(journal, "Talked with bo")
	require.Equal(t, []int{50, 3}, []int{entries(newest), entries(s.page(linkOf(newest, "next-entries")))})
	for query, n := range map[string]int{"kind=heard": 26, "kind=said&kind=talked": 27, "q=line07": 1, "q=line07&kind=said": 0} {
		require.Equal(t, n, entries(s.page(journal+"?"+query)), query)
	}
	for path, status := range map[string]int{journal + "?kind=dreamt": 400, journal + "?cursor=!": 400, "/agents/nobody/journal": 404, "/brains?page=x": 400} {
		require.Equal(t, status, s.send(get, path, s.bearer(), nil).status, path)
	}
}

func TestOnlyAnOperatorIsOfferedAnAgentsPartInATalk(t *testing.T) {
	s := start(t, gatewaytest.Options{DemoCode: demoCode})
	s.AddWorld("ana", "bo")
	s.SetPolicy("bo", resource.Policy{Talks: resource.AcceptAsk})
	talk := s.order("/talks", "agents=ana&agents=bo&words=topic&topic=tea&venue=gateway")
	s.await(talk, "Waiting for bo to accept", "Answer for bo")
	watched := s.send(get, talk, nobody, nil).body
	require.Contains(t, words(watched), "Waiting for bo to accept")
	require.NotContains(t, watched, "data-form")
	s.order(talk+"/decline", "agent=bo")
	s.await(talk, "No answer. bo declined")
}

func TestATalkWithAModelAndItsTracesInABrowser(t *testing.T) {
	model := modeltest.New(t)
	model.Always(modeltest.With(map[string]string{"text": hostileLine, "reason": hostileName}))
	s := start(t, gatewaytest.Options{Profiles: map[string]brain.Profile{"sage": model.Profile()}})
	s.AddWorld("ana", "bo", "cy")
	s.AddWorld("di")
	s.SetBrain("sage", "di")
	s.SetBrain(resource.BrainExternal, "bo")
	s.SetPolicy("bo", resource.Policy{Talks: resource.AcceptAsk})
	b := openBrowser(t, s)
	b.signIn("/talks/new")
	complaints := b.complaints()
	examine := func(selector, text string) {
		t.Helper()
		b.sees(selector, text)
		b.holds(nothingLive)
		b.accessible()
	}

	b.holds("!" + element("#third") + ".checkVisibility()")
	b.fill("#first", "ana")
	b.fill("#second", "bo")
	b.fill("#third", "cy")
	b.fill("#field-topic", hostileName)
	b.fill("#field-turns", "5")
	b.fill("#field-pace", "0")
	b.choose("#field-venue", "gateway")
	s.SetBrain("sage", "ana")
	b.submit("#begin")
	b.click("#invitation-1 .primary")
	b.sees("#speaking", "Line for bo")
	examine("#talk", hostileLine)
	b.fill("#field-text", "차 한 잔 하자"+kb.Enter)
	b.expect(element("#speaking[data-awaited] [name=turn]")+"?.value", "5")
	b.holds(`document.activeElement.id === "field-text" && document.activeElement.value === ""`)
	b.click("#pass")
	b.sees("#talk", "bo passed")
	b.sees("#talk footer", "Finished.")
	b.sees("#talk footer", "2 model calls, 240 tokens")

	b.visit("/agents/di")
	b.sees("#mind", "1 model call, 120 tokens")
	examine("#mind", hostileName)
	b.visit("/agents/ana")
	b.submit("#whole-journal")
	examine("#entries", hostileLine)
	b.fill("#search", "잔")
	b.expect(`decodeURI(location.search) + document.querySelectorAll("#entries li").length`, "?q=잔1")
	b.click("#kind-said")
	b.sees("#entries", "No entry fits")
	b.visit("/brains")
	examine("#users", "ana")
	require.Empty(t, complaints())
}
