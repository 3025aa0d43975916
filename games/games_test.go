package games_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

var pass = games.Move{Pass: true}

func at(cell int) games.Move { return games.Move{At: &cell} }

func rulesOf(t testing.TB, name string) games.Rules {
	rules, err := games.Lookup(name)
	require.NoError(t, err)
	return rules
}

func inEveryGame(t *testing.T, test func(*testing.T, games.Rules)) {
	for _, name := range games.Names() {
		t.Run(name, func(t *testing.T) { test(t, rulesOf(t, name)) })
	}
}

// playCells plays each cell in turn, and passes for -1.
func playCells(t *testing.T, game games.Game, cells ...int) {
	t.Helper()
	for i, cell := range cells {
		move := at(cell)
		if cell < 0 {
			move = pass
		}
		require.NoError(t, game.Play(move), "move %d, at %d", i+1, cell)
	}
}

func requireOutcome(t *testing.T, game games.Game, want games.Outcome) {
	t.Helper()
	outcome, over := game.Outcome()
	require.True(t, over)
	require.Equal(t, want, outcome)
	require.Empty(t, game.Legal())
}

// randomGame plays a seeded game to its end.
func randomGame(t testing.TB, rules games.Rules, seed uint64) (games.Game, []games.Move) {
	game, random := rules.New(games.Deal{byte(seed)}), rand.New(rand.NewPCG(seed, 0))
	var moves []games.Move
	for legal := game.Legal(); len(legal) > 0; legal = game.Legal() {
		require.Equal(t, len(moves)%2, game.Turn())
		require.Less(t, len(moves)/2, rules.MovesEach)
		moves = append(moves, legal[random.IntN(len(legal))])
		require.NoError(t, game.Play(moves[len(moves)-1]))
	}
	return game, moves
}

// perft counts the lines of play of exactly that many plies.
func perft[Position any, Game interface {
	*Position
	games.Game
}](t *testing.T, game Game, plies int) (lines int) {
	legal := game.Legal()
	if plies == 1 {
		return len(legal)
	}
	for _, move := range legal {
		next := Game(new(*game))
		require.NoError(t, next.Play(move))
		lines += perft(t, next, plies-1)
	}
	return lines
}

func TestAnUnknownGameIsToldTheKnownOnes(t *testing.T) {
	_, err := games.Lookup("draughts")
	require.EqualError(t, err, "must be one of: chess, connect4, go, gomoku, poker, reversi")
}

func TestMovesAreWrittenAsCradleWritesThem(t *testing.T) {
	var read []games.Move
	for text, move := range map[string]games.Move{
		`{}`: {}, `{"at":0}`: at(0), `{"at":1}`: at(1), `{"column":0}`: {Column: new(0)}, `{"pass":true}`: pass,
		`{"discard":[]}`: {Discard: []int{}}, `{"discard":[0,4]}`: {Discard: []int{0, 4}},
		`{"from":8,"to":0}`: uci("a7a8"), `{"from":8,"to":0,"promotion":"n"}`: uci("a7a8n"),
	} {
		written, err := json.Marshal(move)
		require.NoError(t, err)
		require.Equal(t, text, string(written))
		var back games.Move
		require.NoError(t, json.Unmarshal(written, &back))
		require.True(t, back.Equal(move), text)
		require.False(t, slices.ContainsFunc(read, back.Equal), text)
		read = append(read, back)
	}
}

func TestRandomPlayEndsWithinMovesEachAndReplays(t *testing.T) {
	inEveryGame(t, func(t *testing.T, rules games.Rules) {
		for seed := range uint64(6) {
			game, moves := randomGame(t, rules, seed)
			outcome, _ := game.Outcome()
			require.NotEmpty(t, outcome.Reason)

			replayed, err := rules.Replay(games.Deal{byte(seed)}, append(moves, moves[0]))
			require.ErrorIs(t, err, games.ErrIllegalMove)
			requireOutcome(t, replayed, outcome)
			require.Equal(t, game.View(0), replayed.View(0))
			require.Equal(t, rules.Columns*rules.Rows, len(game.View(0).Board)+len(game.View(0).Pieces))
		}
	})
}

