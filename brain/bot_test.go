package brain_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/games"
)

func TestTheSeedFixesTheGame(t *testing.T) {
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		opening := func(seed uint64) string {
			tb := newTable(t, game, seed, everything)
			for len(tb.moves) < 6 && len(tb.Legal()) > 0 {
				tb.step(t, brains, "bot")
			}
			moves, err := json.Marshal(tb.moves)
			require.NoError(t, err)
			return string(moves)
		}
		first := opening(0)
		require.Equal(t, first, opening(0))
		require.True(t, slices.ContainsFunc([]uint64{1, 2, 3, 4}, func(seed uint64) bool { return opening(seed) != first }))
	})
}

func TestTheBotWinsFromTheBoardAlone(t *testing.T) {
	if !*full {
		t.Skip("it needs -full")
	}
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		if game == "poker" {
			return // which is always played so
		}
		for seed := range uint64(4) {
			require.Equal(t, 1, newTable(t, game, seed, boardOnly).finish(t, brains, "bot", "bot-random"))
		}
	})
}

func TestTheBotPlaysFromLegalWhenItCanReadNothing(t *testing.T) {
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		tb := newTable(t, game, 0, sight{})
		tb.finish(t, brains, "bot", "bot-hard")
		require.Empty(t, tb.Legal())

		q := newTable(t, game, 0, everything).question()
		q.Legal = []games.Move{{Promotion: "unknown"}}
		require.Equal(t, q.Legal[0], ask(t, brains, "bot", q))

		q.View = games.View{Board: []int{7}, Pieces: []string{"?"}, OwnHand: []int{0, 0, -1, 99, 3}}
		q.Moves, q.Followed = q.Legal, true
		require.Equal(t, q.Legal[0], ask(t, brains, "bot", q))
	})
}

func TestTheTablesListOutranksTheRules(t *testing.T) {
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		q := newTable(t, game, 0, everything).question()
		favourite := ask(t, brains, "bot", q)
		q.Legal = slices.DeleteFunc(q.Legal, favourite.Equal)
		require.NotEqual(t, favourite, ask(t, brains, "bot", q))
	})
}

// drawn reads a board from rows of text, in which a dot is empty.
func drawn(t *testing.T, game string, seat int, rows ...string) brain.Question {
	q := brain.Question{Game: game, Seat: seat}
	for _, cell := range strings.Join(rows, "") {
		if game == "chess" {
			q.View.Pieces = append(q.View.Pieces, strings.Trim(string(cell), "."))
		} else {
			q.View.Board = append(q.View.Board, strings.IndexRune(".xo", cell))
		}
	}
	rules, _ := games.Lookup(game)
	position, ok := rules.Resume(q.View, seat, nil)
	require.True(t, ok)
	q.Legal = position.Legal()
	return q
}

// promotionMate is won at once by c7-c8, which this table lists with no piece named.
func promotionMate(t *testing.T) (brain.Question, games.Move) {
	q := drawn(t, "chess", 0, "k.......", "..P.....", ".K......", strings.Repeat(".", 40))
	mate := games.Move{From: new(10), To: new(2)}
	q.Legal = append(slices.DeleteFunc(q.Legal, func(m games.Move) bool { return m.Promotion != "" }), mate)
	return q, mate
}

func TestTheBotFindsTheMove(t *testing.T) {
	empty := func(cells int) string { return strings.Repeat(".", cells) }
	holding := func(cards ...int) brain.Question {
		return brain.Question{Game: "poker", View: games.View{OwnHand: cards}, Legal: new(games.Poker).Legal()}
	}
	promoting, mate := promotionMate(t)
	type puzzle struct {
		q    brain.Question
		want games.Move
	}
	puzzles := map[string][]puzzle{
		"chess": {
			{promoting, mate},
			{drawn(t, "chess", 1, "......k.", ".....ppp", empty(8), "r..Q....", empty(16), ".....PPP", "......K."), games.Move{From: new(24), To: new(56)}},
		},
		"connect4": {{drawn(t, "connect4", 1, empty(28), "oo.....", "xxx...."), games.Move{Column: new(3)}}},
		"gomoku":   {{drawn(t, "gomoku", 1, "xxxx", empty(101), "...ooo", empty(114)), games.Move{At: new(4)}}},
		"go": {
			{drawn(t, "go", 0, ".x.xxo.o.", strings.Repeat("xxxxxoooo", 8)), games.Move{Pass: true}},
			{drawn(t, "go", 1, ".x.xxo.o.", strings.Repeat("xxxxxoooo", 8)), games.Move{Pass: true}},
		},
		"reversi": {{drawn(t, "reversi", 0, ".ooox...", "...x....", "...ox...", "...xo...", empty(32)), games.Move{At: new(0)}}},
		"poker": {
			{holding(0, 2, 4, 6, 9), games.Move{Discard: []int{}}},
			{holding(5, 18, 0, 27, 41), games.Move{Discard: []int{2, 3, 4}}},
		},
	}
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		for _, p := range puzzles[game] {
			for p.q.Seed = range 3 {
				require.Equal(t, p.want, ask(t, brains, "bot", p.q))
			}
		}
	})
}
