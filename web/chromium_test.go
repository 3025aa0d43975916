package web_test

import (
	"context"
	_ "embed"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/redistest"
)

//go:embed testdata/axe-core/axe-4.14.1.min.js
var axe string

// chromium is the one browser of all the tests. The first that needs it starts it.
var chromium struct {
	start sync.Once
	ctx   context.Context
	stop  context.CancelFunc
	err   error
}

func TestMain(m *testing.M) {
	code := gatewaytest.Run(m)
	if chromium.stop != nil {
		chromium.stop()
	}
	os.Exit(code)
}

// browser is one test's window, with cookies and storage of its own.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site site
}

func openBrowser(t *testing.T, s site) browser {
	program := redistest.Program(t, "chromium", "chromium-browser", "google-chrome")
	chromium.start.Do(func() {
		chromium.ctx, chromium.stop = chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(program), chromedp.StartTimeout(gatewaytest.Patience), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
		chromium.ctx, _ = chromedp.NewContext(chromium.ctx)
		chromium.err = chromedp.Do(chromium.ctx)
	})
	require.NoError(t, chromium.err)

	ctx, stop := context.WithTimeout(chromium.ctx, 2*gatewaytest.Patience)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(stop)
	b := browser{t, ctx, s}
	b.resize(1280, 900)
	// Each window behaves as the one in front, whichever test opened the last.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(t, err)
	return b
}

// signIn asks for a page, and goes through the form that stands in its way.
func (b browser) signIn(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site.URL + path))
	b.fill("#token", b.site.Token)
	b.submit("#sign-in")
	b.sees("#connection", "Live")
}

// visit opens a page, and waits until it is live.
func (b browser) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site.URL + path))
	b.sees("#connection", "Live")
}

func (b browser) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

func (b browser) run(script string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](script))
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// fill puts text over what a field holds, in one step as a paste does. If it ends in Enter, that is pressed.
func (b browser) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.WaitVisible(chromedp.CSS(selector)))
	b.run(`{ const field = ` + element(selector) + `; field.focus(); field.select() }`)
	text, entered := strings.CutSuffix(text, kb.Enter)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
	if entered {
		b.press(kb.Enter)
	}
}

// choose picks an option of a select.
func (b browser) choose(selector, value string) {
	b.t.Helper()
	b.run(`{ const select = ` + element(selector) + `; select.value = ` + strconv.Quote(value) + `;
		for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, {bubbles: true})) }`)
}

// accessible has axe-core look at the page as it stands, in both themes, and checks that it fits a phone.
func (b browser) accessible() {
	b.t.Helper()
	if loaded, _ := b.value(`"axe" in window`); loaded != "true" {
		b.run(axe + ";0")
	}
	found, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](`(async () => {
		const found = [];
		for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast"]]]) {
			document.documentElement.dataset.theme = theme;
			const {violations} = await axe.run({runOnly, preload: false, resultTypes: ["violations"]});
			for (const {id, impact, nodes} of violations) {
				if (["serious", "critical"].includes(impact)) found.push([theme, id, nodes[0].html, nodes[0].failureSummary].join(": "));
			}
		}
		document.documentElement.dataset.theme = "";
		return found;
	})()`, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	require.Empty(b.t, found)
	b.resize(360, 740)
	b.holds(`document.documentElement.scrollWidth <= 360`)
	b.resize(1280, 900)
}

func element(selector string) string {
	return "document.querySelector(" + strconv.Quote(selector) + ")"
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
	gatewaytest.Until(b.t, sparingly(func() (string, error) { return b.value(expression) }), func(value string) bool { return strings.Contains(value, text) })
}

func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.expect(element(selector)+".innerText", text)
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
