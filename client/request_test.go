package client_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/resource"
)

func TestOnlyTheLastFilteredPageIsShort(t *testing.T) {
	// The filter has a letter for each agent, y where it fits. One reply looks through three at most.
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fits, list := r.FormValue("q"), resource.AgentList{}
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		at, _ := strconv.Atoi(r.FormValue("cursor"))
		for end := min(at+3, len(fits)); at < end && len(list.Agents) < limit; at++ {
			if fits[at] == 'y' {
				list.Agents = append(list.Agents, resource.Agent{Pending: at})
			}
		}
		if at < len(fits) {
			list.NextCursor = new(strconv.Itoa(at))
		}
		_ = json.NewEncoder(w).Encode(list)
	})
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		filter := resource.AgentFilter{Search: rapid.StringMatching(`(y|nnnn|n){0,6}`).Draw(t, "fits")}
		want, got := []resource.Agent{}, []resource.Agent{}
		for at, fit := range filter.Search {
			if fit == 'y' {
				want = append(want, resource.Agent{Pending: at})
			}
		}
		for page := (resource.Page{Limit: rapid.IntRange(1, 4).Draw(t, "limit")}); ; {
			list, err := c.FindAgents(ctx, filter, page)
			require.NoError(t, err)
			if got = slices.Concat(got, list.Agents); list.NextCursor == nil {
				break
			}
			require.Len(t, list.Agents, page.Limit)
			page.Cursor = *list.NextCursor
		}
		require.True(t, slices.EqualFunc(want, got, func(a, b resource.Agent) bool { return a.Pending == b.Pending }), "%v", got)
		all, err := c.AllAgents(ctx, filter)
		require.NoError(t, err)
		require.Equal(t, want, all.Agents)
	})
}
