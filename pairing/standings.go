package pairing

import (
	"cmp"
	"slices"
)

// Standing is one entrant's line in the table.
type Standing struct {
	Entrant     int
	Rank        int // from 1; shared when nothing separates
	Points      float64
	Played      int // Wins, Draws and Losses, which count only games really played
	Wins        int
	Draws       int
	Losses      int
	Forfeits    int // games lost by forfeit
	ForfeitWins int
	Byes        int
	Withdrawn   bool
	TieBreaks   []float64 // as TieBreakNames lists them; more is better
}

// TieBreakNames names the figures of Standing.TieBreaks, in the order in which they count.
func (t *Tournament) TieBreakNames() []string {
	var names []string
	for _, tieBreak := range tieBreaks[t.config.Format] {
		names = append(names, tieBreak.name)
	}
	return names
}

// Standings returns the table, best first. Entrants who share a rank are in seeding order.
func (t *Tournament) Standings() []Standing {
	table := make([]Standing, len(t.entrants))
	for i := range table {
		table[i] = t.entrants[i].Standing
		table[i].Rank = 1
	}
	if t.config.Format != Knockout {
		separate(table, t.points())
	}
	for _, tieBreak := range tieBreaks[t.config.Format] {
		figures := tieBreak.figures(t, table)
		for i := range table {
			table[i].TieBreaks = append(table[i].TieBreaks, figures[table[i].Entrant])
		}
		separate(table, figures)
	}
	if t.config.Format == Knockout {
		separate(table, t.stillIn())
	}
	return table
}

// separate orders those who share a rank by one more figure, given by entrant, and ranks them anew.
func separate(table []Standing, figures []float64) {
	compare := func(a, b Standing) int {
		return cmp.Or(a.Rank-b.Rank, cmp.Compare(figures[b.Entrant], figures[a.Entrant]))
	}
	slices.SortStableFunc(table, compare)
	leader, rank := table[0], 1
	for i, line := range table {
		if compare(leader, line) != 0 {
			leader, rank = line, i+1
		}
		table[i].Rank = rank
	}
}

func (t *Tournament) points() []float64 {
	return t.eachEntrant(func(e *entrant) float64 { return e.Points })
}

func (t *Tournament) eachEntrant(figure func(*entrant) float64) []float64 {
	figures := make([]float64, len(t.entrants))
	for i := range figures {
		figures[i] = figure(&t.entrants[i])
	}
	return figures
}

// stillIn is 1 for each entrant of a knockout who has a tie to finish.
func (t *Tournament) stillIn() []float64 {
	figures := make([]float64, len(t.entrants))
	for _, tie := range t.ties {
		for _, side := range tie.sides {
			if side != NoOne && tie.winner == NoOne {
				figures[side] = 1
			}
		}
	}
	return figures
}
