package pairing

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSwissPairsTheTopHalfOfAScoreGroupWithTheBottom(t *testing.T) {
	r := newRun(t, Config{Format: Swiss, Entrants: 9}, 0).play()
	require.Equal(t, []Pair{{0, 4}, {5, 1}, {2, 6}, {7, 3}, {8, NoOne}}, r.pairs(1))

	r = newRun(t, Config{Format: Swiss, Entrants: 8}, 0).play(FirstWins, SecondWins, FirstWins, SecondWins)
	require.Equal(t, []Pair{{3, 0}, {1, 2}, {4, 7}, {6, 5}}, r.pairs(2))
}

func TestUnplayedGamesGiveNoColour(t *testing.T) {
	r := newRun(t, Config{Format: Swiss, Entrants: 9}, 0).play(FirstWinsByForfeit, Void, DoubleForfeit, Draw)
	var due []int
	for _, e := range r.entrants {
		due = append(due, e.due())
	}
	require.Equal(t, []int{0, 0, 0, dueToBalance, 0, 0, 0, -dueToBalance, 0}, due)
}

func TestEveryAcceptedSwissCanBeCompleted(t *testing.T) {
	t.Parallel()
	complete := func(n, rounds, seed int) {
		r := newRun(t, Config{Format: Swiss, Entrants: n, Rounds: rounds}, seed)
		r.results = anyResults
		r.finish().checkRules()
	}
	for n := 2; n <= 14; n++ {
		for rounds := n / 2; rounds < seats(n); rounds++ {
			for seed := range 60 / n {
				complete(n, rounds, seed)
			}
		}
	}
	for _, size := range [][2]int{{23, 23}, {30, 15}, {65, 34}, {66, 65}} {
		complete(size[0], size[1], 0)
	}
}

func TestSwissBalancesColoursAndKeepsScoresClose(t *testing.T) {
	t.Parallel()
	games, gaps := 0, 0.0
	for n := 10; n <= 200; n += 1 + n/6 {
		r := newRun(t, Config{Format: Swiss, Entrants: n, Rounds: halvings(n) + n%3}, n).finish()
		colours, points := make([]string, n), make([]float64, n)
		for _, g := range r.Games() {
			if g.Second == NoOne {
				points[g.First]++
				continue
			}
			gap := max(points[g.First]-points[g.Second], points[g.Second]-points[g.First])
			r.check(gap <= 2, "opponents are near in score", g.Number)
			games, gaps = games+1, gaps+gap
			first, second := g.Result.Points()
			points[g.First], points[g.Second] = points[g.First]+first, points[g.Second]+second
			colours[g.First] += "W"
			colours[g.Second] += "B"
		}
		for _, c := range colours {
			r.check(!strings.Contains(c, "WWW") && !strings.Contains(c, "BBB"), "never three in a row: "+c, n)
			require.InDelta(t, strings.Count(c, "W"), strings.Count(c, "B"), 2)
		}
	}
	require.Less(t, gaps/float64(games), 0.1)
}

func TestSwissAfterWithdrawalsPairsWhoItCanAndThenEnds(t *testing.T) {
	r := newRun(t, Config{Format: Swiss, Entrants: 6, Rounds: 5}, 0)
	for i, pairs := range [][]Pair{{{0, 1}, {2, 4}, {3, 5}}, {{0, 2}, {1, 5}, {3, 4}}, {{0, 3}, {1, 2}, {4, 5}}} {
		r.apply(Event{Kind: KindPaired, Round: i + 1, Pairs: pairs})
		for game := 3*i + 1; game <= 3*i+3; game++ {
			r.apply(Ended(game, Void))
		}
	}
	r.apply(Withdrew(4))
	r.apply(Withdrew(5))
	r.finish()
	require.Len(t, r.pairs(4), 2, "0 has met everyone, and 1 has met 2")
	require.Len(t, r.pairs(5), 2)
	require.Equal(t, 2, r.entrants[3].Played)

	r = newRun(t, Config{Format: Swiss, Entrants: 4, Rounds: 3}, 0)
	r.advance(2)
	r.apply(Withdrew(1))
	r.apply(Withdrew(3))
	require.Equal(t, 1, r.finish().Round(), "the two who remain have met")
}

func TestMaximiseAgreesWithExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		n := 2 + random.IntN(13)
		edges := make([]bool, pairCount(n))
		for i := range edges {
			edges[i] = random.IntN(n) < 3
		}
		allowed := func(a, b int) bool { return edges[pairIndex(a, b)] }
		var most func(set uint) int
		most = func(set uint) int {
			if set == 0 {
				return 0
			}
			a, rest := bits.TrailingZeros(set), set&(set-1)
			best := most(rest)
			for b := range n {
				if rest&(1<<b) != 0 && allowed(a, b) {
					best = max(best, 2+most(rest&^(1<<b)))
				}
			}
			return best
		}
		m, matched := newMatching(n), 0
		m.maximise(allowed)
		for a, b := range m {
			if b != unmatched && m[b] == a && allowed(a, b) {
				matched++
			}
		}
		require.Equal(t, most(1<<n-1), matched)
	}
}

func TestSmallSwissRoundsAreAsCheapAsAnyPossible(t *testing.T) {
	for seed := range 40 {
		whole := newRun(t, Config{Format: Swiss, Entrants: 9 + seed%2, Rounds: 5}, seed).finish()
		cut := slices.IndexFunc(whole.journal, func(e Event) bool { return e.Round == 4+seed/20 })
		f := whole.rebuilt(whole.journal[:cut]).newField()
		var cheapest func(set uint) int64
		cheapest = func(set uint) int64 {
			if set == 0 {
				return 0
			}
			a, rest, least := bits.TrailingZeros(set), set&(set-1), int64(math.MaxInt64/2)
			for b := range f.places {
				if rest&(1<<b) != 0 && f.unmet(a, b) {
					least = min(least, f.cost(a, b)+cheapest(rest&^(1<<b)))
				}
			}
			return least
		}
		var twice int64
		for a, b := range f.match() {
			twice += f.cost(a, b)
		}
		require.Equal(t, cheapest(1<<len(f.places)-1), twice/2)
	}
}
