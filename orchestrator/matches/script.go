package matches

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"cradle-gateway/brain"
	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// The reasons for ending that are a match's own.
const (
	ReasonWon       = "WON"
	ReasonDrawn     = "DRAWN"
	ReasonResigned  = "RESIGNED"
	ReasonOutOfTime = "OUT_OF_TIME"
	ReasonWithdrawn = "INVITATION_WITHDRAWN"
	ReasonTableLost = "TABLE_LOST"
)

// The two sides of a match. Each is the index of a member, except that an outsider is always the guest side.
const host, guest = 0, 1

// script is a match's progress.
type script struct {
	fleet *orchestrator.Fleet

	Game string `json:"game"`
	Seed uint64 `json:"seed"`
	// Deal is the secret of a gateway table's deck. It never leaves the store.
	Deal           []byte        `json:"deal,omitempty"`
	MoveTime       time.Duration `json:"move_time"`
	InvitationTime time.Duration `json:"invitation_time"`
	Fixture        *Fixture      `json:"fixture,omitempty"`
	Outsider       *outsider     `json:"outsider,omitempty"`

	Agreed [2]bool `json:"agreed"`
	// Asked marks the sides whose answer is awaited: to the invitation, or later a move.
	Asked [2]bool `json:"asked"`
	// Joins are the players' own play commands, which stay unfinished for the whole match.
	Joins []orchestrator.Message `json:"joins,omitempty"`
	// ByHand marks the sides whose seat a person has now, and Handled those whose seat one has ever had.
	ByHand  [2]bool `json:"by_hand,omitzero"`
	Handled [2]bool `json:"handled,omitzero"`

	// Seats gives the side in each seat, the first to move first.
	Seats []int `json:"seats,omitempty"`
	Plies []ply `json:"plies,omitempty"`
	// Missing is set once Plies is not the whole game. Seen is then all that is known of the position.
	Missing bool       `json:"missing,omitempty"`
	Seen    games.View `json:"seen,omitzero"`
	Table   table      `json:"table,omitzero"`
	Replays int        `json:"replays,omitempty"`

	Winner *int   `json:"winner,omitempty"` // a side
	Score  string `json:"score,omitempty"`
	// AtFault marks the sides for which it ended unplayed.
	AtFault [2]bool                 `json:"at_fault"`
	Ratings []resource.RatingChange `json:"ratings,omitempty"`
}

// outsider is a player from outside the fleet: one of the game's own characters, or a stranger.
type outsider struct {
	Character cradle.ID `json:"character"`
	Name      string    `json:"name"`
	// Table is set if it is the outsider who invites.
	Table json.RawMessage `json:"table,omitempty"`
}

func (m *script) strangerInvites() bool { return m.Outsider != nil && m.Outsider.Table != nil }

// entry is one of a table's legal moves, as it stands there.
type entry = map[string]json.RawMessage

// ply is a move that was made.
type ply struct {
	Side int   `json:"side"`
	Move entry `json:"move"`
}

func (m *script) rules() games.Rules {
	rules, _ := games.Lookup(m.Game) // it was checked at the start
	return rules
}

// NeedsOf is what one match of a game asks of a world.
func NeedsOf(rules games.Rules) activity.Needs {
	return activity.Needs{
		Verbs:    []string{cradle.VerbMove, cradle.VerbPlay, cradle.VerbGameMove},
		Commands: 1 + rules.MovesEach + maxRejections, Table: true, Setbacks: 4,
	}
}

func (m *script) Needs() activity.Needs {
	needs := NeedsOf(m.rules())
	if m.strangerInvites() {
		needs.Here, needs.Setbacks = true, 0
	}
	return needs
}

func (m *script) Perform(ctx context.Context, s *activity.Stage) {
	if s.Venue == resource.VenueWorld {
		m.playInWorld(ctx, s)
	} else {
		m.referee(ctx, s)
	}
}

// names gives each side's name.
func (m *script) names(record *activity.Record) []string {
	names := record.Names()
	switch {
	case m.Outsider == nil:
		return names
	case m.Outsider.Name == names[host]: // the winner is given by name
		return append(names, m.Outsider.Name+" (outsider)")
	default:
		return append(names, m.Outsider.Name)
	}
}

func (m *script) moves() []games.Move {
	moves := make([]games.Move, len(m.Plies))
	for i, p := range m.Plies {
		moves[i] = convert[games.Move](p.Move)
	}
	return moves
}

