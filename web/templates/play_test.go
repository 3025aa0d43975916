package templates

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/require"

	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/orchestrator/tournaments"
	"cradle-gateway/resource"
)

func reading(t *testing.T, component templ.Component) string {
	return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(html(t, component), " ")), " ")
}

func TestEveryCardAndPageSaysItsVenue(t *testing.T) {
	for venue, said := range map[resource.Venue]string{
		resource.VenueWorld: "In the game world", resource.VenueGateway: "At the gateway, not in Cradle", resource.VenueAuto: "Venue not chosen yet",
	} {
		common := resource.Activity{Venue: venue, Place: "roof", State: resource.Finished}
		match, talk := resource.Match{Activity: common, Game: "go", Players: []string{"ana", "bo"}}, resource.Talk{Activity: common}
		for _, drawn := range []templ.Component{
			activityCard(OfMatch(match)), activityCard(OfTalk(talk)), MatchPage(MatchView{Sitting: matches.Sitting{Match: match}}), TalkPage(talk, Visit{}),
		} {
			require.Contains(t, reading(t, drawn), said)
			require.Equal(t, venue == resource.VenueWorld, strings.Contains(reading(t, drawn), "roof"))
		}
	}
}

func TestACardSaysHowEachPlayerStands(t *testing.T) {
	card := func(m resource.Match) templ.Component {
		m.Game, m.Players = "go", []string{"ana", "bo"}
		return activityCard(OfMatch(m))
	}
	require.Contains(t, reading(t, card(resource.Match{Invited: []string{"bo"}})), "bo Yet to accept")
	require.Contains(t, reading(t, card(resource.Match{Turn: new("ana")})), "ana To move")
	require.Contains(t, reading(t, card(resource.Match{Outsider: "bo"})), "bo outsider")
	require.NotContains(t, html(t, card(resource.Match{Outsider: "bo"})), AgentPath("bo"))
	require.Regexp(t, `bo 1662 \+162 Winner .*ana 1338 −162 bo won`, reading(t, card(resource.Match{
		Activity: resource.Activity{State: resource.Finished, Detail: "bo won"}, Winner: new("bo"),
		Ratings: []resource.RatingChange{{Agent: "bo", Before: 1500, After: 1662.3}, {Agent: "ana", Before: 1500, After: 1337.7}},
	})))
}

// league is a round robin in which the later seed has won every game, so that the standings are the seeds reversed.
func league(entrants int, query string) TournamentView {
	var v TournamentView
	v.Query, _ = url.ParseQuery(query)
	v.Format, v.Game, v.Entrants = "round_robin", "go", entrants
	for seed := range entrants {
		v.Players = append(v.Players, fmt.Sprint("p", seed))
		v.Standings = append(v.Standings, resource.Standing{Rank: seed + 1, Agent: fmt.Sprint("p", entrants-1-seed)})
		for earlier := range seed {
			v.Games = append(v.Games, tournaments.Game{
				Sides: [2]int{earlier, seed}, Points: [2]float64{0, 1}, Ended: true, Played: true, Match: fmt.Sprint(earlier, "-", seed),
			})
		}
	}
	return v
}

func TestACrosstableShowsAWindowOfALargeField(t *testing.T) {
	for query, corner := range map[string]string{
		"page=2": "167-199", "across=7": "7-199", "page=99&across=-1": "7-199", "find=P57&page=3": "57-199", "page=x&across=2": "167-199",
	} {
		table := crosstableOf(league(200, query))
		require.Equal(t, corner, table.lines[0].cells[0][0].Match, query)
		require.LessOrEqual(t, len(table.lines), entrantsAtOnce)
		for _, line := range table.lines {
			for i, games := range line.cells {
				if column := table.across.start + i; column == line.place {
					require.Empty(t, games)
				} else {
					_, _, words := games[0].mark()
					require.Equal(t, column > line.place, words == "beat")
					require.Equal(t, fmt.Sprint("p", 199-column), games[0].opponent)
				}
			}
		}
	}
	require.Contains(t, reading(t, tournamentTable(league(200, "find=nobody"))), "No entrant")
}

