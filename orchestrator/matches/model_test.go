package matches_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/modeltest"
	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestHowAModelsMatchEnds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		venue   resource.Venue
		replies []modeltest.Reply
		end     string
	}{
		"it corrects itself": {resource.VenueGateway, []modeltest.Reply{modeltest.Illegal, modeltest.Prose, modeltest.Good, modeltest.Throttled("0")}, "finished WON"},
		"it never does":      {resource.VenueGateway, []modeltest.Reply{modeltest.Illegal, modeltest.Prose, modeltest.Illegal}, "finished BRAIN_FAILED"},
		"it hangs":           {resource.VenueWorld, []modeltest.Reply{modeltest.Hang}, "failed AI_UNAVAILABLE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := modeltest.New(t)
			profile := model.Asleep()
			if model.Queue(c.replies...); c.venue == resource.VenueWorld {
				profile.Timeout = time.Second
			}
			g := gatewaytest.Start(t, gatewaytest.Options{Sandbox: sandbox.Options{Limits: gatewaytest.Roomy}, Profiles: map[string]brain.Profile{"sage": profile}})
			sage := g.AddWorld("Sage", "Bot")[0]
			g.SetBrain("sage", "Sage")
			request := resource.NewMatch{Players: []string{"Sage", "Bot"}}
			request.Game, request.Venue = "connect4", c.venue
			match, err := g.Client.StartMatch(t.Context(), request, "")
			require.NoError(t, err)
			match, err = g.Client.Match(t.Context(), match.PublicID, gatewaytest.Patience)
			require.NoError(t, err)
			require.Equal(t, c.end, fmt.Sprint(match.State, " ", *match.Reason), match.Detail)

			story, err := g.Client.InspectActivity(t.Context(), resource.Matches, match.PublicID)
			require.NoError(t, err)
			calls := 0
			for _, step := range story.Steps {
				if step.Decision != nil {
					calls += step.Decision.Cost.Calls
				}
			}
			require.Len(t, model.Requests(), calls, "the inspector accounts for every call")
			switch *match.Reason {
			case "BRAIN_FAILED":
				require.Empty(t, match.Moves, "no move is taken from prose")
			case "AI_UNAVAILABLE":
				require.Nil(t, match.Winner)
				gatewaytest.Until(t, func() (int, error) { return g.Ledger(sage).Releases, nil }, func(releases int) bool { return releases > 0 })
			}
		})
	}
}

func TestAModelsReasonAtPokerIsShownOnlyAfterTheGame(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t)
	g := gatewaytest.Start(t, gatewaytest.Options{Profiles: map[string]brain.Profile{"sage": model.Asleep()}})
	g.AddWorld("Sage", "Slow")
	g.SetBrain("sage", "Sage")
	g.SetBrain(resource.BrainExternal, "Slow")
	g.SetPolicy("Slow", resource.Policy{Accept: resource.AcceptAuto})
	request := resource.NewMatch{Players: []string{"Sage", "Slow"}}
	request.Game, request.Venue = "poker", resource.VenueGateway
	match, err := g.Client.StartMatch(t.Context(), request, "")
	require.NoError(t, err)
	story := func() (string, error) {
		inspection, err := g.Client.InspectActivity(t.Context(), resource.Matches, match.PublicID)
		return string(cradle.Encode(inspection)), err
	}
	require.NotContains(t, gatewaytest.Until(t, story, func(told string) bool { return strings.Contains(told, "1 call") }), modeltest.Reason)
	_, err = g.Client.CancelMatch(t.Context(), match.PublicID)
	require.NoError(t, err)
	gatewaytest.Until(t, story, func(told string) bool { return strings.Contains(told, modeltest.Reason) })
}
