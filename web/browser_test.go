package web_test

import (
	"context"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
	"cradle-gateway/resource"
)

type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(redistest.Program(t, "chromium", "chromium-browser", "google-chrome")), chromedp.StartTimeout(gatewaytest.Patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1280, 600))
	ctx, stop := context.WithTimeout(context.Background(), 2*gatewaytest.Patience)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// submit clicks a form's button, and waits for the page that it leads to.
func (b browser) submit(selector string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	require.NoError(b.t, err)
}

func (b browser) value(expression string) (string, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
}

// expect waits, across navigations, for an expression to contain some text.
func (b browser) expect(expression, text string) {
	b.t.Helper()
	gatewaytest.Until(b.t, func() (string, error) { return b.value(expression) }, func(value string) bool { return strings.Contains(value, text) })
}

func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.expect("document.querySelector("+strconv.Quote(selector)+").innerText", text)
}

func (b browser) holds(condition string) {
	b.t.Helper()
	value, err := b.value(condition)
	require.NoError(b.t, err)
	require.Equal(b.t, "true", value, condition)
}

// complaints returns what the console has shown so far, which includes breaches of the content security policy.
func (b browser) complaints() func() []string {
	const last = "that is all"
	messages := chromedp.Console(b.ctx)
	return func() (texts []string) {
		b.do(chromedp.Evaluate[chromedp.Void]("console.log(" + strconv.Quote(last) + ")"))
		for message, err := range messages {
			require.NoError(b.t, err)
			if message.Text == last {
				break
			}
			if message.Type != "debug" { // the browser's own hints
				texts = append(texts, message.String())
			}
		}
		return texts
	}
}

func TestInABrowser(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	b := openBrowser(t)
	const name, line = `<img src=x onerror=alert(1)>"하늘`, `</p><script>alert(2)</script><img src=x><!--part-->`
	const inert = `document.querySelector("main :is(img, script)") === null`
	s.AddWorld(name, "bo")
	say := func(text string) { s.Submit(name, `{"verb":"say","args":{"text":`+strconv.Quote(text)+`}}`) }

	// This viewer is in Seoul, with a clock that is an hour fast.
	complaints := b.complaints()
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Seoul"})
	require.NoError(t, err)
	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `{ const now = Date.now; Date.now = () => now() + 3600e3 }`,
	})
	require.NoError(t, err)

	b.do(chromedp.Navigate(s.URL+"/agents/"+url.PathEscape(name)), chromedp.SendKeys(chromedp.CSS("#token"), s.Token))
	b.submit("#sign-in")
	b.sees("#connection", "Live")
	b.sees("h1", name)
	b.holds(`document.cookie === ""`)

	say(line)
	b.sees("#history", "Completed")
	b.sees("#speech", line)
	b.holds(inert)
	b.expect(`/^(2:00|1:\d\d)$/.test(document.querySelector("[data-show=countdown]").innerText)`, "true")
	history, err := s.Client.History(t.Context(), name, resource.Page{})
	require.NoError(t, err)
	b.sees("#history time", history.Commands[0].EndedAt.Round(time.Second).In(time.FixedZone("Seoul", 9*3600)).Format("15:04"))

	// Neither an update nor a restart reloads the page, or takes its focus, its selection or an open question.
	b.do(chromedp.Click(chromedp.CSS("#release")), chromedp.Evaluate[chromedp.Void](
		`window.focused = document.activeElement; getSelection().selectAllChildren(document.querySelector("#history .what bdi"))`))
	undisturbed := func() {
		b.holds(`window.focused === document.activeElement && focused.innerText === "Cancel" && focused.checkVisibility()`)
		b.holds(`getSelection().toString() === ` + strconv.Quote("“"+line+"”"))
	}
	say("a second line")
	b.sees("#history", "a second line")
	undisturbed()
	require.Empty(t, complaints())

	s.Stop()
	b.sees("#notice", "connection to the gateway is lost")
	s.Restart()
	say("after the restart")
	b.sees("#history", "after the restart")
	b.sees("#connection", "Live")
	b.holds(`document.querySelector("#notice").innerText === ""`)
	undisturbed()

	complaints = b.complaints()
	b.submit("#confirm-release")
	b.sees("#identity", "Parked")
	b.submit("#pause")
	b.sees("#identity", "Paused")
	b.submit("#resume")
	b.sees("#identity", "Parked")

	b.do(chromedp.Navigate(s.URL))
	b.sees("#connection", "Live")
	_, err = s.Client.StartTalk(t.Context(), resource.NewTalk{
		Agents: []string{name, "bo"}, Lines: []string{line}, Staging: resource.Staging{Venue: resource.VenueGateway},
	}, "")
	require.NoError(t, err)
	b.sees("#talks", line)
	b.sees("#agents", name)
	b.holds(inert)

	b.submit(".masthead button")
	b.sees("h1", "Sign in")
	require.Empty(t, complaints())
}
