package games_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/games"
)

func TestPauseStopsAnySearch(t *testing.T) {
	for _, name := range games.Names() {
		rules, _ := games.Lookup(name)
		game, pauses := rules.New(games.Deal{}), 0
		budget := games.Budget{Work: time.Hour, Pause: func() bool { pauses++; return pauses == 3 }}
		_, found := games.Search(game, game.Legal(), budget)
		if rules.Hidden {
			require.False(t, found, "a search must not see the other hand")
			_, found = games.BestDiscard(game.View(0).OwnHand, game.Legal(), budget)
		}
		require.True(t, found, name)
		require.Equal(t, 3, pauses, name)
	}
}

func TestAResumedPositionHasTheBoardAndTheMovesOfTheRealOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, _ := games.Lookup(rapid.SampledFrom([]string{"chess", "connect4", "go", "gomoku", "reversi"}).Draw(t, "game"))
		game := rules.New(games.Deal{})
		for plies := rapid.IntRange(0, 60).Draw(t, "plies"); plies > 0 && len(game.Legal()) > 0; plies-- {
			require.NoError(t, game.Play(rapid.SampledFrom(game.Legal()).Draw(t, "move")))
		}
		view, legal := game.View(game.Turn()), game.Legal()
		if len(legal) == 0 {
			return
		}
		resumed, ok := rules.Resume(view, game.Turn(), legal)
		require.True(t, ok)
		require.Equal(t, view, resumed.View(game.Turn()))
		moves := resumed.Legal()
		if rules.Name == "go" { // a board does not show a ko
			moves = slices.DeleteFunc(moves, func(m games.Move) bool { return !slices.ContainsFunc(legal, m.Equal) })
		}
		require.Equal(t, legal, moves)
	})
}

func TestAResumedChessPositionTakesItsRightsFromTheOfferedMoves(t *testing.T) {
	rules, _ := games.Lookup("chess")
	game := games.NewChess()
	want := map[int]string{8: " w K d6 ", 9: " b k - "}
	for ply, squares := range [][2]int{{52, 36}, {12, 20}, {36, 28}, {6, 23}, {62, 45}, {5, 12}, {61, 52}, {11, 27}, {48, 40}} {
		require.NoError(t, game.Play(games.Move{From: &squares[0], To: &squares[1]}))
		if rights, checked := want[ply+1]; checked {
			resumed, ok := rules.Resume(game.View(0), game.Turn(), game.Legal())
			require.True(t, ok)
			require.Contains(t, resumed.(*games.Chess).FEN(), rights)
		}
	}
}

func TestNoBoardUpsetsASearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, _ := games.Lookup(rapid.SampledFrom(games.Names()).Draw(t, "game"))
		view := rules.New(games.Deal{}).View(0)
		for range rapid.IntRange(0, 40).Draw(t, "changes") {
			at := rapid.IntRange(0, 224).Draw(t, "at")
			if view.Board != nil {
				view.Board[at%len(view.Board)] = rapid.IntRange(0, 2).Draw(t, "cell")
			} else if view.Pieces != nil {
				view.Pieces[at%64] = rapid.SampledFrom([]string{"", "", "", "Q", "q", "P", "p", "N", "r", "K", "KQ"}).Draw(t, "piece")
			}
		}
		if game, ok := rules.Resume(view, rapid.IntRange(-1, 2).Draw(t, "seat"), nil); ok {
			strange := []games.Move{{}, {At: new(-1)}, {Column: new(99)}, {From: new(1)}, {Discard: []int{7}}}
			index, found := games.Search(game, append(strange, game.Legal()...), games.Budget{Work: 100 * time.Microsecond})
			require.True(t, found)
			require.GreaterOrEqual(t, index, len(strange))
		}
	})
}
