package web

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/resource"
)

// archive is a list of tournaments, newest first, that counts what is read of it. Each one's ID is its index.
type archive struct {
	all           []resource.Tournament
	pages, wholes int
}

func (a *archive) Get(_ context.Context, id string, _ time.Duration) (resource.Tournament, error) {
	a.wholes++
	i, err := strconv.Atoi(id)
	whole := a.all[i]
	whole.Standings = []resource.Standing{{Played: whole.Progress.Ended}}
	return whole, err
}

func (a *archive) List(_ context.Context, _ resource.ActivityFilter, page resource.Page) ([]resource.Tournament, *string, error) {
	a.pages++
	from, err := page.Place()
	rest := slices.Clone(a.all[from:])
	if len(rest) <= page.Limit {
		return rest, nil, err
	}
	return rest[:page.Limit], resource.CursorAt(from + int64(page.Limit)), err
}

func TestStandingsAreReadOnlyWhenATournamentMovesOn(t *testing.T) {
	source, now := &archive{all: make([]resource.Tournament, 50)}, time.Now()
	for i := range source.all {
		source.all[i].Activity = resource.Activity{PublicID: strconv.Itoa(i), State: resource.Finished, EndedAt: new(now.Add(-time.Duration(i+1) * time.Hour))}
	}
	old := &source.all[25]
	old.State, old.EndedAt = resource.Running, nil
	board := noticeboard{source: source}
	expect := func(pages, wholes int, ids ...string) resource.Tournament {
		t.Helper()
		source.pages, source.wholes = 0, 0
		shown, err := board.read(t.Context())
		require.NoError(t, err)
		require.True(t, slices.EqualFunc(shown, ids, func(s resource.Tournament, id string) bool { return s.PublicID == id }), "%v", shown)
		require.Equal(t, [2]int{pages, wholes}, [2]int{source.pages, source.wholes})
		return shown[len(shown)-1]
	}

	expect(5, 2, "0", "25")
	old.Paused = true
	require.True(t, expect(3, 0, "0", "25").Paused)
	old.Progress.Ended++
	require.Equal(t, 1, expect(3, 1, "0", "25").Standings[0].Played)
	old.State, old.EndedAt = resource.Cancelled, &now
	expect(3, 1, "25")
	require.Len(t, expect(3, 0, "25").Standings, 1)
}
