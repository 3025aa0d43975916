package pairing

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// figures is each entrant's points and tie-breaks.
func (r *run) figures() [][]float64 {
	figures := make([][]float64, len(r.entrants))
	for _, line := range r.Standings() {
		figures[line.Entrant] = append([]float64{line.Points}, line.TieBreaks...)
	}
	return figures
}

func (r *run) round(pairs []Pair, results ...Result) {
	r.apply(Event{Kind: KindPaired, Round: r.rounds() + 1, Pairs: pairs})
	for i, result := range results {
		game := len(r.games) - len(pairs) + i + 1
		r.apply(Event{Kind: KindStarted, Game: game})
		r.apply(Ended(game, result))
	}
}

// The games of four are 0-3, 1-2, 3-2, 0-1, 1-3 and 2-0.
func TestRoundRobinTieBreaks(t *testing.T) {
	four := Config{Format: RoundRobin, Entrants: 4}

	r := newRun(t, four, 0).play(FirstWins, FirstWins, FirstWins, SecondWins, SecondWins, FirstWins)
	require.Equal(t, []string{"head_to_head", "sonneborn_berger", "wins"}, r.TieBreakNames())
	require.Equal(t, [][]float64{{1, 0, 2, 1}, {2, 0, 2, 2}, {1, 1, 1, 1}, {2, 1, 3, 2}}, r.figures())
	require.Equal(t, []int{4, 2, 3, 1}, r.ranks(), "2 beat 0, which outweighs 0's better win")

	r = newRun(t, four, 0).play(FirstWins, Draw, Draw, Draw, FirstWins, Draw)
	require.Equal(t, [][]float64{{2, 0.5, 2.25, 1}, {2, 0.5, 2.25, 1}, {1.5, 0, 2.25, 0}, {0.5, 0, 0.75, 0}}, r.figures())
	require.Equal(t, []int{1, 1, 3, 4}, r.ranks())

	r = newRun(t, four, 0).play(FirstWins, SecondWins, FirstWins, Draw, FirstWins, SecondWinsByForfeit)
	require.Equal(t, [][]float64{{2.5, 0, 2.75, 1}, {1.5, 0, 2.25, 1}, {1, 0, 1.5, 1}, {1, 1, 1, 1}}, r.figures())
}

func TestSwissTieBreaksWithUnplayedGames(t *testing.T) {
	r := newRun(t, Config{Format: Swiss, Entrants: 5}, 0)
	r.round([]Pair{{0, 2}, {3, 1}, {4, NoOne}}, FirstWins, Draw)
	r.round([]Pair{{4, 0}, {1, 2}, {3, NoOne}}, SecondWins, FirstWinsByForfeit)
	r.apply(Withdrew(2))
	r.round([]Pair{{0, 1}, {3, 4}}, Draw, SecondWins)

	require.Equal(t, []string{"buchholz_cut_1", "buchholz", "sonneborn_berger", "head_to_head", "wins"}, r.TieBreakNames())
	require.Equal(t, [][]float64{
		{2.5, 4, 4.5, 3.5, 0, 2}, // met 2 (½ for its missed round), 4 (2) and 1 (2)
		{2, 4.5, 6, 4, 0, 0},     // met 3 (1½), a forfeit (its own 2) and 0 (2½)
		{0, 2.5, 2.5, 0, 0, 0},   // met 0 (2½), then twice its own 0
		{1.5, 4, 5.5, 2.5, 0, 0}, // met 1 (2), a bye (its own 1½) and 4 (2)
		{2, 4.5, 6, 3.5, 0, 1},   // a bye (its own 2), met 0 (2½) and 3 (1½)
	}, r.figures())
	require.Equal(t, []int{1, 2, 5, 4, 3}, r.ranks())
}

func TestHeadToHeadCountsOnlyIfAllTheTiedHaveMet(t *testing.T) {
	r := newRun(t, Config{Format: RoundRobin, Entrants: 4}, 0)
	r.round([]Pair{{0, 1}}, FirstWins)
	r.round([]Pair{{1, 2}}, FirstWins)
	r.round([]Pair{{2, 3}}, FirstWins)
	require.Equal(t, [][]float64{{1, 0, 1, 1}, {1, 0, 1, 1}, {1, 0, 0, 1}, {0, 0, 0, 0}}, r.figures())
}
