package matches

import (
	"encoding/json"

	"cradle-gateway/brain"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// The reasons for ending that are a match's own.
const (
	ReasonWon       = "WON"
	ReasonDrawn     = "DRAWN"
	ReasonTableLost = "TABLE_LOST"
)

// script is a match's progress.
type script struct {
	Game string `json:"game"`
	Seed uint64 `json:"seed"`
	// Seats gives the member in each seat, the first to move first.
	Seats  []int `json:"seats,omitempty"`
	Plies  []ply `json:"plies,omitempty"`
	Winner *int  `json:"winner,omitempty"` // a member

	Table table `json:"table,omitzero"`
}

// ply is a move that was made: an entry of the table's legal list, as it stood there.
type ply struct {
	Member int                        `json:"member"`
	Move   map[string]json.RawMessage `json:"move"`
}

func (m *script) rules() games.Rules {
	rules, _ := games.Lookup(m.Game) // it was checked at the start
	return rules
}

func (m *script) Needs() activity.Needs {
	return activity.Needs{
		Verbs:    []string{cradle.VerbMove, cradle.VerbPlay, cradle.VerbGameMove},
		Commands: 1 + m.rules().MovesEach + maxRejections, Table: true,
	}
}

func (m *script) Perform(s *activity.Stage) {
	if s.Venue == resource.VenueWorld {
		m.playInWorld(s)
	} else {
		m.referee(s)
	}
}

// replay gives the game as the moves leave it, as far as our rules can follow them.
func (m *script) replay() games.Game {
	game := m.rules().New(games.Deal{})
	for _, p := range m.Plies {
		if game.Play(convert[games.Move](p.Move)) != nil {
			break
		}
	}
	return game
}

// choose asks the bot for one of the legal moves.
func (m *script) choose(board []int, legal []games.Move) int {
	return brain.ChooseMove(board, legal, m.Seed+uint64(len(m.Plies)))
}

// referee takes one turn at a table of the gateway's own. The host moves first.
func (m *script) referee(s *activity.Stage) {
	m.Seats = []int{0, 1}
	game := m.replay()
	if outcome, over := game.Outcome(); over {
		m.finish(s, outcome.Winner, outcome.Reason)
	} else if s.TakeTurn() {
		legal := game.Legal()
		m.Plies = append(m.Plies, ply{m.Seats[game.Turn()], convert[map[string]json.RawMessage](legal[m.choose(game.View(games.Spectator).Board, legal)])})
		s.Expect(activity.StepTime, "playing")
	}
}

// finish ends the match with the winning member, or games.Draw.
func (m *script) finish(s *activity.Stage, winner int, how string) {
	m.Table = table{}
	if how != "" {
		how = ": " + cradle.Clip(how, cradle.MaxLine)
	}
	if winner == games.Draw {
		s.Finish(ReasonDrawn, "drawn%s", how)
		return
	}
	m.Winner = &winner
	s.Finish(ReasonWon, "%s won%s", s.Members[winner].Name, how)
}

// convert carries a value between Cradle's JSON and our types. What does not fit is left empty.
func convert[T any](value any) (result T) {
	if data, err := json.Marshal(value); err == nil {
		_ = json.Unmarshal(data, &result)
	}
	return result
}
