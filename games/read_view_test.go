package games_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

func raw(t *testing.T, value any) json.RawMessage {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return data
}

func rowsOf[T any](cells []T, columns int) [][]T { return slices.Collect(slices.Chunk(cells, columns)) }

func requireRead(t *testing.T, rules games.Rules, want games.View, board any) {
	t.Helper()
	view, ok := rules.ReadView(raw(t, board), nil, nil)
	require.Equal(t, want, view, "%s", raw(t, board))
	require.Equal(t, want.Board != nil || want.Pieces != nil, ok)
}

func TestCellBoardsAreReadFlatOrByRows(t *testing.T) {
	for _, name := range []string{"connect4", "go", "gomoku", "reversi"} {
		rules := rulesOf(t, name)
		game, _ := randomGame(t, rules, 1)
		view := game.View(games.Spectator)
		requireRead(t, rules, view, view.Board)
		requireRead(t, rules, view, rowsOf(view.Board, rules.Columns))
		for _, board := range []any{
			nil, "board", []int{}, view.Board[1:], append(view.Board[1:], 3), rowsOf(view.Board, rules.Columns-1), map[string]any{"cells": view.Board},
		} {
			requireRead(t, rules, games.View{}, board)
		}
	}
}

func TestAChessBoardIsReadInItsLikelyShapes(t *testing.T) {
	rules, game := rulesOf(t, "chess"), chessAfter(t, chessStart, 0, "e2e4 c7c5 g1f3")
	view := game.View(games.Spectator)
	withEmpty := func(empty any) (squares []any) {
		for _, piece := range view.Pieces {
			if squares = append(squares, piece); piece == "" {
				squares[len(squares)-1] = empty
			}
		}
		return squares
	}
	for _, empty := range []any{nil, "", ".", " ", 0} {
		requireRead(t, rules, view, withEmpty(empty))
		requireRead(t, rules, view, rowsOf(withEmpty(empty), 8))
	}
	ranks := []string{"rnbqkbnr", "pp.ppppp", "........", "..p.....", "....P...", ".....N..", "PPPP.PPP", "RNBQKB.R"}
	line := strings.Join(ranks, "")
	for _, board := range []any{ranks, line, strings.ReplaceAll(line, ".", " "), game.FEN(), strings.Fields(game.FEN())[0]} {
		requireRead(t, rules, view, board)
	}
	for _, board := range []any{
		nil, 7, "", line[1:], ranks[1:], make([]int, 64), withEmpty("x"), withEmpty(1), withEmpty(map[string]any{}), withEmpty([]int{}),
		map[string]any{"squares": view.Pieces}, strings.ToUpper(line), "k7/8/8/8/8/8/8/K6왕", "k8/7/8/8/8/8/8/K7",
	} {
		requireRead(t, rules, games.View{}, board)
	}
}

func TestPokerHandsAreReadEachByItself(t *testing.T) {
	const hidden = `[[-1,-1,-1,-1,-1],[-1,-1,-1,-1,-1]]`
	faceDown, own := games.NewPoker(games.Deal{}).View(games.Spectator).Hands, []int{0, 12, 13, 50, 51}
	for _, c := range []struct {
		hands, own string
		want       games.View
	}{
		{hidden, `[0,12,13,50,51]`, games.View{Hands: faceDown, OwnHand: own}},
		{`[[0,12,13,50,51],[null,null,null,null,null]]`, ``, games.View{Hands: [][]int{own, faceDown[1]}}},
		{`-1`, `[0,12,13,50,51]`, games.View{OwnHand: own}},
		{hidden, `[0,0,1,2,3]`, games.View{Hands: faceDown}},
		{`[[0,1,2,3,4],[5,6,7,8,52]]`, `[1,2,3,4,null]`, games.View{}},
		{``, `["As","Kd","2c","3c","4c"]`, games.View{}},
	} {
		view, ok := rulesOf(t, "poker").ReadView(nil, []byte(c.hands), []byte(c.own))
		require.Equal(t, c.want, view, "%s %s", c.hands, c.own)
		require.Equal(t, c.want.Hands != nil || c.want.OwnHand != nil, ok)
	}
}
