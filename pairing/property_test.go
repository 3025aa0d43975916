package pairing

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var formats = []Format{RoundRobin, Swiss, Knockout}

// mixedRun varies the length, the results, the room and the withdrawals with the seed.
func mixedRun(t *testing.T, format Format, n, seed int) *run {
	config := Config{Format: format, Entrants: n}
	if format == Swiss && n <= 24 {
		config.Rounds = seed % seats(n)
	} else if format == Knockout || (format == RoundRobin && n <= 24) {
		config.Games = seed % 5
	}
	r := newRun(t, config, seed)
	r.results, r.room = anyResults, 1+r.random.IntN(n)
	r.withdrawals = []int{0, 0, 1, n / 4, n}[r.random.IntN(5)]
	return r
}

func TestEveryFormatKeepsItsRules(t *testing.T) {
	for _, format := range formats {
		t.Run(string(format), func(t *testing.T) {
			t.Parallel()
			for n := 2; n <= 200; n++ {
				if format != Knockout && n > 40 && !slices.Contains([]int{63, 64, 65, 101, 128, 199, 200}, n) {
					continue // these cost the square of the field, so larger ones are sampled
				}
				for seed := range max(1, 200/n/n) {
					mixedRun(t, format, n, n+seed).finish().checkRules()
				}
			}
		})
	}
}

func TestAnyPrefixOfTheJournalCarriesOn(t *testing.T) {
	for _, format := range formats {
		for _, n := range []int{2, 3, 4, 5, 6, 7, 12, 33} {
			whole := mixedRun(t, format, n, 2*n-1).finish()
			require.Equal(t, whole.view(), whole.rebuilt(whole.journal).view())
			for cut := 0; cut < len(whole.journal); cut += 1 + len(whole.journal)/60*n {
				whole.rebuilt(whole.journal[:cut]).finish().checkRules()
			}
		}
	}
}

func TestARebuildLooksAndDecidesLikeTheOriginal(t *testing.T) {
	for _, format := range formats {
		for n := 2; n <= 7; n++ {
			r := mixedRun(t, format, n, 5*n-1)
			for step := 1; !r.Done(); step++ {
				again := r.rebuilt(r.journal)
				require.Equal(t, r.view(), again.view())
				require.Equal(t, r.advance(2), again.advance(2))
				require.Equal(t, r.view(), r.rebuilt(r.journal).view())
				if running := r.Running(); len(running) > 0 {
					if step == 2*n {
						r.apply(Withdrew(running[0].First))
					}
					r.apply(Ended(running[r.random.IntN(len(running))].Number, anyResults[step%len(anyResults)]))
				}
			}
		}
	}
}

func TestAdvanceStartsTheEarliestGamesOfFreeEntrants(t *testing.T) {
	for seed := range 60 {
		n := 2 + seed%11
		r := newRun(t, Config{Format: RoundRobin, Entrants: n, Games: 1 + seed%3}, seed)
		for r.advance(0); !r.Done(); r.advance(0) {
			room, busy := r.random.IntN(n), map[int]bool{}
			for _, g := range r.Running() {
				busy[g.First], busy[g.Second] = true, true
			}
			var want []Event
			for _, g := range r.Games() {
				if len(want) < room && g.waiting() && !busy[g.First] && !busy[g.Second] {
					want = append(want, Event{Kind: KindStarted, Game: g.Number})
					busy[g.First], busy[g.Second] = true, true
				}
			}
			require.Equal(t, want, r.advance(room))
			if g := r.Game(1 + r.random.IntN(len(r.games))); g.Result == "" {
				r.apply(Ended(g.Number, Void))
			} else if running := r.Running(); len(running) > 0 {
				r.apply(Ended(running[r.random.IntN(len(running))].Number, Draw))
			}
		}
	}
}

// check is cheaper than require, for the loops over every game.
func (r *run) check(holds bool, rule string, about int) {
	if !holds {
		r.tb.Fatalf("%+v: %s (%d)", r.Config(), rule, about)
	}
}

