package mcp

import (
	"time"

	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/resource"
)

func (s *Server) showTables(c character, a *answer) error {
	tables, err := s.pilots.Tables(c, c.id)
	s.describeOpen(c, tables, a)
	return err
}

func (s *Server) describeOpen(c character, tables []pilot.Table, a *answer) {
	for _, table := range tables {
		if !table.Over {
			s.describe(c, table, a)
		}
	}
}

type tableView struct {
	Match    string         `json:"match"`
	Game     string         `json:"game"`
	Venue    resource.Venue `json:"venue"`
	Opponent string         `json:"opponent"`
	Score    string         `json:"score,omitempty"`
	Reason   string         `json:"reason,omitempty"`
}

// describe says how a table stands for the player, and what to call next. Only its own turn needs the board.
func (s *Server) describe(c character, t pilot.Table, a *answer) {
	view := tableView{Match: t.ID, Game: t.Game, Venue: t.Venue, Score: t.Score, Reason: t.Reason}
	for seat, player := range t.Players {
		if seat != t.Seat {
			view.Opponent = player.Name
		}
	}
	a.quote("table", view)
	due := ""
	if t.AnswerBy != nil {
		due = " within " + span(time.Until(*t.AnswerBy))
	}
	switch {
	case t.Over:
		a.say("Game over: %s.", outcome(t))
		sayShowdown(t, a)
	case t.Invited:
		a.say("You are invited. Call answer%s.", due)
	case myMove(t):
		a.say("Your move. Call move%s.", due)
		sayPosition(t, lastOf(s.movesMade(c, t)), a)
	case t.Status == resource.TablePlaying:
		a.say("It is not your move yet. Call wait.")
	default:
		a.say("The game has not begun: the opponent has yet to accept, or to sit down. Call wait.")
	}
}

func outcome(t pilot.Table) string {
	switch {
	case t.Winner != nil && *t.Winner == t.Seat:
		return "you won"
	case t.Winner != nil:
		return "you lost"
	case t.CradleID != nil: // Cradle's table does not tell a draw from a game that was broken off
		return "no winner is named"
	case t.Status == resource.TableFinished:
		return "a draw"
	default:
		return "it was not played out"
	}
}

// movesMade is nil where the gateway has no record of the moves, and empty before the first.
func (s *Server) movesMade(c character, t pilot.Table) []resource.Move {
	if t.CradleID != nil {
		return nil
	}
	match, err := s.pilots.Match(c, c.caller, t.ID, 0)
	if err != nil || match.MovesMissing {
		return nil
	}
	return append([]resource.Move{}, match.Moves...)
}

func lastOf(moves []resource.Move) resource.Move {
	if len(moves) == 0 {
		return nil
	}
	return moves[len(moves)-1]
}
