package web_test

import (
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/sandbox"
)

const (
	hostileName = `<img src=x onerror=alert(1)>"하늘`
	hostileLine = `</p><script>alert(2)</script><img src=x><!--part-->`
	nothingLive = `document.querySelector("body > :not(header) :is(img, script)") === null`
)

func (b browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// inSeoul gives the window a zone, and a clock that is an hour fast.
func (b browser) inSeoul() {
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Seoul"})
	require.NoError(b.t, err)
	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `{ const now = Date.now; Date.now = () => now() + 3600e3 }`,
	})
	require.NoError(b.t, err)
}

func TestFromFirstRunToAFinishedCommandInABrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	account := s.Sandbox.AddWorld(time.Now(), sandbox.Original, sandbox.Character{Name: hostileName})[0]
	b := openBrowser(t, s)
	b.inSeoul()
	b.do(chromedp.Navigate(s.URL))
	b.accessible()
	b.signIn("/")
	b.holds(`document.cookie === ""`)
	b.accessible()

	b.fill("#field-name", hostileName)
	b.fill("#field-key", "no key")
	b.click("#add-agent .primary")
	b.sees("#field-key-problem", "Cradle key ")
	b.holds(`document.activeElement.matches("#field-key[aria-invalid]")`)
	b.fill("#field-key", account.Key)
	b.submit("#add-agent .primary")
	b.sees("h1", hostileName)
	b.sees("#toast", hostileName+" is in the fleet.")
	b.sees("#connection", "Live")

	complaints := b.complaints()
	b.fill("#say-text", hostileLine+kb.Enter)
	b.sees("#history", "Completed")
	b.sees("#speech", hostileLine)
	b.holds(element("#say-text") + `.value === ""`)
	b.expect(`/^(2:00|1:\d\d)$/.test(document.querySelector("[data-show=countdown]").innerText)`, "true")
	id, err := b.value(element("#history a") + ".dataset.command")
	require.NoError(t, err)
	b.sees("#history time", s.Ended(hostileName, id).EndedAt.Round(time.Second).In(time.FixedZone("Seoul", 9*3600)).Format("15:04"))
	b.accessible()

	b.click("#history a")
	b.sees("#inspector", "Sent in batch 1")
	b.holds(`document.activeElement.id === "inspector" && location.search === "?command=` + id + `"`)
	b.holds(nothingLive)
	b.press(kb.Escape)
	b.expect(`document.activeElement.dataset.command + location.search + "."`, id+".")

	b.click(`#character [data-fills=move][value=f3]`)
	b.expect(`document.activeElement.id + "=" + document.activeElement.value`, "move-scene=f3")
	b.press(kb.Enter)
	b.sees("#history", "move scene: f3")

	b.visit("/")
	b.sees("#agents", hostileName)
	b.holds(nothingLive)
	b.submit("#sign-out")
	b.sees("h1", "Sign in")
	require.Empty(t, complaints())
}

func TestNeitherAnUpdateNorARestartDisturbsTheViewer(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld(hostileName)
	say := func(text string) { s.Submit(hostileName, `{"verb":"say","args":{"text":`+strconv.Quote(text)+`}}`) }
	b := openBrowser(t, s)
	b.signIn("/agents/" + url.PathEscape(hostileName))
	say("the first line")
	b.sees("#history", "the first line")

	b.choose("#field-verb", "talk")
	b.fill("#talk-text", "half a")
	b.click("#send-command")
	b.sees("#talk-target-problem", "Target is required for talk.")
	b.click("#release")
	b.run(`window.focused = document.activeElement; scrollTo(0, 120); getSelection().selectAllChildren(` + element("#confirm-title") + `)`)
	undisturbed := func() {
		b.t.Helper()
		b.holds(`window.focused === document.activeElement && focused.id === "confirm-no" && focused.checkVisibility() && scrollY > 0`)
		b.holds(`getSelection().toString() === ` + strconv.Quote("Release "+hostileName+"?"))
		b.expect(`["#field-verb", "#talk-text"].map((s) => document.querySelector(s).value)`, "talk,half a")
		b.sees("#talk-target-problem", "Target is required")
	}
	say("a second line")
	b.sees("#history", "a second line")
	undisturbed()

	s.Stop()
	b.sees("#notice", "connection to the gateway is lost")
	s.Restart()
	say("after the restart")
	b.sees("#history", "after the restart")
	b.sees("#connection", "Live")
	b.holds(element("#notice") + `.innerText === ""`)
	undisturbed()

	b.click("#confirm-no")
	b.click("#pause")
	b.sees("#identity", "Paused")
	say("never said")
	b.sees("#queue", "never said")
	b.click("#release")
	b.click("#confirm-yes")
	b.sees("#history", "RELEASED")
}

