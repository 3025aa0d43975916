package cradle_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func TestABoardIsReadInAnyShapeThatTheManualAllows(t *testing.T) {
	o := cradle.ParseObservation([]byte(`{"missions":[
		{"id":12,"client":"Ari","progress":2,"quantity":"3","mine":true,"log":[{"name":"Bo","text":"Here."}],"tags":["a",{}]},
		{"id":"12","client":{"id":"c1"},"progress":{"have":1},"title":7,"state":"posted"},
		null, "odd"]}`))
	require.Len(t, o.Missions, 4)
	require.Equal(t, cradle.Mission{
		ID: []byte(`12`), Client: "Ari", Progress: 2, Quantity: 3, Mine: true, Letters: []cradle.Letter{{Name: "Bo", Text: "Here."}},
	}, o.Missions[0])
	require.Equal(t, cradle.Mission{ID: []byte(`"12"`), Client: "c1", State: "posted"}, o.Missions[1])
	require.Empty(t, o.Missions[3].Key())

	for observation, whole := range map[string]bool{`{"missions":[]}`: true, `{}`: false, `{"missions":{}}`: false, `{"missions":[1,2,3,4,5,6,7,8,9,10,11,12]}`: false} {
		require.Equal(t, whole, cradle.ParseObservation([]byte(observation)).ShowsWholeBoard(), observation)
	}
}
