package client_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/client"
	"cradle-gateway/resource"
)

func TestATalkCutAtAnyByteGivesEachLineOnce(t *testing.T) {
	t.Parallel()
	var cut atomic.Int64
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		after, _ := strconv.Atoi(r.Header.Get("Last-Event-ID"))
		rest := ": quiet\n\n"
		for id := after + 1; id <= 3; id++ {
			rest += fmt.Sprintf("id: %d\nevent: line\ndata: {\"turn\":%[1]d}\n\n", id)
		}
		rest += "event: end\ndata: {\"ending\":\"finished\"}\n\n"
		_, _ = io.WriteString(w, rest[:min(int64(len(rest)), cut.Swap(1<<20))])
	})
	for seed := range 12 {
		cut.Store(rapid.Int64Range(0, 150).Example(seed))
		var turns []int
		losses := 0
		talk, err := c.FollowTalk(t.Context(), "t", func(l resource.Line) { turns = append(turns, l.Turn) }, func(error) { losses++ })
		require.NoError(t, err)
		require.Equal(t, []int{1, 2, 3}, turns)
		require.Equal(t, resource.EndingFinished, *talk.Ending)
		require.Equal(t, 1, losses)
	}

	_, err := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, revoked) }).FollowTalk(t.Context(), "t", nil, nil)
	require.Equal(t, resource.Unauthenticated, client.CodeOf(err))
}
