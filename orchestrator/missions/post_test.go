package missions

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
)

// The board is full of twins, of which any twelve show before, and any twelve after.
func TestAnEarlierTwinIsNeverTakenForTheNewRequest(t *testing.T) {
	m := &script{Kind: cradle.MissionMessage, Title: "Herbs, <please>", Body: "Two.\nThank you."}
	for seed := range uint64(500) {
		dice := rand.New(rand.NewPCG(seed, 0))
		board := make([]cradle.Mission, 1+dice.IntN(20))
		for i := range board {
			board[i] = cradle.Mission{
				ID: json.RawMessage(strconv.Itoa(i + 1)), Title: "Herbs, please", Body: "Two. Thank…", Mine: true, State: cradle.MissionCourse[1+dice.IntN(4)],
			}
		}
		ours, earlier := &board[len(board)-1], board[:len(board)-1]
		ours.State = cradle.MissionCourse[dice.IntN(2)]
		before := earlier[max(len(earlier)-cradle.BoardSize, 0):]
		p := posting{Cut: len(before) == cradle.BoardSize}
		for _, request := range before {
			p.Earlier = append(p.Earlier, request.Key())
		}
		after := slices.Clone(board)
		dice.Shuffle(len(after), func(i, j int) { after[i], after[j] = after[j], after[i] })
		after = after[:min(len(after), cradle.BoardSize)]

		var want []*cradle.Mission
		if slices.ContainsFunc(after, func(r cradle.Mission) bool { return r.Key() == ours.Key() }) {
			want = append(want, ours)
		}
		require.Equal(t, want, p.candidates(after, m.resembles), "seed %d", seed)
	}
}