// checkRules judges a finished run from its journal and games alone.
func (r *run) checkRules() {
	require.Empty(r.tb, r.Advance(MaxEntrants))
	left := r.checkJournal()
	n, config, outlook := len(r.entrants), r.Config(), r.Outlook()
	points, games, byes, total := make([]float64, n), make([]int, n), make([]int, n), 0
	meetings := map[Pair][]Game{}
	for _, g := range r.Games() {
		r.check(g.Result != "" && g.Round <= outlook.Rounds, "every game ends within the rounds", g.Number)
		if g.Second == NoOne {
			byes[g.First]++
			r.check(byes[g.First] == 1 && config.Format != RoundRobin, "one bye at most", g.Number)
			continue
		}
		first, second := g.Result.Points()
		points[g.First], points[g.Second] = points[g.First]+first, points[g.Second]+second
		games[g.First], games[g.Second], total = games[g.First]+1, games[g.Second]+1, total+1
		pair := Pair{min(g.First, g.Second), max(g.First, g.Second)}
		if earlier := meetings[pair]; len(earlier) > 0 {
			r.check(config.Format != Swiss, "no rematch", g.Number)
			r.check(earlier[len(earlier)-1].First == g.Second, "colours alternate", g.Number)
		}
		r.check(g.TieBreak == (len(meetings[pair]) >= config.Games), "only extra games are tie-breaks", g.Number)
		meetings[pair] = append(meetings[pair], g)
	}

	ended, estimate := r.Progress()
	r.check(ended == total && estimate == total, "progress is complete", total)
	r.check(total <= outlook.MostGames && slices.Max(games) <= outlook.MostGamesEach, "the outlook is a bound", total)
	if config.Format == RoundRobin || (config.Format == Swiss && left == 0) {
		r.check(total == outlook.Games && slices.Max(games) == outlook.GamesEach, "every round is whole", total)
	}
	table := r.Standings()
	for i, line := range table {
		if config.Format == Swiss {
			points[line.Entrant] += float64(byes[line.Entrant])
		}
		r.check(line.Points == points[line.Entrant] && line.Byes == byes[line.Entrant], "points add up", line.Entrant)
		r.check(line.Points == float64(line.Wins+line.ForfeitWins)+float64(line.Draws)/2 || line.Byes > 0, "so do results", line.Entrant)
		if i > 0 && config.Format != Knockout {
			above := table[i-1]
			order := slices.Compare(append([]float64{above.Points}, above.TieBreaks...), append([]float64{line.Points}, line.TieBreaks...))
			r.check((order > 0 && line.Rank == i+1) || (order == 0 && line.Rank == above.Rank), "ranks follow the figures", line.Entrant)
		}
	}
	if config.Format == Knockout {
		r.check(len(meetings) == n-1, "all but one are knocked out", len(meetings))
		r.check(table[0].TieBreaks[0] == float64(outlook.Rounds) && table[1].Rank == 2, "one champion", table[0].Entrant)
	}
}

// checkJournal checks the order of events, and returns how many entrants withdrew.
func (r *run) checkJournal() int {
	busy, left, lastRound := make([]bool, len(r.entrants)), map[int]bool{}, map[int]int{}
	running, open := 0, 0
	for i, e := range r.journal {
		switch g := r.Game(e.Game); {
		case e.Kind == KindWithdrew:
			left[e.Entrant] = true
		case e.Kind == KindPaired && r.config.Format == Swiss:
			r.check(open == 0, "a round waits for the last", i)
			for _, p := range e.Pairs {
				r.check(!left[p[0]] && !left[p[1]], "the withdrawn are not paired", i)
				r.check(lastRound[p[0]] < e.Round && lastRound[p[1]] < e.Round, "one game a round", i)
				lastRound[p[0]], lastRound[p[1]] = e.Round, e.Round
				if p[1] != NoOne {
					open++
				}
			}
		case e.Kind == KindStarted:
			running++
			r.check(!busy[g.First] && !busy[g.Second], "one game at a time", i)
			r.check(!left[g.First] && !left[g.Second], "the withdrawn do not play", i)
			r.check(running <= r.room, "within the room", i)
			busy[g.First], busy[g.Second] = true, true
		case e.Kind == KindEnded && g.Started:
			busy[g.First], busy[g.Second] = false, false
			running, open = running-1, open-1
		case e.Kind == KindEnded:
			first, second := g.Result.Points()
			r.check(left[g.First] == (first == 0) && left[g.Second] == (second == 0), "only the withdrawn forfeit", i)
			open--
		}
	}
	return len(left)
}
