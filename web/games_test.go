package web_test

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// cardFace matches any way in which a page shows a card.
var cardFace = regexp.MustCompile(`(href="#|of )(clubs|diamonds|hearts|spades)|high card|a pair`)

// order sends a form that must succeed, and gives the page that it leads to.
func (s site) order(path, fields string) string {
	s.t.Helper()
	told := s.sendForm(path, fields)
	require.Empty(s.t, told.Problem)
	return told.Location
}

func (s site) matchAt(page string, ready func(resource.Match) bool) resource.Match {
	s.t.Helper()
	return gatewaytest.Until(s.t, func() (resource.Match, error) { return s.Client.Match(s.t.Context(), path.Base(page), 0) }, ready)
}

// moveAt waits for the person in a seat to be asked, and makes a move.
func (s site) moveAt(page, agent string, after int, move string) {
	s.t.Helper()
	s.matchAt(page, func(m resource.Match) bool { return len(m.Moves) == after && m.AnswerBy != nil })
	s.order(page+"/move", fmt.Sprintf("agent=%s&after=%d&%s", agent, after, move))
}

func hasEnded(m resource.Match) bool { return m.State.Ended() }

func (s site) tableOf(agent string, ready func(resource.Table) bool) resource.Table {
	return gatewaytest.Until(s.t, func() (resource.TableList, error) { return s.Client.Tables(s.t.Context(), agent, 0) },
		func(list resource.TableList) bool { return len(list.Tables) == 1 && ready(list.Tables[0]) }).Tables[0]
}

// readUntil gives all that a socket is sent, up to the frame that matches.
func (s site) readUntil(conn *websocket.Conn, pattern string) (sent string) {
	for !regexp.MustCompile(pattern).MatchString(words(sent)) {
		for _, patch := range s.frame(conn).Parts {
			sent += patch.HTML
		}
	}
	return sent
}

func TestOnlyThePersonInASeatSeesItsHandBeforeTheShowdown(t *testing.T) {
	t.Parallel()
	for _, venue := range []string{"gateway", "world"} {
		t.Run(venue, func(t *testing.T) {
			s := start(t, gatewaytest.Options{DemoCode: "anyone may watch", Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}})
			s.AddWorld("ana", "bo")
			page := s.order("/matches", "game=poker&players=ana&players=bo&by_hand=host&by_hand=guest&move_time=600&venue="+venue)
			sockets := map[string]*websocket.Conn{
				page: s.watch("/live"+page, http.Header{}), "/matches": s.watch("/live/matches", s.bearer()), "/agents/bo": s.watch("/live/agents/bo", s.bearer()),
			}
			for after, name := range s.matchAt(page, func(m resource.Match) bool { return m.AnswerBy != nil }).Seats {
				s.matchAt(page, func(m resource.Match) bool { return len(m.Moves) == after && m.AnswerBy != nil })
				hand := s.tableOf(name, func(table resource.Table) bool { return len(table.OwnHand) > 0 }).OwnHand
				own := s.await(page, "Your draw")
				require.Equal(t, 5, strings.Count(own, `href="#card-back"`), "the other hand stays face down")
				require.Contains(t, own, fmt.Sprintf("of %s", []string{"clubs", "diamonds", "hearts", "spades"}[hand[0]/13]))

				seen := map[string]string{"the first response": s.send(http.MethodGet, page, http.Header{}, nil).body, "a replay": s.page(page + "/board?after=0")}
				for path, conn := range sockets {
					seen[path] = s.readUntil(conn, name+`( 1500)? To move`)
				}
				for where, markup := range seen {
					require.Contains(t, markup, `href="#card-back"`, where)
					require.Empty(t, cardFace.FindString(markup), where)
				}
				s.moveAt(page, name, after, "draw=&discard=2")
			}
			for path, conn := range sockets {
				require.Regexp(t, cardFace, s.readUntil(conn, "Finished"), path)
			}
		})
	}
}

func TestASeatIsTakenForOneMatchOnly(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo")
	s.SetBrain("bot-random", "ana", "bo")
	page := s.order("/matches", "game=connect4&players=ana&players=bo&by_hand=host&venue=gateway&move_time=600")
	s.moveAt(page, "ana", 0, "move=4")
	s.await(page, "Your move", "Move 2, yellow")
	for fields, problem := range map[string]string{
		"agent=ana&after=0&move=4": "the position has changed", "agent=ana&after=2&move=8": "not one that is legal", "agent=bo&after=2&move=4": "not your turn",
	} {
		told := s.sendForm(page+"/move", fields)
		require.Contains(t, told.Problem, problem)
		require.Equal(t, "move", told.Field)
	}

	s.order(page+"/leave-seat", "agent=ana")
	require.Contains(t, []string{"WON", "DRAWN"}, *s.matchAt(page, hasEnded).Reason)
	require.Contains(t, s.sendForm(page+"/take-seat", "agent=ana").Problem, "already ended")
	require.Equal(t, "bot-random", s.agent("ana").Brain)
	s.await(page+"?inspect=1", "An operator took ana's seat.", "ana's brain has its seat back.")

	// A brain plays on for someone who has walked away.
	abandoned := s.order("/matches", "game=connect4&players=ana&players=bo&by_hand=host&venue=gateway&move_time=1")
	require.Contains(t, []string{"WON", "DRAWN"}, *s.matchAt(abandoned, hasEnded).Reason)
}

