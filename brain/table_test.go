package brain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/games"
)

func newBrains(t testing.TB, profiles map[string]brain.Profile) *brain.Brains {
	brains, err := brain.New(profiles)
	require.NoError(t, err)
	t.Cleanup(brains.Close)
	return brains
}

// sight is what a table lets its players know.
type sight struct{ moves, board bool }

var (
	everything = sight{moves: true, board: true}
	boardOnly  = sight{board: true}
)

// table referees a game between two brains.
type table struct {
	games.Game
	rules games.Rules
	moves []games.Move
	sight sight
	seed  uint64
}

func newTable(t testing.TB, game string, seed uint64, sees sight, moves ...games.Move) *table {
	rules, err := games.Lookup(game)
	require.NoError(t, err)
	position, err := rules.Replay(games.Deal{byte(seed), byte(seed >> 8)}, moves)
	require.NoError(t, err)
	return &table{Game: position, rules: rules, moves: moves, sight: sees, seed: seed}
}

func (tb *table) question() brain.Question {
	q := brain.Question{Game: tb.rules.Name, Seat: tb.Turn(), Legal: tb.Legal(), Seed: tb.seed}
	if tb.sight.moves && !tb.rules.Hidden {
		q.Moves, q.Followed = tb.moves, true
	}
	if tb.sight.board {
		q.View = tb.View(q.Seat)
	}
	return q
}

func ask(t testing.TB, brains *brain.Brains, name string, q brain.Question) games.Move {
	choice, err := brains.Move(t.Context(), name, q)
	require.NoError(t, err)
	return q.Legal[choice.Index]
}

func (tb *table) step(t testing.TB, brains *brain.Brains, name string) {
	move := ask(t, brains, name, tb.question())
	require.NoError(t, tb.Play(move))
	tb.moves = append(tb.moves, move)
}

// finish seats one brain by the seed's parity, and gives its result: 1, 0 or -1.
func (tb *table) finish(t testing.TB, brains *brain.Brains, name, rival string) int {
	seat := int(tb.seed % 2)
	for {
		outcome, over := tb.Outcome()
		switch {
		case over:
			return map[int]int{seat: 1, 1 - seat: -1}[outcome.Winner]
		case tb.Turn() == seat:
			tb.step(t, brains, name)
		default:
			tb.step(t, brains, rival)
		}
	}
}
