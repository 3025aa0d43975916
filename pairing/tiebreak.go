package pairing

import "math"

// tieBreak gives each entrant a figure, from the table as the earlier tie-breaks have left it.
type tieBreak struct {
	name    string
	figures func(t *Tournament, table []Standing) []float64
}

var tieBreaks = map[Format][]tieBreak{
	RoundRobin: {{"head_to_head", headToHead}, {"sonneborn_berger", sonnebornBerger}, {"wins", wins}},
	Swiss: {
		{"buchholz_cut_1", buchholzCut1}, {"buchholz", buchholz}, {"sonneborn_berger", sonnebornBerger},
		{"head_to_head", headToHead}, {"wins", wins},
	},
	Knockout: {{"rounds_survived", roundsSurvived}},
}

// isEncounter reports whether a result says something of the two entrants. A forfeit does only in a
// round robin, where everyone has the same opponents.
func (t *Tournament) isEncounter(r Result) bool {
	return r.Played() || (t.config.Format == RoundRobin && r.forfeited())
}

// headToHead is the points scored among those who share a rank, if all of them have met.
func headToHead(t *Tournament, table []Standing) []float64 {
	n := len(table)
	rank, sharing, pairsMet := make([]int, n), make([]int, n+1), make([]int, n+1)
	for _, line := range table {
		rank[line.Entrant] = line.Rank
		sharing[line.Rank]++
	}
	figures, met := make([]float64, n), make([]bool, pairCount(n))
	for _, g := range t.games {
		if !t.isEncounter(g.Result) || rank[g.First] != rank[g.Second] {
			continue
		}
		first, second := g.Result.Points()
		figures[g.First] += first
		figures[g.Second] += second
		if pair := pairIndex(g.First, g.Second); !met[pair] {
			met[pair] = true
			pairsMet[rank[g.First]]++
		}
	}
	for entrant, r := range rank {
		if pairsMet[r] < pairCount(sharing[r]) {
			figures[entrant] = 0
		}
	}
	return figures
}

// opposition sums up the scores of one entrant's opponents.
type opposition struct {
	total    float64
	weighted float64 // each times the points taken from that opponent
	weakest  float64
	absent   bool // it forfeited a game or missed a round
}

func (o *opposition) add(opponentScore, points float64) {
	o.total += opponentScore
	o.weighted += opponentScore * points
	o.weakest = min(o.weakest, opponentScore)
}

// opposition follows the chess custom for a Swiss, so that nobody gains or suffers much by games
// that were not played: an entrant's own unplayed round counts as a game against someone on its own
// score, and a round for which an opponent was not paired counts as a draw in that opponent's score.
func (t *Tournament) opposition() []opposition {
	own, asOpponent, missed := t.points(), t.points(), t.missedRounds()
	all := make([]opposition, len(own))
	for i := range all {
		asOpponent[i] += float64(missed[i]) / 2
		all[i] = opposition{weakest: math.Inf(1), absent: missed[i]+t.entrants[i].Forfeits > 0}
		for range missed[i] {
			all[i].add(own[i], 0)
		}
	}
	for _, g := range t.games {
		switch first, second := g.Result.Points(); {
		case g.Result == Bye:
			all[g.First].add(own[g.First], 1)
		case t.isEncounter(g.Result):
			all[g.First].add(asOpponent[g.Second], first)
			all[g.Second].add(asOpponent[g.First], second)
		case g.Result != "":
			all[g.First].add(own[g.First], first)
			all[g.Second].add(own[g.Second], second)
		}
	}
	return all
}

// missedRounds counts, for each entrant, the Swiss rounds that gave it neither a game nor a bye.
func (t *Tournament) missedRounds() []int {
	missed := make([]int, len(t.entrants))
	if t.config.Format != Swiss {
		return missed
	}
	for i := range missed {
		missed[i] = t.rounds()
	}
	for _, g := range t.games {
		missed[g.First]--
		if g.Second != NoOne {
			missed[g.Second]--
		}
	}
	return missed
}

func buchholz(t *Tournament, _ []Standing) []float64 {
	all := t.opposition()
	return t.eachEntrant(func(e *entrant) float64 { return all[e.Entrant].total })
}

// buchholzCut1 leaves out the weakest opponent, or else a round from which the entrant was absent.
func buchholzCut1(t *Tournament, _ []Standing) []float64 {
	all := t.opposition()
	return t.eachEntrant(func(e *entrant) float64 {
		o := all[e.Entrant]
		if o.absent {
			return o.total - e.Points
		}
		return max(0, o.total-o.weakest)
	})
}

func sonnebornBerger(t *Tournament, _ []Standing) []float64 {
	all := t.opposition()
	return t.eachEntrant(func(e *entrant) float64 { return all[e.Entrant].weighted })
}

func wins(t *Tournament, _ []Standing) []float64 {
	return t.eachEntrant(func(e *entrant) float64 { return float64(e.Wins) })
}

// roundsSurvived counts the ties of a knockout won, and a bye.
func roundsSurvived(t *Tournament, _ []Standing) []float64 {
	figures := make([]float64, len(t.entrants))
	for _, tie := range t.ties {
		if tie.winner != NoOne {
			figures[tie.winner]++
		}
	}
	return figures
}
