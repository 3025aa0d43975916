package web_test

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

// hold starts a poker tournament of the first so many of addMany's agents.
func (s site) hold(entrants int, fields string) (page string) {
	var names []string
	for i := range entrants {
		names = append(names, fmt.Sprintf("agent%05d", i))
	}
	return s.order("/tournaments", "game=poker&venue=gateway&players="+url.QueryEscape(strings.Join(names, "\n"))+"&"+fields)
}

func (s site) heldTo(page string) resource.Tournament {
	ended, err := s.Client.Tournament(s.t.Context(), path.Base(page), gatewaytest.Patience)
	require.NoError(s.t, err)
	require.Equal(s.t, resource.Finished, ended.State)
	return ended
}

func TestABracketLeadsToTheWinner(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.addMany(5)
	page := s.hold(5, "format=knockout&games=2")
	ended := s.heldTo(page)
	markup := s.page(page)
	ties := map[string]string{}
	for _, tie := range regexp.MustCompile(`(?s)<li id="tie-(\d)">(.*?)</li>`).FindAllStringSubmatch(markup, -1) {
		ties[tie[1]] = tie[2]
	}
	require.Len(t, ties, 7)
	require.Equal(t, "1 agent00000 goes through Bye", words(ties["4"]))
	require.Contains(t, words(ties["1"]), *ended.Winner+" goes through")
	for tie := 2; tie < 8; tie++ {
		winner := regexp.MustCompile(`(\w+) goes through`).FindStringSubmatch(words(ties[fmt.Sprint(tie)]))[1]
		require.Equal(t, winner, regexp.MustCompile(`agent\d+`).FindAllString(words(ties[fmt.Sprint(tie/2)]), -1)[tie%2])
	}
	// Every game is reached from the tie of its two players.
	games := 0
	for _, tie := range ties {
		for _, link := range regexp.MustCompile(`href="(/matches/[^"]+)"`).FindAllStringSubmatch(tie, -1) {
			games++
			for _, name := range s.matchAt(link[1], hasEnded).Players {
				require.Contains(t, words(tie), name)
			}
		}
	}
	require.Equal(t, 2*ended.Progress.Total, games)
}

func TestASwissShowsEachRoundAndItsByes(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.addMany(5)
	page := s.hold(5, "format=swiss&rounds=3&games=7")
	s.heldTo(page)
	require.Equal(t, 3, strings.Count(words(s.await(page, "Round 1 Round 2 Round 3 W–D–L")), "1 bye"))
	require.Contains(t, s.page(page+"/record?format=csv"), "rank,agent,points")
	s.await("/leaderboards", "agent00000", "?", "±")
}

func TestALargeTournamentShowsItsTopBoardsOrAll(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	s.addMany(52)
	page := s.hold(52, "format=round_robin&pace=60")
	boards := func(markup string) int { return strings.Count(markup, `class="board poker"`) }
	gatewaytest.Until(t, sparingly(func() (int, error) { return boards(s.page(page + "?boards=all")), nil }), func(n int) bool { return n == 26 })
	require.Equal(t, 12, boards(s.await(page, "Show all 26", "Entrants 1–32 of 52", "Opponents 1–32 of 52", "to go")))

	newest := s.page("/matches")
	older := regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(newest)[1]
	require.Equal(t, []int{24, 2}, []int{boards(newest), boards(s.page(older))})

	s.order(page+"/withdraw", "agent=agent00003")
	s.await(page+"?find=00003", "agent00003 withdrew")
	s.order(page+"/cancel", "")
	s.await(page, "Cancelled", "Last games", "STOPPED")
}
