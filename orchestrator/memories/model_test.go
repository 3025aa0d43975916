package memories_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/modeltest"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

func TestAModelIsShownOnlyTheMemoriesChosenForIt(t *testing.T) {
	t.Parallel()
	model, options := modeltest.New(t), roomy
	options.Profiles = map[string]brain.Profile{"sage": model.Asleep()}
	r := enrol(t, gatewaytest.Start(t, options))
	r.AddWorld("Bo")
	r.SetBrain("sage", "Ari", "Bo")
	r.save(note("the first"))
	r.save(note("the second"))
	_, err := r.Client.ChooseMemories(t.Context(), "Ari", 2)
	require.NoError(t, err)

	talk, err := r.Client.StartTalk(t.Context(), resource.NewTalk{
		Agents: []string{"Ari", "Bo"}, Topic: "the past", Turns: 2, Staging: resource.Staging{Venue: resource.VenueGateway},
	}, "")
	require.NoError(t, err)
	_, err = r.Client.Talk(t.Context(), talk.PublicID, gatewaytest.Patience)
	require.NoError(t, err)
	asked := model.Requests()
	require.Contains(t, asked[0].Data, "Private words of the second")
	require.NotContains(t, asked[0].Body, "the first")
	require.NotContains(t, asked[1].Body, "Private words")
}
