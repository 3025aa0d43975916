package activity

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

func TestWhereTwoMeetInAWorldUnlikeTheManuals(t *testing.T) {
	const both, verbs = `"places":[{"scene":"plaza"},{"scene":"garden"}]`, `"verbs":["talk","rest"],`
	for name, c := range map[string]struct {
		table        bool
		rest, second string
		want         string
	}{
		"a talk, at a place that both are offered": {false, both, "garden", "plaza"},
		"a talk, where they stand, with no move":   {false, verbs + both, "plaza", "plaza"},
		"a talk, apart, with no move":              {false, verbs + both, "garden", "the gateway"},
		"a talk, with no place in common":          {false, `"places":[{"scene":""}]`, "garden", "the gateway"},
		"a game, with no table":                    {true, both, "plaza", "the gateway"},
		"a game, with no places listed":            {true, `"places":7`, "plaza", "f1"},
	} {
		s := &Stage{Record: &Record{}, needs: Needs{Verbs: []string{cradle.VerbMove, cradle.VerbTalk}, Table: c.table}}
		s.Venue = resource.VenueAuto
		for _, who := range []string{`{"id":"a","scene":"plaza"}`, `{"id":"b","scene":"` + c.second + `"}`} {
			sight := cradle.ParseObservation([]byte(`{"agent":` + who + `,"speech":{"stream":"one"},` + c.rest + `}`))
			s.Actors = append(s.Actors, Actor{Agent: &orchestrator.Agent{}, Sight: sight})
		}
		s.chooseVenue()
		where := "the gateway"
		if s.Venue == resource.VenueWorld {
			where = s.pickScene()
		}
		require.Equal(t, c.want, where, name)
	}
}
