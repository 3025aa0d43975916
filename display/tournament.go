package display

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"cradle-gateway/resource"
)

var results = map[string]string{
	"first_wins": "1-0", "second_wins": "0-1", "draw": "½-½",
	"first_wins_by_forfeit": "1-0 (forfeit)", "second_wins_by_forfeit": "0-1 (forfeit)", "double_forfeit": "0-0 (forfeit)",
}

// Tournaments draws a tournament a row.
func Tournaments(tournaments []resource.Tournament) string {
	heading := []string{"ID", "NAME", "GAME", "FORMAT", "ENTRANTS", "STATE", "VENUE", "GAMES", "WINNER", "CREATED"}
	return list(tournaments, "No tournaments yet.", heading, func(t resource.Tournament) []string {
		state := string(t.State)
		if isPaused(t) {
			state = "paused"
		}
		return []string{
			t.PublicID, t.Name, t.Game, t.Format, strconv.Itoa(t.Entrants), state, string(t.Venue),
			fmt.Sprintf("%d of %d", t.Progress.Ended, t.Progress.Total), champion(t), moment(&t.CreatedAt),
		}
	})
}

// Tournament draws a tournament and its standings.
func Tournament(shown resource.Tournament) string {
	t := summary("Tournament", shown.Activity, tournamentVenue(shown.Venue))
	t.field("Name", shown.Name)
	t.field("Game", shown.Game)
	t.field("Format", shown.Format)
	t.field("Progress", Following{Tournament: shown}.Line())
	t.field("Winner", champion(shown))

	heading := []string{"RANK", "AGENT", "POINTS", "PLAYED", "W-D-L"}
	for _, name := range shown.TieBreaks {
		heading = append(heading, Safe(strings.ToUpper(strings.ReplaceAll(name, "_", " "))))
	}
	return t.String() + "\n" + list(shown.Standings, "No standings yet.", append(heading, "NOTES"), func(s resource.Standing) []string {
		row := []string{strconv.Itoa(s.Rank), s.Agent, figure(s.Points), strconv.Itoa(s.Played), record(s.Wins, s.Draws, s.Losses)}
		for _, tieBreak := range s.TieBreaks {
			row = append(row, figure(tieBreak))
		}
		return append(row, notes(s))
	})
}

// notes accounts for what an entrant did not play.
func notes(s resource.Standing) string {
	var said []string
	count := func(n int, one, many string) {
		if n == 1 {
			said = append(said, "1 "+one)
		} else if n > 1 {
			said = append(said, strconv.Itoa(n)+" "+many)
		}
	}
	count(s.Byes, "bye", "byes")
	count(s.ForfeitWins, "win by forfeit", "wins by forfeit")
	count(s.Forfeits, "forfeit", "forfeits")
	if s.Withdrawn {
		said = append(said, "withdrawn")
	}
	return strings.Join(said, ", ")
}

// Pairings draws a tournament's games, one a row.
func Pairings(pairings []resource.Pairing) string {
	heading := []string{"NUMBER", "ROUND", "FIRST", "SECOND", "RESULT", "MATCH"}
	return list(pairings, "No games yet.", heading, func(p resource.Pairing) []string {
		var players [2]string
		copy(players[:], p.Players)
		round, result := strconv.Itoa(p.Round), cmp.Or(results[orEmpty(p.Result)], orEmpty(p.Result))
		if p.TieBreak {
			round += " (tie-break)"
		}
		if p.Result == nil && p.Match != nil {
			result = "running"
		}
		return []string{strconv.Itoa(p.Number), round, players[0], players[1], result, orEmpty(p.Match)}
	})
}

// Forecast draws what a tournament at a venue would take, in all and of each ID.
func Forecast(f resource.Forecast, where resource.Venue) string {
	yesOrNo := map[bool]string{true: "yes", false: "no"}
	games := strconv.Itoa(f.Games)
	if f.MostGames > f.Games {
		games += fmt.Sprintf(", or up to %d with tie-breaks", f.MostGames)
	}
	var t table
	t.field("Venue", tournamentVenue(cmp.Or(where, resource.VenueAuto)))
	t.field("Rounds", strconv.Itoa(f.Rounds))
	t.field("Games", games)
	t.field("Finishes", moment(&f.FinishesAt)+", in about "+span(time.Duration(f.Seconds*float64(time.Second))))
	t.field("Fits", yesOrNo[f.Fits])
	t.field("Detail", f.Detail)
	heading := []string{"AGENT", "WORLD GAMES", "USUAL COMMANDS", "MOST COMMANDS", "DAY LEFT", "FITS"}
	return t.String() + "\n" + list(f.Spend, "No entrants.", heading, func(s resource.Spend) []string {
		return []string{s.Agent, strconv.Itoa(s.WorldGames), strconv.Itoa(s.Commands), strconv.Itoa(s.MostCommands), strconv.Itoa(s.DayLeft), yesOrNo[s.Fits]}
	})
}

func tournamentVenue(v resource.Venue) string {
	if v == resource.VenueAuto {
		return "auto (chosen for each game)"
	}
	return venue(v)
}

func isPaused(t resource.Tournament) bool { return t.Paused && !t.State.Ended() }

func champion(t resource.Tournament) string {
	if t.Winner == nil && t.State == resource.Finished {
		return "no sole winner"
	}
	return orEmpty(t.Winner)
}

func figure(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