func TestAResultIsToldInWords(t *testing.T) {
	for said, game := range map[string]tournaments.Game{
		"· yet to play": {}, "● playing": {Match: "m"}, "× no game with": {Ended: true}, "½ drew with": {Ended: true, Played: true, Points: [2]float64{0.5, 0.5}},
		"+ won by forfeit against": {Ended: true, Points: [2]float64{1, 0}}, "− forfeited to": {Ended: true, Points: [2]float64{0, 1}},
	} {
		mark, _, words := encounter{Game: game, opponent: "bo"}.mark()
		require.Equal(t, said, mark+" "+words)
	}
	for points, said := range map[float64]string{0: "0", 0.5: "½", 12.75: "12¾", 1000: "1,000", 0.125: "0.12"} {
		require.Equal(t, said, sayPoints(points))
	}
}

func TestTheSectionsOfABracketHaveEveryTieOnce(t *testing.T) {
	for rounds := 1; rounds <= 10; rounds++ {
		v, seen := TournamentView{}, map[int]int{}
		v.Ties = make([]tournaments.Tie, 1<<rounds)
		for section := 0; section <= bracketOf(v).sections; section++ {
			v.Query = url.Values{"section": {fmt.Sprint(section)}}
			b := bracketOf(v)
			require.LessOrEqual(t, len(b.rounds), roundsInABracket)
			require.Equal(t, section == 0, b.rounds[len(b.rounds)-1].name == "Final")
			for _, round := range b.rounds {
				for tie := round.first; tie < round.end; tie++ {
					seen[tie]++
					require.Equal(t, 1, seen[tie])
				}
			}
		}
		require.Len(t, seen, len(v.Ties)-1)
	}
}

func TestATournamentsHeadNamesTheOpenRoundsAndTheLeader(t *testing.T) {
	v := league(3, "")
	v.Round, v.Rounds, v.Progress.Ended, v.Standings[0].Points = 1, 7, 3, 2
	head := func() string {
		return regexp.MustCompile(`<[^>]*>`).ReplaceAllString(html(t, tournamentProgress(v)), "")
	}
	require.Contains(t, head(), "Round 1 of 7")
	require.Regexp(t, `p2 +on 2`, head())
	v.Games = append(v.Games, tournaments.Game{Round: 3, Match: "running"}, tournaments.Game{Round: 4, Match: "over", Ended: true}, tournaments.Game{Round: 5})
	require.Contains(t, head(), "Rounds 1–3 of 7")
}

func TestAChatKeepsATurnTogether(t *testing.T) {
	at := new(time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC))
	talk := resource.Talk{
		Activity: resource.Activity{State: resource.Running}, Agents: []string{"ana", "bo", "cy"}, Topic: "tea", Turns: 6, TurnsLeft: 2,
		Cost: resource.Cost{Calls: 2, Tokens: 1200},
		Lines: []resource.Line{
			{Turn: 1, Agent: "ana", Text: "one", SpokenAt: at, SaidAloud: true}, {Turn: 1, Agent: "ana", Text: "two", SpokenAt: at, SaidAloud: true},
			{Turn: 2, Agent: "bo", Passed: true, SpokenAt: at},
			{Turn: 3, Agent: "cy", Text: "three", SpokenAt: at, SaidAloud: true}, {Turn: 3, Agent: "cy", Text: "four", SpokenAt: at},
			{Turn: 4, Agent: "ana", Text: "unspoken"},
		},
	}
	require.Contains(t, reading(t, TalkPage(talk, Visit{})), "Topic: tea ana said aloud 09:00:00 UTC one two bo passed "+
		"cy partly said aloud 09:00:00 UTC three four ana speaks next 3 of 6 turns, 3 left · 2 model calls, 1,200 tokens")
	talk.State, talk.Ending, talk.Detail = resource.Finished, new(resource.EndingInCircles), "they repeated themselves"
	require.Contains(t, reading(t, TalkPage(talk, Visit{})), "Going in circles. They repeated themselves 3 of 6 turns ·")
}