// nearMisses are moves that differ from a legal one in one field.
func nearMisses(legal games.Move, random *rand.Rand) (moves []games.Move) {
	number := func() *int { return new(random.IntN(1<<random.IntN(10)) - 1) }
	for _, change := range []func(*games.Move){
		func(m *games.Move) { m.At = number() },
		func(m *games.Move) { m.Column = number() },
		func(m *games.Move) { m.From = number() },
		func(m *games.Move) { m.To = number() },
		func(m *games.Move) { m.To = nil },
		func(m *games.Move) { m.Promotion = "q" },
		func(m *games.Move) { m.Pass = !m.Pass },
		func(m *games.Move) { m.Discard = []int{} },
		func(m *games.Move) { m.Discard = []int{*number(), *number()} },
		func(m *games.Move) { *m = pass },
		func(m *games.Move) { *m = games.Move{} },
	} {
		moves = append(moves, legal)
		change(&moves[len(moves)-1])
	}
	return moves
}

func TestAMoveThatIsNotListedIsRefusedAndChangesNothing(t *testing.T) {
	inEveryGame(t, func(t *testing.T, rules games.Rules) {
		for seed := range uint64(3) {
			_, moves := randomGame(t, rules, seed)
			game, twin, random := rules.New(games.Deal{}), rules.New(games.Deal{}), rand.New(rand.NewPCG(seed, 1))
			for _, move := range moves {
				legal := game.Legal()
				for _, miss := range nearMisses(move, random) {
					if !slices.ContainsFunc(legal, miss.Equal) {
						require.Equal(t, games.ErrIllegalMove, game.Play(miss))
					}
				}
				require.NoError(t, game.Play(move))
				require.NoError(t, twin.Play(move))
				require.Equal(t, twin.View(0), game.View(0))
			}
			require.Equal(t, twin, game)
		}
	})
}

func TestInferFindsTheMoveFromTheBoard(t *testing.T) {
	inEveryGame(t, func(t *testing.T, rules games.Rules) {
		for seed := range uint64(2) {
			_, moves := randomGame(t, rules, seed)
			game := rules.New(games.Deal{})
			for i, move := range moves {
				require.NoError(t, game.Play(move))
				if i%9 > 1 && !move.Pass {
					continue
				}
				found, ok := rules.Infer(moves[:i], game.View(games.Spectator))
				require.Equal(t, !rules.Hidden, ok)
				require.Equal(t, ok, found.Equal(move))
			}
		}
	})
}

func TestInferFindsNothingWhereNoOneMoveFits(t *testing.T) {
	rules := rulesOf(t, "gomoku")
	game := rules.New(games.Deal{})
	unchanged := game.View(0)
	playCells(t, game, 0, 1)
	for _, seen := range []games.View{{}, unchanged, game.View(0)} {
		_, ok := rules.Infer(nil, seen)
		require.False(t, ok)
	}
	_, ok := rules.Infer([]games.Move{at(0), at(0)}, game.View(0))
	require.False(t, ok, "the moves so far are illegal")
}

func TestGamesShareNothingThatTheyWrite(t *testing.T) {
	inEveryGame(t, func(t *testing.T, rules games.Rules) {
		var views [4]games.View
		var players sync.WaitGroup
		for i := range views {
			players.Go(func() {
				game, _ := randomGame(t, rules, 1)
				views[i] = game.View(0)
			})
		}
		players.Wait()
		for _, view := range views[1:] {
			require.Equal(t, views[0], view)
		}
	})
}

func BenchmarkReplay(b *testing.B) {
	for _, name := range games.Names() {
		b.Run(name, func(b *testing.B) {
			rules := rulesOf(b, name)
			_, moves := randomGame(b, rules, 1)
			for b.Loop() {
				_, err := rules.Replay(games.Deal{}, moves)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(len(moves)), "plies")
		})
	}
}
