package web

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/stretchr/testify/require"

	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

func TestABoardKeepsItsPlaceAndOutlastsItsGame(t *testing.T) {
	end := time.Now()
	shown := []templates.Activity{
		{Activity: resource.Activity{PublicID: "a", State: resource.Finished, EndedAt: &end}}, {Activity: resource.Activity{PublicID: "b", State: resource.Running}},
	}
	for _, c := range []struct {
		wanted, placed string
		later          time.Duration
	}{
		{"b c", "a b", 0}, {"b c", "c b", linger}, {"b c d", "a b c", 0}, {"c d", "c b", linger}, {"a b", "a b", linger}, {"b", "b", linger},
	} {
		var ids []string
		for _, a := range placeBoards(shown, strings.Fields(c.wanted), end.Add(c.later)) {
			ids = append(ids, a.PublicID)
		}
		require.Equal(t, c.placed, strings.Join(ids, " "), "%+v", c)
	}
}

func TestAFailedDrawingIsNotGivenAgain(t *testing.T) {
	failure, draws := errors.New("down"), 0
	draw := unhurried(func(context.Context) (templ.Component, error) { draws++; return templ.NopComponent, failure })
	for range 2 {
		_, err := draw(t.Context())
		require.ErrorIs(t, err, failure)
	}
	require.Equal(t, 2, draws)
}
