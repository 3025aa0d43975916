package templates

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// matchAfter is a match between ana and bo after some moves, each written as JSON.
func matchAfter(t *testing.T, name string, moves ...string) resource.Match {
	rules, err := games.Lookup(name)
	require.NoError(t, err)
	game, names := rules.New(games.Deal{}), []string{"ana", "bo"}
	m := resource.Match{Activity: resource.Activity{State: resource.Running, Venue: resource.VenueGateway}, Game: name, Players: names, Seats: names}
	for _, text := range moves {
		move := resource.Move{"player": json.RawMessage(`"` + names[game.Turn()] + `"`)}
		require.NoError(t, json.Unmarshal([]byte(text), &move))
		require.NoError(t, game.Play(readMove(move)))
		m.Moves = append(m.Moves, move)
	}
	view := game.View(games.Spectator)
	m.Position, m.Turn = resource.Position{Board: view.Board, Pieces: view.Pieces, Hands: view.Hands}, &names[game.Turn()]
	return m
}

func card(t *testing.T, m resource.Match) string { return html(t, activityCard(OfMatch(m))) }

func read(markup string) string {
	return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(markup, " ")), " ")
}

func TestEachBoardShowsItsPositionAndLastMove(t *testing.T) {
	boards := map[string]struct{ moves, markup []string }{
		"chess": {[]string{`{"from":62,"to":45}`}, []string{
			"Last: g1–f3", `class="last" x="6" y="7"`, `class="last" x="5" y="5"`, `href="#knight" x="5" y="5"`, "White: knight f3, pawn a2", "Black: rook a8",
		}},
		"connect4": {[]string{`{"column":0}`, `{"column":0}`}, []string{"Last: column 1", `class="last" cx="13" cy="93"`, "Column 1, from the bottom: red, yellow"}},
		"go": {[]string{`{"at":0}`, `{"at":17}`}, []string{
			"Last: J8", `0,0 -1,-1" marker-mid="url(#stone-black)"`, `8,1 -1,-1" marker-mid="url(#stone-white)"`, `class="last" cx="8" cy="1"`,
			"Black: A9. White: J8", `viewBox="-.8 -.8 9.6 9.6"`,
		}},
		"gomoku": {
			[]string{`{"at":0}`, `{"at":1}`, `{"at":16}`, `{"at":2}`, `{"at":32}`, `{"at":3}`, `{"at":64}`, `{"at":4}`, `{"at":48}`},
			[]string{"Last: D12", `class="last" cx="3" cy="3"`, `class="winning" x1="0" y1="0" x2="4" y2="4"`},
		},
		"poker":   {[]string{`{"discard":[0,3]}`}, []string{"Last: drew 2", ">Drew 2<", `class="card drawn"`, "Seat 1: face down. Seat 2: face down"}},
		"reversi": {[]string{`{"at":19}`}, []string{"Last: d3", "4-1", `class="last" cx="3" cy="2"`, `"-1,-1 4,4 -1,-1" marker-mid="url(#counter-white)"`}},
	}
	require.Equal(t, games.Names(), slices.Sorted(maps.Keys(boards)))
	shapes := html(t, iconShapes())
	for game, board := range boards {
		drawn := card(t, matchAfter(t, game, board.moves...))
		for _, markup := range board.markup {
			require.Contains(t, drawn, markup, game)
		}
		for _, used := range regexp.MustCompile(`(?:href="|url\()#([\w-]+)`).FindAllStringSubmatch(drawn+shapes, -1) {
			require.Contains(t, shapes, `id="`+used[1]+`"`, game)
		}
	}
	require.Contains(t, card(t, matchAfter(t, "go", `{"at":0}`, `{"pass":true}`)), "Last: pass")
}

func TestAShowdownTurnsTheCardsOver(t *testing.T) {
	m := matchAfter(t, "poker", `{"discard":[]}`, `{"discard":[4]}`)
	m.Hands = [][]int{{0, 21, 35, 51, 12}, {1, 2, 3, 4, 5}}
	drawn := card(t, m)
	require.Contains(t, drawn, "Seat 1: 2 of clubs, 10 of diamonds, J of hearts, A of spades, A of clubs")
	require.Contains(t, read(drawn), "Stood pat 2 10 J A A Drew 1 3 4 5 6 7")
	require.NotContains(t, drawn, "#card-back")
}

