package display

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

var venueNotes = map[resource.Venue]string{
	resource.VenueAuto:    " (not chosen yet)",
	resource.VenueWorld:   " (in Cradle)",
	resource.VenueGateway: " (held by the gateway, not in Cradle)",
}

// marks stand for an empty cell and for each seat.
var marks = map[int]string{0: ".", 1: "X", 2: "O"}

// State gives an activity's state, with its reason if it has one.
func State(a resource.Activity) string { return Safe(withReason(string(a.State), a.Reason)) }

// Talks draws a talk a row.
func Talks(talks []resource.Talk) string {
	heading := []string{"ID", "AGENTS", "STATE", "VENUE", "SPOKEN", "CREATED"}
	return list(talks, "No talks yet.", heading, func(t resource.Talk) []string {
		spoken := 0
		for _, line := range t.Lines {
			if line.SpokenAt != nil {
				spoken++
			}
		}
		return []string{
			t.PublicID, strings.Join(t.Agents, ", "), State(t.Activity), string(t.Venue),
			fmt.Sprintf("%d of %d", spoken, len(t.Lines)), moment(&t.CreatedAt),
		}
	})
}

// Talk draws a talk and its transcript.
func Talk(talk resource.Talk) string {
	var transcript table
	for _, line := range talk.Lines {
		transcript.add(cmp.Or(moment(line.SpokenAt), "unspoken"), line.Agent, line.Text)
	}
	return summary("Talk", talk.Activity).String() + "\n" + transcript.String()
}

// Matches draws a match a row.
func Matches(matches []resource.Match) string {
	heading := []string{"ID", "GAME", "PLAYERS", "STATE", "VENUE", "MOVES", "WINNER", "CREATED"}
	return list(matches, "No matches yet.", heading, func(m resource.Match) []string {
		return []string{
			m.PublicID, m.Game, strings.Join(m.Players, ", "), State(m.Activity), string(m.Venue),
			strconv.Itoa(len(m.Moves)), winner(m), moment(&m.CreatedAt),
		}
	})
}

// Match draws a match and its board.
func Match(m resource.Match) string {
	players := m.Players
	if len(m.Seats) > 0 {
		players = nil
		for seat, name := range m.Seats {
			players = append(players, name+" ("+marks[seat+1]+")")
		}
	}
	t := summary("Match", m.Activity)
	t.field("Game", m.Game)
	t.field("Players", strings.Join(players, ", "))
	t.field("Moves", strconv.Itoa(len(m.Moves)))
	t.field("To move", orEmpty(m.Turn))
	t.field("Winner", winner(m))
	return t.String() + board(m)
}

func summary(label string, a resource.Activity) *table {
	t := new(table)
	t.field(label, a.PublicID)
	t.field("State", State(a))
	t.field("Detail", a.Detail)
	t.field("Venue", string(a.Venue)+venueNotes[a.Venue])
	t.field("Scene", a.Scene)
	return t
}

func winner(m resource.Match) string {
	if m.Winner == nil && m.State == resource.Finished {
		return "nobody"
	}
	return orEmpty(m.Winner)
}

func board(m resource.Match) string {
	if m.Game != "connect4" || len(m.Board) != games.Connect4Columns*games.Connect4Rows {
		return ""
	}
	text := "\n"
	for row := range slices.Chunk(m.Board, games.Connect4Columns) {
		cells := make([]string, len(row))
		for column, cell := range row {
			cells[column] = cmp.Or(marks[cell], "?")
		}
		text += strings.Join(cells, " ") + "\n"
	}
	return text + "0 1 2 3 4 5 6\n"
}
