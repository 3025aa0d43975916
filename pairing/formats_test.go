package pairing

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The tables of the FIDE Handbook, C.05, Annex 1.
func TestRoundRobinFollowsThePublishedBergerTables(t *testing.T) {
	for n, want := range map[int]string{
		3: "2-3 | 1-2 | 3-1",
		4: "1-4 2-3 | 4-3 1-2 | 2-4 3-1",
		5: "2-5 3-4 | 5-3 1-2 | 3-1 4-5 | 1-4 2-3 | 4-2 5-1",
		6: "1-6 2-5 3-4 | 6-4 5-3 1-2 | 2-6 3-1 4-5 | 6-5 1-4 2-3 | 3-6 4-2 5-1",
		8: "1-8 2-7 3-6 4-5 | 8-5 6-4 7-3 1-2 | 2-8 3-1 4-7 5-6 | 8-6 7-5 1-4 2-3 | 3-8 4-2 5-1 6-7 | 8-7 1-6 2-5 3-4 | 4-8 5-3 6-2 7-1",
	} {
		r := newRun(t, Config{Format: RoundRobin, Entrants: n}, 0).play()
		var got []string
		for round := 1; round <= r.Outlook().Rounds; round++ {
			for _, p := range r.pairs(round) {
				got = append(got, fmt.Sprintf("%d-%d", p[0]+1, p[1]+1))
			}
			got = append(got, "|")
		}
		require.Equal(t, want+" |", strings.Join(got, " "))
	}
}

func TestBergerTablesPairEveryoneOnce(t *testing.T) {
	for n := 2; n <= 200; n++ {
		met, balance, games := make([]bool, pairCount(n)), make([]int, n), 0
		for round := range seats(n) - 1 {
			for _, p := range bergerRound(n, round)[n%2:] {
				met[pairIndex(p[0], p[1])] = true
				balance[p[0]]++
				balance[p[1]]--
				games++
			}
		}
		require.Equal(t, len(met), games)
		require.False(t, slices.Contains(met, false), n)
		require.LessOrEqual(t, max(slices.Max(balance), -slices.Min(balance)), 1, n)
	}
}

func TestAWithdrawnEntrantsRunningGameWaitsForItsResult(t *testing.T) {
	r := newRun(t, Config{Format: RoundRobin, Entrants: 4}, 0)
	r.advance(1)
	r.apply(Withdrew(0))
	require.Equal(t, []Event{Ended(4, SecondWinsByForfeit), Ended(6, FirstWinsByForfeit)}, r.advance(0))
	require.Equal(t, []Game{{Number: 1, Round: 1, First: 0, Second: 3, Started: true}}, r.Running())
	r.apply(Ended(1, FirstWins))
	r.play(Draw, Draw, Draw)
	require.Equal(t, Standing{
		Entrant: 0, Rank: 3, Points: 1, Played: 1, Wins: 1, Forfeits: 2, Withdrawn: true, TieBreaks: []float64{1, 1, 1},
	}, r.Standings()[2])
}

func TestKnockoutSeedsTheBracketAndGivesByesToTheTop(t *testing.T) {
	r := newRun(t, Config{Format: Knockout, Entrants: 13}, 0).play()
	require.Equal(t, []Pair{{0, NoOne}, {1, NoOne}, {2, NoOne}, {7, 8}, {3, 12}, {4, 11}, {6, 9}, {5, 10}}, r.pairs(1))

	r.advance(MaxEntrants)
	r.apply(Ended(4, SecondWins))
	r.advance(MaxEntrants)
	require.Equal(t, Game{Number: 9, Round: 2, First: 8, Second: 0, Started: true}, r.Game(9), "it waits for no other tie")
	require.Equal(t, 1, r.Round())
	require.Equal(t, []int{1, 1, 1, 5, 5, 5, 5, 13, 1, 5, 5, 5, 5}, r.ranks())
}

func TestKnockoutRanksByHowFarEachGot(t *testing.T) {
	r := newRun(t, Config{Format: Knockout, Entrants: 8}, 0)
	r.results = []Result{Draw}
	require.Equal(t, []int{1, 2, 3, 3, 5, 5, 5, 5}, r.finish().ranks())
	require.Len(t, r.Games(), r.Outlook().MostGames)
}

func TestATieEndsOnceDecided(t *testing.T) {
	for name, c := range map[string]struct {
		games   int
		results []Result // seed 0 moves first in the first, third, ...
		winner  int
	}{
		"one game":                 {1, []Result{SecondWins}, 1},
		"out of reach":             {4, []Result{SecondWins, FirstWins, Draw}, 1},
		"a comeback":               {3, []Result{FirstWins, FirstWins, SecondWins}, 1},
		"won in the tie-break":     {1, []Result{Draw, FirstWins, Draw}, 1},
		"level after it":           {1, []Result{Draw, FirstWins, FirstWins}, 0},
		"decided in its last game": {2, []Result{FirstWins, FirstWins, Draw, FirstWins}, 1},
		"never played":             {1, []Result{Void, DoubleForfeit, Void}, 0},
	} {
		r := newRun(t, Config{Format: Knockout, Entrants: 2, Games: c.games}, 0).play(c.results...)
		require.True(t, r.Done(), name)
		require.Equal(t, c.winner, r.Standings()[0].Entrant, name)
	}
}

func TestPointsFromEarlierTiesDoNotCarry(t *testing.T) {
	r := newRun(t, Config{Format: Knockout, Entrants: 3}, 0).play(FirstWins, Draw, Draw, Draw)
	require.Equal(t, []int{1, 2, 3}, r.ranks())
	require.Less(t, r.Standings()[0].Points, r.Standings()[1].Points)
}

func TestWithdrawingLosesATieDespiteALead(t *testing.T) {
	r := newRun(t, Config{Format: Knockout, Entrants: 2, Games: 6}, 0).play(FirstWins, SecondWins)
	r.apply(Withdrew(0))
	require.Equal(t, []int{2, 1}, r.play().ranks())
	require.True(t, r.Done())
}