func TestACardMakesSenseWithoutItsPositionOrMoves(t *testing.T) {
	for _, game := range games.Names() {
		rules, _ := games.Lookup(game)
		legal := rules.New(games.Deal{}).Legal()
		first, err := json.Marshal(legal[0])
		require.NoError(t, err)

		m := matchAfter(t, game, string(first))
		m.MovesMissing = true
		require.Regexp(t, "Playing .*Some moves are unknown .*bo To move", read(card(t, m)), game)
		require.NotContains(t, card(t, m), `class="last"`, game)

		m.MovesMissing, m.Position = false, resource.Position{}
		require.Regexp(t, "could not be read Last: .*bo To move", read(card(t, m)), game)

		for _, odd := range []string{`-1`, `999`, `"e4"`, `null`} {
			m, value := matchAfter(t, game), json.RawMessage(odd)
			m.Moves = []resource.Move{{"at": value, "column": value, "from": value, "to": value, "discard": value}}
			require.NotContains(t, card(t, m), `class="last"`, "%s %s", game, odd)
		}
	}
}

func TestACardSaysHowEachPlayerStands(t *testing.T) {
	deadline := time.Date(2030, 1, 1, 12, 0, 30, 0, time.UTC)
	m := matchAfter(t, "go")
	m.AnswerBy = &deadline
	require.Contains(t, read(card(t, m)), "ana To move 12:00:30 UTC bo")

	m.Seats, m.Turn, m.Invited = nil, nil, []string{"bo"}
	require.Contains(t, read(card(t, m)), "Invitation expires in 12:00:30 UTC ana bo Yet to accept")

	m = matchAfter(t, "go")
	m.Outsider = "bo"
	require.Contains(t, read(card(t, m)), "bo outsider")
	require.NotContains(t, card(t, m), AgentPath("bo"))

	m = matchAfter(t, "go")
	m.State, m.Turn, m.Winner, m.Score = resource.Finished, nil, new("bo"), "W+5.5"
	m.Ratings = []resource.RatingChange{{Agent: "bo", Before: 1500, After: 1662.3}, {Agent: "ana", Before: 1500, After: 1337.7}}
	require.Contains(t, read(card(t, m)), "Score W+5.5 ana 1338 −162 bo 1662 +162 Winner")
}

func TestAFullGomokuBoardIsCheapToSend(t *testing.T) {
	m, random := matchAfter(t, "gomoku"), rand.New(rand.NewPCG(1, 2))
	for at := range m.Board {
		m.Board[at] = 1 + random.IntN(2)
	}
	require.Less(t, len(html(t, goban{coordinates: gomokuStyle.coordinates}.board(m))), 3000)
}

func TestATournamentCardHasTheTopOfTheStandings(t *testing.T) {
	cup := resource.Tournament{
		Activity: resource.Activity{State: resource.Running}, Game: "chess", Format: "round_robin", Entrants: 8,
		Paused: true, Round: 2, Rounds: 7, Progress: resource.Progress{Ended: 7, Running: 1, Total: 28},
	}
	for i := range cup.Entrants {
		cup.Standings = append(cup.Standings, resource.Standing{Rank: i + 1, Agent: fmt.Sprint("p", i+1), Points: 1.5, Wins: 1, Draws: 1, Withdrawn: i == 4})
	}
	drawn := html(t, tournamentCard(cup))
	require.Contains(t, read(drawn), "Chess tournament Paused Chess · Round robin Round 2 of 7 7 of 28 games Rank Agent W-D-L Pts 1 p1 1-1-0 1.5")
	require.Contains(t, read(drawn), "5 p5 withdrew 1.5 1 game in play · 8 entrants")
	require.Contains(t, drawn, `<rect width="25%"`)
}