// replay gives the game as the moves leave it, and whether that is the true position.
// It is not if moves are missing, if our rules disagree with Cradle's, or if Cradle dealt the cards.
func (m *script) replay(venue resource.Venue) (game games.Game, followed bool) {
	var deal games.Deal
	copy(deal[:], m.Deal)
	rules := m.rules()
	game, err := rules.Replay(deal, m.moves())
	return game, err == nil && !m.Missing && (!rules.Hidden || venue == resource.VenueGateway)
}

// decide gets a side's move, as an index into the question's legal moves. If it reports false, the side's own
// program or a person has been asked and its clock is running, or the pace says to wait, or the match has ended.
func (m *script) decide(ctx context.Context, s *activity.Stage, side int, question brain.Question) (int, bool) {
	player := s.Actors[side]
	if m.ByHand[side] && m.Asked[side] && s.Overdue() && player.Brain != resource.BrainExternal {
		m.handBack(s, side) // someone who has walked away does not cost a brain its game
	}
	if player.Brain == resource.BrainExternal || m.ByHand[side] {
		if !m.Asked[side] {
			if m.Asked[side] = true; !m.ByHand[side] { // a program is told of no turn that is not its own
				m.ask(s, side)
			}
			s.Expect(m.MoveTime, "waiting for %s's move", player.Name)
		} else if s.Overdue() {
			m.concede(s, side, ReasonOutOfTime, "ran out of time")
		}
		return 0, false
	}
	if !s.TakeTurn() {
		return 0, false
	}
	question.Game, question.Seat, question.Seed = m.Game, slices.Index(m.Seats, side), m.Seed
	question.Followed = question.Followed && !m.rules().Hidden
	var choice brain.Choice
	err := s.Think(ctx, side, func(ctx context.Context, self mind.Self) (_ resource.Decision, err error) {
		question.Self = self
		if choice, err = m.fleet.Brains.Move(ctx, player.Brain, question); errors.Is(err, brain.ErrBlind) {
			choice, err = m.fleet.Brains.Move(ctx, resource.BrainBot, question)
		}
		return choice.Decision, err
	})
	switch {
	case errors.Is(err, brain.ErrResigns):
		m.concede(s, side, ReasonResigned, "resigned")
	case errors.Is(err, activity.ErrUndecided):
	case err != nil:
		m.concede(s, side, activity.ReasonBrainFailed, "got no legal move from its brain; the log says why")
	case choice.Reason != "" || choice.Cost.Calls > 0: // a search has neither to tell of
		s.Decided(choice.Decision, fmt.Sprintf("chose move %d for %s, %s", len(m.Plies)+1, player.Name, cradle.Encode(question.Legal[choice.Index])))
	}
	return choice.Index, err == nil
}

// finish ends the match as the game ended, with the winning side or games.Draw.
func (m *script) finish(s *activity.Stage, winner int, how string) {
	if how != "" {
		how = ": " + cradle.Clip(how, cradle.MaxLine)
	}
	if winner == games.Draw {
		s.Finish(ReasonDrawn, "drawn%s", how)
		return
	}
	m.Winner = &winner
	s.Finish(ReasonWon, "%s won%s", m.names(s.Record)[winner], how)
}

func (m *script) finishAs(s *activity.Stage, outcome games.Outcome) {
	m.Score = outcome.Score
	if outcome.Winner != games.Draw {
		outcome.Winner = m.Seats[outcome.Winner]
	}
	m.finish(s, outcome.Winner, outcome.Reason)
}

// concede ends the match against a side before the game itself has ended.
func (m *script) concede(s *activity.Stage, loser int, reason, what string) {
	names := m.names(s.Record)
	m.Winner = new(1 - loser)
	// A player that never showed up forfeits, which is not rated. One that has seen its cards has shown up.
	m.AtFault[loser] = len(m.Plies) < 2 && reason != ReasonResigned && !m.rules().Hidden
	s.Finish(reason, "%s won: %s %s", names[1-loser], names[loser], what)
}

// convert carries a value between Cradle's JSON and our types. What does not fit is left empty.
func convert[T any](value any) (result T) {
	if data, err := json.Marshal(value); err == nil {
		_ = json.Unmarshal(data, &result)
	}
	return result
}
