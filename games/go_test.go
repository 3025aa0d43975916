package games_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

func goAfter(t *testing.T, cells ...int) *games.Go {
	t.Helper()
	game := new(games.Go)
	playCells(t, game, cells...)
	return game
}

func requireForbidden(t *testing.T, game *games.Go, cell int) {
	t.Helper()
	before := *game
	require.NotContains(t, game.Legal(), at(cell))
	require.ErrorIs(t, game.Play(at(cell)), games.ErrIllegalMove)
	require.Equal(t, before, *game)
}

func TestGoCapturesAWholeGroup(t *testing.T) {
	board := goAfter(t, 9, 0, 10, 1, 2).View(0).Board
	require.Equal(t, []int{0, 0, 1}, board[:3])
	require.Zero(t, goAfter(t, 7, 8, 17).View(0).Board[8], "the next row's first point is no liberty")
}

func TestGoForbidsSuicideButNotACapture(t *testing.T) {
	requireForbidden(t, goAfter(t, 1, -1, 9), 0)
	requireForbidden(t, goAfter(t, 2, 1, 9, -1, 10), 0)
	require.Equal(t, []int{2, 0, 2}, goAfter(t, 1, 2, 9, 10, -1, 0).View(0).Board[:3])
}

func TestGoKoMayBeRetakenOnlyAfterAThreat(t *testing.T) {
	game := goAfter(t, 1, 2, 9, 10, 40, 0)
	requireForbidden(t, game, 1)
	playCells(t, game, 80, 79, 1)
	requireForbidden(t, game, 0)
}

func TestGoForbidsALongerCycle(t *testing.T) {
	// Black sends two stones and White takes them. Taking one back would restore the board, though with White to move.
	game := goAfter(t, 1, 3, 9, 10, 80, 11, 2, 0)
	require.Equal(t, []int{2, 0, 0, 2}, game.View(0).Board[:4])
	requireForbidden(t, game, 1)
}

func TestGoScoresAreaWithKomi(t *testing.T) {
	walls := func(black, white int) (cells []int) {
		for row := range games.GoSize {
			cells = append(cells, row*games.GoSize+black, row*games.GoSize+white)
		}
		return cells
	}
	for _, c := range []struct {
		cells  []int
		winner int
		score  string
	}{
		{nil, 1, "W+5.5"},
		{[]int{40}, 0, "B+75.5"},
		{walls(4, 5), 0, "B+3.5"},
		{walls(3, 5), 1, "W+5.5"},                // the middle column is nobody's
		{append(walls(4, 5), 1, 0), 1, "W+32.5"}, // a stone left in Black's corner stands, and spoils the territory
	} {
		requireOutcome(t, goAfter(t, append(c.cells, -1, -1)...), games.Outcome{Winner: c.winner, Reason: "two passes", Score: c.score})
	}
	require.NotEmpty(t, goAfter(t, -1, 0, -1, 1).Legal(), "the passes must be in a row")
}

func TestGoEndsAfter120MovesPassesIncluded(t *testing.T) {
	game := new(games.Go)
	for cell := range 60 {
		playCells(t, game, cell, -1)
	}
	requireOutcome(t, game, games.Outcome{Winner: 0, Reason: "move limit", Score: "B+75.5"})
	require.ErrorIs(t, game.Play(pass), games.ErrIllegalMove)
}

// plainBoard is the rules written the slow way, to check the bit sets against.
type plainBoard [81]int

func (b *plainBoard) breathes(cell int, seen map[int]bool) bool {
	seen[cell] = true
	for _, next := range []int{cell - 9, cell + 9, cell - 1, cell + 1} {
		adjacent := next >= 0 && next < 81 && (next/9 == cell/9 || next%9 == cell%9)
		if adjacent && (b[next] == 0 || b[next] == b[cell] && !seen[next] && b.breathes(next, seen)) {
			return true
		}
	}
	return false
}

func (b *plainBoard) after(cell, stone int) (next plainBoard, legal bool) {
	placed := *b
	placed[cell] = stone
	next = placed
	for other := range placed {
		if placed[other] == 3-stone && !placed.breathes(other, map[int]bool{}) {
			next[other] = 0
		}
	}
	return next, b[cell] == 0 && next.breathes(cell, map[int]bool{})
}

func TestGoAgreesWithThePlainRules(t *testing.T) {
	for seed := range uint64(8) {
		game, random := new(games.Go), rand.New(rand.NewPCG(seed, 0))
		board, seen := plainBoard{}, map[plainBoard]bool{}
		for range 400 {
			if _, over := game.Outcome(); over {
				break
			}
			cell := random.IntN(81)
			next, legal := board.after(cell, game.Turn()+1)
			require.Equal(t, legal && !seen[next], game.Play(at(cell)) == nil)
			if legal && !seen[next] {
				board, seen[next] = next, true
			}
			require.Equal(t, board, plainBoard(game.View(0).Board))
		}
	}
}