func TestAProgramCannotMoveWhileAPersonHasItsSeat(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo")
	s.SetBrain(resource.BrainExternal, "ana", "bo")
	const fields = "game=go&players=ana&players=bo&venue=gateway&move_time=600"
	page := s.order("/matches", fields)
	s.order(page+"/accept", "agent=bo")
	s.order(page+"/take-seat", "agent=ana")
	s.await(page, "Your move")
	ownMove := func() resource.Command {
		return s.Ended("ana", s.Submit("ana", fmt.Sprintf(`{"verb":"gameMove","args":{"match":%q,"at":0}}`, path.Base(page)))[0].ID)
	}
	require.Contains(t, ownMove().Detail, "an operator has taken this agent's seat")
	s.order(page+"/leave-seat", "agent=ana")
	require.EqualValues(t, "completed", ownMove().Phase)
	s.order(page+"/resign", "agent=bo")
	s.await(page, "1–0 ana won: bo resigned")
	require.Contains(t, s.page(page+"/record?format=sgf"), "RE[B+R")

	page = s.order("/matches", fields)
	s.order(page+"/decline", "agent=bo")
	s.await(page, "Cancelled bo declined", "DECLINED")
}

func TestAFormThatStartsSomethingNamesTheFieldAtFault(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo")
	const match, cup = "game=go&players=ana&players=bo&", "game=go&format=swiss&players=ana%0Abo&"
	for _, c := range []struct{ path, fields, field string }{
		{"/talks", "agents=ana&agents=&lines=hi", "agents[1]"},
		{"/talks", "agents=nobody&agents=bo&lines=hi", "agents[0]"},
		{"/talks", "agents=ana&agents=bo&lines=%0A", "lines"},
		{"/talks", "agents=ana&agents=bo&lines=hi%0D%0A" + strings.Repeat("x", 81), "lines[1]"},
		{"/talks", "agents=ana&agents=bo&words=topic&topic=+&lines=hi", "topic"},
		{"/talks", "agents=ana&agents=bo&words=topic&topic=tea&turns=0", "turns"},
		{"/talks", "agents=ana&agents=bo&agents=nobody&words=topic&topic=tea", "agents[2]"},
		{"/matches", "players=ana&players=bo", "game"},
		{"/matches", match + "pace=NaN", "pace"},
		{"/matches", match + "pace=Inf", "pace"},
		{"/matches", match + "move_time=soon", "move_time"},
		{"/matches", match + "seed=-1", "seed"},
		{"/matches", "game=go&players=ana&players=ANA&by_hand=host", "players"},
		{"/tournaments", cup + "rounds=9", "rounds"},
		{"/tournaments", cup + "parallel=0", "parallel"},
		{"/tournaments", cup + "tags=none", "tags[0]"},
		{"/tournaments", "game=go&format=swiss&players=ana", "players"},
	} {
		require.Equal(t, c.field, s.sendForm(c.path, c.fields).Field, c.fields)
	}
}

func TestAListIsFilteredAndABadAddressRefused(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.AddWorld("ana", "bo", "cy")
	over := s.order("/matches", "game=poker&players=ana&players=cy&venue=gateway")
	s.matchAt(over, hasEnded)
	page := s.order("/matches", "game=go&players=ana&players=bo&by_hand=host&venue=gateway")
	for query, listed := range map[string][2]bool{
		"": {true, true}, "show=live": {false, true}, "show=ended": {true, false}, "agent=cy": {true, false}, "show=live&agent=cy": {},
	} {
		markup := s.page("/matches?" + query)
		require.Equal(t, listed, [2]bool{strings.Contains(markup, over), strings.Contains(markup, page)}, query)
	}
	for path, status := range map[string]int{
		page + "/board?after=1": 404, page + "/board": 404, page + "/record?format=pgn": 400, "/matches?cursor=x": 400, "/matches?show=x": 400,
		"/matches/none": 404, "/talks/" + path.Base(page): 404, "/tournaments/none": 404, "/leaderboards/tennis": 404, "/talks?agent=nobody": 404,
	} {
		require.Equal(t, status, s.send(http.MethodGet, path, s.bearer(), nil).status, path)
	}
}
