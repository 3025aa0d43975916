package templates

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"cradle-gateway/orchestrator/tournaments"
	"cradle-gateway/resource"
)

// A crosstable shows so many entrants and rounds at a time, which bounds its size at any size of field.
const entrantsAtOnce, roundsAtOnce = 32, 12

// stretch is one page of a sequence: from its start up to, but without, its end.
type stretch struct{ start, end, size, total int }

// stretchOf takes the page that a query's value names, counted from 1, or the nearest that there is.
func stretchOf(page string, size, total int) stretch {
	n, _ := strconv.Atoi(page)
	start := size * min(max(n, 1)-1, max(total-1, 0)/size)
	return stretch{start, min(start+size, total), size, total}
}

func (s stretch) say(things string) string {
	return fmt.Sprintf("%s %s–%s of %s", things, number(s.start+1), number(s.end), number(s.total))
}

func (s stretch) links(v Visit, name, backLabel, onLabel string) (back, on pageLink) {
	page := s.start/s.size + 1
	if back.label, on.label = backLabel, onLabel; s.start > 0 {
		back.path = v.with(name, strconv.Itoa(page-1))
	}
	if s.end < s.total {
		on.path = v.with(name, strconv.Itoa(page+1))
	}
	return back, on
}

// crosstable is part of the standings, with each entrant's games: by opponent in a round robin, and by round in a Swiss.
type crosstable struct {
	lines        []crossLine
	down, across stretch
	byRound      bool
}

type crossLine struct {
	resource.Standing
	// seed is its index in the players and place in the standings. shared is set if another has its rank.
	seed, place int
	shared      bool
	// cells has the games of each column that is shown.
	cells [][]encounter
}

// encounter is a game as one of its players saw it.
type encounter struct {
	tournaments.Game
	side int
	// opponent is "" in a bye.
	opponent string
}

func crosstableOf(v TournamentView) crosstable {
	var found []crossLine
	seeds, places := map[string]int{}, make([]int, len(v.Players))
	for seed, name := range v.Players {
		seeds[name] = seed
	}
	sharing, sought := sharingRanks(v.Standings), resource.FoldName(v.Query.Get("find"))
	for place, s := range v.Standings {
		if places[seeds[s.Agent]] = place; sought == "" || strings.Contains(resource.FoldName(s.Agent), sought) {
			found = append(found, crossLine{Standing: s, seed: seeds[s.Agent], place: place, shared: sharing[s.Rank] > 1})
		}
	}

	t := crosstable{down: stretchOf(v.Query.Get("page"), entrantsAtOnce, len(found)), byRound: v.Format == "swiss"}
	if t.byRound {
		t.across = stretchOf(v.Query.Get("across"), roundsAtOnce, v.Rounds)
	} else if v.Format == "round_robin" {
		t.across = stretchOf(v.Query.Get("across"), entrantsAtOnce, len(v.Standings))
	}
	t.lines = found[t.down.start:t.down.end]
	cells := make([][][]encounter, len(v.Players))
	for i := range t.lines {
		t.lines[i].cells = make([][]encounter, t.across.end-t.across.start)
		cells[t.lines[i].seed] = t.lines[i].cells
	}
	for _, game := range v.Games {
		for side, entrant := range game.Sides {
			other, column := game.Sides[1-side], game.Round-1
			if entrant == tournaments.NoOne || other == tournaments.NoOne && !t.byRound {
				continue
			}
			seen := encounter{Game: game, side: side}
			if other != tournaments.NoOne {
				if seen.opponent = v.Players[other]; !t.byRound {
					column = places[other]
				}
			}
			if column -= t.across.start; column >= 0 && column < len(cells[entrant]) {
				cells[entrant][column] = append(cells[entrant][column], seen)
			}
		}
	}
	return t
}

// mark is the game's result in a character or two, how that is toned, and the same in words.
func (e encounter) mark() (mark, tone, words string) {
	own, other := e.Points[e.side], e.Points[1-e.side]
	switch {
	case e.opponent == "":
		return "1", "good", "a bye"
	case !e.Ended && e.Match == "":
		return "·", "", "yet to play"
	case !e.Ended:
		return "●", "started", "playing"
	case !e.Played && own > 0:
		return "+", "good", "won by forfeit against"
	case !e.Played && other > 0:
		return "−", "bad", "forfeited to"
	case !e.Played:
		return "×", "", "no game with"
	case own > other:
		return "1", "good", "beat"
	case own < other:
		return "0", "bad", "lost to"
	}
	return "½", "", "drew with"
}

// sumOf is the points from the games that have ended, of so many.
func sumOf(games []encounter) (points float64, ended int) {
	for _, e := range games {
		if points += e.Points[e.side]; e.Ended {
			ended++
		}
	}
	return points, ended
}

// sayPoints writes halves and quarters as a scoresheet does.
func sayPoints(points float64) string {
	whole, part := math.Modf(points)
	fraction, plain := map[float64]string{0: "", 0.25: "¼", 0.5: "½", 0.75: "¾"}[part]
	switch {
	case !plain:
		return strconv.FormatFloat(points, 'f', 2, 64)
	case whole == 0 && part != 0:
		return fraction
	}
	return number(int(whole)) + fraction
}

// sharingRanks counts the entrants that have each rank.
func sharingRanks(standings []resource.Standing) map[int]int {
	sharing := map[int]int{}
	for _, s := range standings {
		sharing[s.Rank]++
	}
	return sharing
}

var tieBreakWords = map[string]struct{ short, long string }{
	"head_to_head":     {"H2H", "Head to head"},
	"buchholz":         {"Bu", "Buchholz: the sum of the opponents’ scores"},
	"buchholz_cut_1":   {"Bu−1", "Buchholz without the lowest"},
	"sonneborn_berger": {"SB", "Sonneborn–Berger: each opponent’s score times the points taken from it"},
	"wins":             {"Wins", "Games won at the board"},
	"rounds_survived":  {"Rounds", "Rounds survived"},
}