func TestAPageStaysWithItsAgentThroughARename(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	mira := s.AddWorld("mira", "bo")[0]
	b := openBrowser(t, s)
	b.signIn("/agents/mira")
	b.fill("#say-text", "half a line")
	b.click("#open-profiling")
	b.fill("#profile #field-name", "abandoned")
	b.choose("#field-brain", "external")
	const profile = `["#profile #field-name", "#field-brain"].map((s) => document.querySelector(s).value) + "."`

	s.order("/agents/mira/profile", "name=미라+II&brain=bot")
	s.order("/agents/bo/profile", "name=mira&brain=bot")
	b.expect(`decodeURI(location.pathname) + " " + document.title`, "/agents/미라 II 미라 II · ")
	b.expect(profile, "abandoned,external.")
	b.press(kb.Escape)
	b.expect(profile, "미라 II,bot.")

	// Going back leads to an address whose name is now another's, and each step connects anew.
	b.run(`history.replaceState(null, "", "/agents/mira?command=none"); history.pushState(null, "", "/agents/mira"); history.back()`)
	b.sees("#inspector", "No such command")
	b.holds(`decodeURI(location.pathname) === "/agents/미라 II" && ` + element("h1") + `.innerText === "미라 II"`)
	b.holds(element("#say-text") + `.value === "half a line" && ` + element("#command") + `.getAttribute("action").includes("` + mira.ID + `")`)
}

func TestATokenIsShownOnceAndAnAgentRemovedInABrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("mira")
	b := openBrowser(t, s)
	b.signIn("/agents/mira")
	b.click("#new-token")
	b.fill("#token-name", "my program"+kb.Enter)
	b.sees("#tokens", "my program")
	b.expect(element("#issued")+".open", "true")
	token, err := b.value(element("#secret-token") + ".value")
	require.NoError(t, err)
	asAgent := func() int {
		return s.send(get, "/api/v1/agents/mira", with(nobody, "Authorization", "Bearer "+token), nil).status
	}
	require.Equal(t, 200, asAgent())
	require.NotContains(t, s.page("/agents/mira"), token)
	require.Equal(t, 303, s.send(get, "/agents/mira", with(nobody, "Authorization", "Bearer "+token), nil).status)
	b.click("#issued .primary")
	b.expect(element("#secret-token")+`.value === ""`, "true")

	b.click("#tokens .risky")
	b.click("#confirm-yes")
	b.sees("#tokens", "None.")
	require.Equal(t, 401, asAgent())

	b.click("#remove")
	b.click("#confirm-yes")
	b.sees("h1", "Add your first agent")
}

func TestSearchingAndActingOnASelectionInABrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.addTeams(52)
	asleep := s.AddWorld("asleep")[0]
	s.Sandbox.SetOnline(time.Now().Add(-time.Hour), asleep.ID, false)
	s.Submit("asleep", hello)
	b := openBrowser(t, s)
	complaints := b.complaints()
	b.signIn("/")
	b.expect("document.title", "(1) Fleet")

	b.click("#tick-" + s.agent("Agent00003").PublicID)
	b.press("/")
	b.holds(`document.activeElement.id === "search"`)
	b.fill("#search", "gent0005")
	b.sees("#matching", "2 of 53 agents")
	b.holds(`document.activeElement.id === "search" && location.search === "?q=gent0005"`)
	b.click("#select-page")
	b.sees("#selected-count", "3 selected")
	b.accessible()
	b.click("#pause-selected")
	b.sees("#state-paused", "3")
	b.holds(`document.querySelectorAll("tbody :checked").length === 2`)

	b.run("history.back()")
	b.sees("#agents", "1–50 of 53")
	b.holds(element("#search") + `.value === ""`)
	b.click("#select-page")
	b.click("#select-matching")
	b.click("#command-selected")
	b.sees("#commanding-title", "53 agents")
	b.click("#commanding [data-closes]")
	b.click("#resume-selected")
	b.sees("#toast", "Resumed 53 agents.")

	s.Submit("Agent00000", hello)
	b.click("#as-worlds")
	b.sees(".world", "Agent00000")
	b.accessible()
	require.Empty(t, complaints())
}
