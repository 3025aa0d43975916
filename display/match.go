package display

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cradle-gateway/resource"
)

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
	t := summary("Match", m.Activity, venue(m.Venue))
	if m.Tournament != "" {
		t.field("Tournament", fmt.Sprintf("%s, round %d", m.Tournament, m.Round))
	}
	t.field("Game", m.Game)
	t.field("Players", cmp.Or(seated(m.Game, m.Seats), strings.Join(m.Players, ", ")))
	t.field("Not in fleet", m.Outsider)
	t.field("Yet to accept", strings.Join(m.Invited, ", "))
	moves := strconv.Itoa(len(m.Moves))
	if m.MovesMissing {
		moves += ", and some that could not be read"
	}
	t.field("Moves", moves)
	if len(m.Moves) > 0 {
		last := m.Moves[len(m.Moves)-1]
		if spelled := pairs(last); spelled != nil {
			t.field("Last move", strings.Join(spelled, " ")+" by "+unquoted(last["player"]))
		}
	}
	t.field("To move", orEmpty(m.Turn))
	t.field("Answer by", moment(m.AnswerBy))
	t.field("Winner", winner(m))
	t.field("Score", m.Score)
	var changes []string
	for _, change := range m.Ratings {
		before, after := int(math.Round(change.Before)), int(math.Round(change.After))
		changes = append(changes, fmt.Sprintf("%s %d (%+d)", change.Agent, after, after-before))
	}
	t.field("Ratings", strings.Join(changes, ", "))
	if len(m.Seats) == 0 {
		return t.String()
	}
	return t.String() + board(m.Game, m.Position, m.Seats)
}

func winner(m resource.Match) string {
	if m.Winner == nil && m.State == resource.Finished {
		return "nobody"
	}
	return orEmpty(m.Winner)
}

// Tables draws an agent's ended games a row each, and then its open ones in full, nearest the prompt.
func Tables(tables []resource.Table) string {
	if len(tables) == 0 {
		return "No invitations or games.\n"
	}
	var parts []string
	if ended := slices.DeleteFunc(slices.Clone(tables), func(t resource.Table) bool { return !t.Over }); len(ended) > 0 {
		parts = append(parts, list(ended, "", []string{"ENDED MATCH", "GAME", "PLAYERS", "VENUE", "STATUS", "DETAIL"}, func(t resource.Table) []string {
			return []string{t.ID, t.Game, strings.Join(playerNames(t), ", "), string(t.Venue), t.Status, t.Reason}
		}))
	}
	for _, t := range tables {
		if !t.Over {
			parts = append(parts, openTable(t))
		}
	}
	return strings.Join(parts, "\n")
}

func openTable(shown resource.Table) string {
	var t table
	names, playing := playerNames(shown), shown.Status == resource.TablePlaying
	t.field("Match", shown.ID)
	t.field("Status", shown.Status)
	t.field("Venue", venue(shown.Venue))
	t.field("Game", shown.Game)
	if !playing {
		t.field("Players", strings.Join(names, ", "))
		if shown.Invited {
			t.field("Invited", "answer with `gateway matches accept` or `decline`")
		}
		t.field("Answer by", moment(shown.AnswerBy))
		return t.String()
	}
	t.field("Players", seated(shown.Game, names))
	if shown.Turn >= 0 && shown.Turn < len(names) {
		t.field("To move", names[shown.Turn])
	}
	t.field("Answer by", moment(shown.AnswerBy))
	t.field("Own hand", cards(shown.OwnHand))
	label := "Legal"
	for _, line := range legalMoves(shown.Legal) {
		t.add(label, line)
		label = " "
	}
	// In a world the board is whatever Cradle gave, and one of another shape is left out.
	var position resource.Position
	if json.Unmarshal(shown.Board, &position.Board) != nil {
		if position.Board = nil; json.Unmarshal(shown.Board, &position.Pieces) != nil {
			position.Pieces = nil
		}
	}
	return t.String() + board(shown.Game, position, names)
}

func playerNames(t resource.Table) []string {
	names := make([]string, len(t.Players))
	for i, player := range t.Players {
		names[i] = player.Name
	}
	return names
}

// Leaderboard draws a rating a row, with two deviations as its uncertainty.
func Leaderboard(b resource.Leaderboard) string {
	heading := []string{"RANK", "AGENT", "RATING", "PLAYED", "W-D-L", "LAST PLAYED"}
	return list(b.Ratings, "No rated games of "+Safe(b.Game)+" yet.", heading, func(r resource.Rating) []string {
		rating := fmt.Sprintf("%4.0f ±%.0f", r.Rating, 2*r.Deviation)
		if r.Provisional {
			rating += " (provisional)"
		}
		return []string{strconv.Itoa(r.Rank), r.Agent, rating, strconv.Itoa(r.Played), record(r.Wins, r.Draws, r.Losses), moment(&r.PlayedAt)}
	})
}

func record(wins, draws, losses int) string { return fmt.Sprintf("%d-%d-%d", wins, draws, losses) }
