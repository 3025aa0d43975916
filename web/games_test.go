package web_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

// cardFace matches any way in which a page shows a card.
var cardFace = regexp.MustCompile(`(href="#|of )(clubs|diamonds|hearts|spades)`)

func (s site) tableOf(agent string, ready func(resource.Table) bool) resource.Table {
	return gatewaytest.Until(s.t, func() (resource.TableList, error) { return s.Client.Tables(s.t.Context(), agent, 0) },
		func(list resource.TableList) bool { return len(list.Tables) == 1 && ready(list.Tables[0]) }).Tables[0]
}

// readUntil gives all that a socket is sent, up to the frame that says the phrase.
func (s site) readUntil(conn *websocket.Conn, phrase string) (sent string) {
	for !strings.Contains(words(sent), phrase) {
		for _, patch := range s.frame(conn).Parts {
			sent += patch.HTML
		}
	}
	return sent
}

func TestNoPageOrFrameHoldsAHandBeforeTheShowdown(t *testing.T) {
	for _, venue := range []resource.Venue{resource.VenueGateway, resource.VenueWorld} {
		t.Run(string(venue), func(t *testing.T) {
			s := start(t, gatewaytest.Options{})
			s.AddWorld("ana", "bo")
			s.SetBrain(resource.BrainExternal, "ana", "bo")
			s.SetPolicy("bo", resource.Policy{Accept: resource.AcceptAuto})
			s.SetPolicy("ana", resource.Policy{Accept: resource.AcceptAuto})
			sockets := map[string]*websocket.Conn{
				"/": s.watch("/live", s.bearer()), "/agents/ana": s.watch("/live/agents/ana", s.bearer()), "/agents/bo": s.watch("/live/agents/bo", s.bearer()),
			}
			match, err := s.Client.StartMatch(t.Context(), resource.NewMatch{
				Players: []string{"ana", "bo"}, Play: resource.Play{Game: "poker", MoveTime: 600, Staging: resource.Staging{Venue: venue}},
			}, "")
			require.NoError(t, err)

			var hands [][]int
			for _, name := range match.Players {
				hand := s.tableOf(name, func(table resource.Table) bool { return len(table.Legal) > 0 }).OwnHand
				require.Len(t, hand, 5)
				hands = append(hands, hand)
				for path, conn := range sockets {
					seen := s.readUntil(conn, name+" To move") + s.await(path, name+" To move")
					require.Contains(t, seen, "#card-back")
					require.Empty(t, cardFace.FindString(seen), path)
					for _, hand := range hands {
						require.NotRegexp(t, fmt.Sprintf(`\b%d\D{1,3}%d\D{1,3}%d\D{1,3}%d\D{1,3}%d\b`, hand[0], hand[1], hand[2], hand[3], hand[4]), seen, path)
					}
				}
				s.Submit(name, fmt.Sprintf(`{"verb":"gameMove","args":{"match":%q,"discard":[]}}`, match.PublicID))
			}
			for path, conn := range sockets {
				require.Regexp(t, cardFace, s.readUntil(conn, "Draw poker Finished"), path)
			}
		})
	}
}

func TestATournamentShowsFromStartToEnd(t *testing.T) {
	s := start(t, gatewaytest.Options{})
	var names []string
	for _, account := range s.addMany(16) {
		names = append(names, account.Name)
	}
	hold := func(name string, pace float64, players []string) string {
		started, err := s.Client.StartTournament(t.Context(), resource.NewTournament{
			Name: name, Format: "knockout", Players: players, Play: resource.Play{Game: "poker", Staging: resource.Staging{Venue: resource.VenueGateway, Pace: pace}},
		}, "")
		require.NoError(t, err)
		return started.PublicID
	}
	quick, err := s.Client.Tournament(t.Context(), hold("<b>Quick</b>", 0, names[:2]), gatewaytest.Patience)
	require.NoError(t, err)
	s.await("/", "<b>Quick</b> Finished Draw poker · Knockout", "Pts 1 "+*quick.Winner, *quick.Winner+" won")

	slow := hold("Slow", 60, names)
	s.await("/", "Slow Running, Live", "Round 1 of 4", "8 games in play · 16 entrants", "And 2 more under way", "Quick")
	_, err = s.Client.PauseTournament(t.Context(), slow)
	require.NoError(t, err)
	s.await("/", "Slow Paused")
	_, err = s.Client.CancelTournament(t.Context(), slow)
	require.NoError(t, err)
	require.NotContains(t, s.await("/", "Slow Cancelled"), "Quick")
}
