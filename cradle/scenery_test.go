package cradle_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

func TestABagIsReadInAnyShape(t *testing.T) {
	herbs := cradle.Amounts{{Name: "약초", Value: "2"}}
	for bag, want := range map[string]cradle.Amounts{
		`{"약초":2}`: herbs, `[{"name":"약초","count":2}]`: herbs, `[{"key":"약초","value":2},null,{}]`: herbs,
		`["약초"]`: {{Name: "약초"}}, `7`: nil, `null`: nil,
	} {
		scenery := cradle.ParseScenery([]byte(`{"bag":` + bag + `,"gp":30}`))
		require.Equal(t, want, scenery.Bag, bag)
		require.Equal(t, cradle.ID("30"), scenery.GP, "an odd shape costs only itself")
	}
}

func TestASightingAlwaysHasAName(t *testing.T) {
	var names []string
	for _, s := range cradle.ParseScenery([]byte(`{"here":{"people":["c1",{"id":2,"name":"소라","busy":"yes"},{"uid":9,"thing":"bed"}]}}`)).Here.People {
		names = append(names, s.Called())
	}
	require.Equal(t, []string{"c1", "소라", "bed"}, names)
	require.Zero(t, cradle.ParseScenery(nil))
}
