package matches

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// playOrders name each member's play command, which stays unfinished for the whole match.
var playOrders = [...]string{host: "host", guest: "join"}

// table is what is known of the match's table in Cradle.
type table struct {
	ID json.RawMessage `json:"id,omitempty"`
	// Characters are the sides' IDs in their world.
	Characters [2]cradle.ID `json:"characters"`
	// Earlier are the tables that were in view before the invitation, and so cannot be ours.
	Earlier []string `json:"earlier,omitempty"`
	// Sent is the move that Cradle has yet to confirm, and SentFor the player's own command that asked for it.
	Sent    *ply                 `json:"sent,omitempty"`
	SentFor orchestrator.Message `json:"sent_for,omitzero"`
	// Answered is the position that each side last moved in. Its observation can go on showing it for a while.
	Answered   [2]uint32  `json:"answered"`
	Rejections int        `json:"rejections,omitempty"`
	RejectedAt clock.Time `json:"rejected_at,omitempty"`
	// Seqs are the agents' as they sat down, and GoneAt is since when the table has not been seen in play.
	Seqs   [2]int64   `json:"seqs"`
	GoneAt clock.Time `json:"gone_at,omitempty"`
}

// playInWorld takes one step at a table in Cradle, whose verdict is final.
func (m *script) playInWorld(ctx context.Context, s *activity.Stage) {
	hosting, joining := s.Outcome(playOrders[host]), s.Outcome(playOrders[len(s.Actors)-1])
	switch {
	case hosting.Phase == "":
		m.open(s)
	case m.Table.Sent != nil && s.Outcome(moveOrder).Phase.Ended():
		m.settleMove(s)
	case hosting.Phase.Ended() || joining.Phase.Ended():
		m.conclude(s, hosting, joining)
	case m.Table.ID == nil:
		m.join(s)
	case m.Table.Sent == nil && m.stillInPlay(s):
		m.move(ctx, s)
	}
}

// open has the first agent sit down. A guest of ours is under direct control by now, or the game would play for it.
func (m *script) open(s *activity.Stage) {
	if slices.ContainsFunc(s.Actors, func(a activity.Actor) bool { return a.Sight == nil }) {
		return
	}
	m.Table, m.Seats, m.Plies, m.Missing, m.Seen = table{}, nil, nil, false, games.View{}
	for side, actor := range s.Actors {
		m.Table.Characters[side], m.Table.Seqs[side] = actor.Sight.Agent.ID, actor.Seq
		for _, t := range actor.Sight.Games {
			if !t.Over { // the ID of one that is over may be used again
				m.Table.Earlier = append(m.Table.Earlier, string(t.ID))
			}
		}
	}
	args := map[string]any{"game": m.Game}
	switch {
	case m.Outsider == nil:
		args["target"] = m.Table.Characters[guest]
	case m.strangerInvites():
		m.Table.ID, args["match"] = m.Outsider.Table, m.Outsider.Table
		if t := find(s.Actors[host], m.isOurs); t == nil || t.Over || t.Status != cradle.TableWaiting {
			s.Cancel(ReasonWithdrawn, "%s's table is no longer waiting", m.Outsider.Name)
		}
	case m.Outsider.Character != resource.AnyCharacter:
		args["target"] = m.Outsider.Character
	}
	s.Give(playOrders[host], host, cradle.VerbPlay, args)
	if !s.State.Ended() {
		s.Expect(activity.StepTime, "waiting for %s to sit down", s.Actors[host].Name)
	}
}

// find returns a table in a member's view that fits, or nil. One that is in play goes before one that is over.
func find(actor activity.Actor, fits func(*cradle.Table) bool) *cradle.Table {
	return findIn(actor.Sight, fits)
}

func findIn(sight *cradle.Observation, fits func(*cradle.Table) bool) (found *cradle.Table) {
	for i := 0; sight != nil && i < len(sight.Games); i++ {
		if t := &sight.Games[i]; fits(t) && (found == nil || found.Over) {
			found = t
		}
	}
	return found
}

// tableID is the ID of the match's table in Cradle, or "" while there is none.
func (m *script) tableID() cradle.ID {
	if m.strangerInvites() {
		return convert[cradle.ID](m.Outsider.Table)
	}
	return convert[cradle.ID](m.Table.ID)
}

func (m *script) isOurs(t *cradle.Table) bool { return string(t.ID) == string(m.Table.ID) }

// isJustOpened recognises the match's table before its ID is known.
func (m *script) isJustOpened(t *cradle.Table) bool {
	return t.ID != nil && !t.Over && t.Seat(m.Table.Characters[host]) >= 0 && !slices.Contains(m.Table.Earlier, string(t.ID))
}

func (m *script) join(s *activity.Stage) {
	for _, actor := range s.Actors {
		t := find(actor, m.isJustOpened)
		if t == nil {
			continue
		}
		m.Table.ID, m.Table.Earlier = t.ID, nil
		if m.Outsider == nil {
			s.Expect(activity.StepTime, "waiting for %s to join", s.Actors[guest].Name)
			s.Give(playOrders[guest], guest, cradle.VerbPlay, map[string]any{"game": m.Game, "match": t.ID})
		}
		return
	}
}

// follow takes in a table that a member sees: who sits where, the position, and an outsider's move.
func (m *script) follow(s *activity.Stage, side int, t *cradle.Table) {
	seat := t.Seat(m.Table.Characters[side])
	if m.Seats = []int{side, 1 - side}; seat != 0 {
		slices.Reverse(m.Seats)
	}
	if m.Outsider != nil && len(t.Players) == 2 && seat >= 0 {
		m.Table.Characters[guest], m.Outsider.Name = cradle.ID(t.Players[1-seat]), t.Names[1-seat]
	}
	rules, hands := m.rules(), t.Hands
	if !t.Over {
		hands = nil // a player's own observation might show its cards there
	}
	m.Seen, _ = rules.ReadView(t.Board, hands, nil)

	game, followed := m.replay(s.Venue)
	_, over := game.Outcome()
	mover, legal := m.Seats[game.Turn()], game.Legal()
	if m.Outsider == nil && !t.Over && followed && mover != side && len(legal) == 1 && legal[0].Pass {
		m.Plies = append(m.Plies, ply{mover, convert[entry](legal[0])}) // Cradle made the forced pass itself
	}
	if m.Outsider == nil || over || mover != guest {
		return
	}
	if move, found := rules.Infer(m.moves(), m.Seen); found && followed {
		m.Plies = append(m.Plies, ply{guest, convert[entry](move)})
	} else {
		m.Missing = true
	}
}

// tryElsewhere follows a play that failed. Cradle's reasons do not tell a taken table
// from a tired player, so those that could mean the second get a rest as well.
func (m *script) tryElsewhere(s *activity.Stage, reason string) {
	const format = "no game could begin in %s (%s)"
	if slices.Contains([]string{cradle.CodeNotAvailable, cradle.CodeCannotNow, cradle.CodeTargetBusy, cradle.CodeActionFailed}, reason) {
		s.AwaitRoom(reason, format, s.Scene, reason)
	} else {
		s.StartOver(true, reason, format, s.Scene, reason)
	}
	for side := range s.Actors {
		if reason == cradle.CodeCannotNow || reason == cradle.CodeTargetBusy {
			s.Give(fmt.Sprint("rest ", side), side, "rest", nil)
		}
	}
}
