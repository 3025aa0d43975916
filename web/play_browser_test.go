package web_test

import (
	"fmt"
	"net/url"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

const bothSeats = "players=ana&players=bo&by_hand=host&by_hand=guest&venue=gateway&move_time=600&game="

func cell(name string) string { return "#targets [value=" + strconv.Quote(name) + "]" }

func (b browser) typeKeys(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

func (b browser) keysOn(selector, keys string) {
	b.t.Helper()
	b.run(element(selector) + ".focus()")
	b.typeKeys(keys)
}

func (b browser) dragMan(from, to string) {
	b.t.Helper()
	centre := func(name string) []float64 {
		point, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](`(r => [r.x + r.width / 2, r.y + r.height / 2])(`+element(cell(name))+`.getBoundingClientRect())`))
		require.NoError(b.t, err)
		return point
	}
	start, end := centre(from), centre(to)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, start[0], start[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, end[0], end[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, end[0], end[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

// toMove waits until the page asks for a move after so many.
func (b browser) toMove(after int) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`%s?.value === "%d"`, element("#move[data-awaited] [name=after]"), after), "true")
}

func (b browser) listsMoves(moves string) {
	b.t.Helper()
	b.expect(`[...document.querySelectorAll("#moves button")].map((move) => move.textContent).join(" ") + "."`, moves+".")
}

func TestChessIsPlayedByHandAndReplayed(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo")
	b := openBrowser(t, s)
	b.signIn("/matches/new")
	b.fill("#first", "ana")
	b.click("#begin")
	b.sees("#second-problem", "Guest is required")
	b.accessible()
	b.fill("#second", "bo")
	b.choose("#field-venue", "gateway")
	b.click("[value=host]")
	b.click("[value=guest]")
	b.submit("#begin")
	page, err := b.value("location.pathname")
	require.NoError(t, err)
	complaints := b.complaints()

	b.toMove(0)
	b.click(cell("e2"))
	b.expect(`[...document.querySelectorAll("[data-reachable]")].map((cell) => cell.value).join()`, "e4,e3")
	b.click(cell("e4"))
	b.toMove(1)
	b.dragMan("d7", "d5")
	b.toMove(2)
	b.fill("#field-move", "exd5"+kb.Enter)
	b.toMove(3)
	b.keysOn(cell("b7"), kb.ArrowRight+kb.Enter+kb.ArrowDown+kb.Enter)
	b.toMove(4)
	b.holds(`document.activeElement.value === "c6" && document.activeElement.tabIndex === 0`)
	b.run("document.activeElement.blur()")

	// Moves that arrive meanwhile leave a replay where it is.
	b.typeKeys(kb.ArrowLeft + kb.ArrowLeft)
	b.sees("#replay", "Move 1, black: d5")
	for i, move := range []string{"dxc6", "Nf6", "cxb7", "Nc6"} {
		s.moveAt(page, []string{"ana", "bo"}[i%2], 4+i, "move="+move)
	}
	b.listsMoves("e4 d5 exd5 c6 dxc6 Nf6 cxb7 Nc6")
	b.holds(element("#moves [aria-current]") + `.textContent === "d5" && ` + element("#replay") + `.innerText.includes("d5")`)
	b.holds(element("#replay svg") + `.ariaLabel.includes("White: pawn e4") && !` + element("#targets") + `.checkVisibility({visibilityProperty: true})`)
	b.click("#step-on")
	b.sees("#replay", "Move 2, white: exd5")
	b.expect("location.hash", "#3")
	b.typeKeys(kb.Home)
	b.sees("#replay", "No moves yet")
	b.typeKeys(kb.End)
	b.holds(element("#replay") + ".hidden")

	b.toMove(8)
	b.click("#flip")
	b.expect(element("#targets button")+".value", "h1")
	b.click(cell("b7"))
	b.click(cell("a8"))
	b.click("#promotion [value=n]")
	b.listsMoves("Nc6 bxa8=N")
	b.accessible()
	b.click("#seat-1 .risky")
	b.click("#confirm-yes")
	b.sees("#verdict", "ana won: bo resigned")
	require.Empty(t, complaints())
}

func TestTheOtherGamesArePlayedByPointerAndKeyboard(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo")
	b := openBrowser(t, s)
	b.signIn("/matches")
	for _, c := range []struct{ game, first, keys, moves string }{
		{"connect4", "Column 4", kb.ArrowRight + kb.Enter, "4 5"},
		{"gomoku", "H8", kb.ArrowUp + kb.End + " ", "H8 O9"},
		{"reversi", "d3", kb.ArrowLeft + kb.Enter, "d3 c3"},
		{"go", "E5", kb.ArrowDown + kb.Enter, "E5 E4"},
	} {
		page := s.order("/matches", bothSeats+c.game)
		b.visit(page)
		b.toMove(0)
		b.click(cell(c.first))
		b.toMove(1)
		b.keysOn(cell(c.first), c.keys)
		b.listsMoves(c.moves)
		if c.game != "go" {
			s.order(page+"/cancel", "")
		}
	}
	for after := 2; after < 4; after++ {
		b.toMove(after)
		b.click("#pass")
	}
	b.sees("#verdict", "two passes")

	b.visit(s.order("/matches", bothSeats+"poker"))
	b.toMove(0)
	b.click(`[name=discard][value="2"]`)
	b.click(`[name=discard][value="5"]`)
	b.accessible()
	b.click("#draw")
	b.toMove(1)
	b.sees("#draw", "Keep all five")
	b.keysOn(`[name=discard][value="1"]`, " "+kb.Enter)
	b.listsMoves("discard 2 5 discard 1")
	b.sees("#verdict", " v. ")
}

func TestATournamentIsFollowedToItsEndAndMarkupStaysText(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	const name, line = `<img src=x onerror=alert(1)>"하늘`, `</p><script>alert(2)</script><img src=x><!--part-->`
	const inert = `document.querySelector("main :is(img, script)") === null`
	s.AddWorld(name, "bo", "cy")
	s.SetBrain(resource.BrainExternal, "cy") // it holds the tournament up until it is answered for
	b := openBrowser(t, s)
	b.signIn("/tournaments/new")
	complaints := b.complaints()
	examine := func(selector, text string) {
		t.Helper()
		b.sees(selector, text)
		b.holds(inert)
		b.accessible()
	}

	b.fill("#field-name", line)
	b.click("[value=poker]")
	b.choose("#field-venue", "gateway")
	b.fill("#field-pace", "0")
	b.fill("#field-players", "<img src=y>")
	b.sees("#forecast", "<img src=y>")
	b.holds(inert)
	b.fill("#field-players", name+"\nbo")
	b.click("#picks [value=cy]")
	b.expect(`document.querySelector("#forecast").innerText.replace(/\s+/g, " ")`, "Entrants 3 Rounds 3 Games 3")
	examine("#forecast", "takes nothing from any budget")
	b.submit("#begin")
	b.sees("#boards", "Yet to accept")
	b.click("#pause")
	b.sees("#progress", "Paused")
	examine("h1", line)
	b.click("#pause")
	b.sees("#heading .badge", "Live")
	b.run("window.unmoved = true")
	b.click("#withdraw")
	b.fill("#field-agent", "cy"+kb.Enter)
	b.sees("#progress", "3 of 3 games")
	b.sees("#heading .badge", "Finished")
	b.sees("#crosstable", name)
	b.holds("window.unmoved && " + inert)

	b.visit(s.order("/tournaments", "game=poker&venue=gateway&format=knockout&players=bo%0A"+url.QueryEscape(name)))
	b.sees("#progress", "Winner")
	examine("#bracket", name)
	b.submit("#bracket .result")
	b.click("#inspect")
	examine("#inspection", name+" accepted")

	b.visit("/talks/new")
	b.fill("#first", name)
	b.fill("#second", "bo")
	b.click("[value=script]")
	b.fill("#field-lines", "안녕하세요\n"+line)
	b.fill("#field-pace", "0")
	b.choose("#field-venue", "gateway")
	b.accessible()
	b.submit("#begin")
	examine("#talk", line)
	for page, text := range map[string]string{"/talks": line, "/matches": name, "/tournaments": line, "/leaderboards": name} {
		b.visit(page)
		examine("#content", text)
	}
	require.Empty(t, complaints())
}
