package matches

import (
	"encoding/json"
	"hash/crc32"
	"regexp"
	"slices"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

const (
	host, guest   = 0, 1
	moveOrder     = "move"
	maxRejections = 3
)

// playOrders name each member's play command, which stays unfinished for the whole match.
var playOrders = [...]string{host: "host", guest: "join"}

// table is what is known of the match's table in Cradle.
type table struct {
	ID json.RawMessage `json:"id,omitempty"`
	// Characters are the members' IDs in their world.
	Characters [2]cradle.ID `json:"characters"`
	// Earlier are the tables that were in view before the invitation, and so cannot be ours.
	Earlier []string `json:"earlier,omitempty"`
	// Sent is the move that Cradle has yet to confirm.
	Sent *ply `json:"sent,omitempty"`
	// Answered is the position that each member last moved in. Its observation can go on showing it for a while.
	Answered   [2]uint32  `json:"answered"`
	Rejections int        `json:"rejections,omitempty"`
	RejectedAt clock.Time `json:"rejected_at,omitempty"`
}

// playInWorld takes one step at a table in Cradle, whose verdict is final.
func (m *script) playInWorld(s *activity.Stage) {
	hosting, joining := s.Outcome(playOrders[host]), s.Outcome(playOrders[guest])
	switch {
	case hosting.Phase == "":
		m.invite(s)
	case m.Table.Sent != nil && s.Outcome(moveOrder).Phase.Ended():
		m.settleMove(s)
	case hosting.Phase.Ended() || joining.Phase.Ended():
		m.conclude(s, hosting, joining)
	case m.Table.ID == nil:
		m.join(s)
	case m.Table.Sent == nil:
		m.move(s)
	}
}

// invite has the host sit down. The guest is under direct control by now, or the game would play for it.
func (m *script) invite(s *activity.Stage) {
	if s.Actors[host].Sight == nil || s.Actors[guest].Sight == nil {
		return
	}
	m.Table, m.Seats, m.Plies = table{}, nil, nil
	for i, actor := range s.Actors {
		m.Table.Characters[i] = actor.Sight.Agent.ID
		for _, t := range actor.Sight.Games {
			m.Table.Earlier = append(m.Table.Earlier, string(t.ID))
		}
	}
	s.Expect(activity.StepTime, "waiting for %s to invite %s", s.Actors[host].Name, s.Actors[guest].Name)
	s.Give(playOrders[host], host, cradle.VerbPlay, map[string]any{"game": m.Game, "target": m.Table.Characters[guest]})
}

// find returns the first table in a member's view that fits, or nil.
func find(actor activity.Actor, fits func(*cradle.Table) bool) *cradle.Table {
	for i := 0; actor.Sight != nil && i < len(actor.Sight.Games); i++ {
		if t := &actor.Sight.Games[i]; fits(t) {
			return t
		}
	}
	return nil
}

func (m *script) isOurs(t *cradle.Table) bool { return string(t.ID) == string(m.Table.ID) }

func (m *script) join(s *activity.Stage) {
	for _, actor := range s.Actors {
		if t := find(actor, func(t *cradle.Table) bool {
			return t.ID != nil && !t.Over && t.Seat(m.Table.Characters[host]) >= 0 && !slices.Contains(m.Table.Earlier, string(t.ID))
		}); t != nil {
			m.Table.ID, m.Table.Earlier = t.ID, nil
			s.Expect(activity.StepTime, "waiting for %s to join", s.Actors[guest].Name)
			s.Give(playOrders[guest], guest, cradle.VerbPlay, map[string]any{"game": m.Game, "match": t.ID})
			return
		}
	}
}

// move answers for the member whose own observation says that it is to move.
func (m *script) move(s *activity.Stage) {
	for member, actor := range s.Actors {
		character, t := m.Table.Characters[member], find(actor, m.isOurs)
		if t == nil || !t.TurnOf(character) || actor.SeenAt <= m.Table.RejectedAt {
			continue
		}
		position := crc32.ChecksumIEEE(append(convert[json.RawMessage](t.Legal), t.Board...))
		if position == m.Table.Answered[member] || !s.TakeTurn() {
			continue
		}
		if m.Seats = []int{member, 1 - member}; t.Seat(character) != 0 {
			slices.Reverse(m.Seats)
		}
		choice := t.Legal[m.choose(convert[[]int](t.Board), convert[[]games.Move](t.Legal))]
		m.Table.Sent, m.Table.Answered[member] = &ply{member, choice}, position
		args := map[string]any{"match": m.Table.ID}
		for field, value := range choice {
			args[field] = value
		}
		s.Expect(activity.StepTime, "waiting for %s's move", actor.Name)
		s.Give(moveOrder, member, cradle.VerbGameMove, args)
		return
	}
}

func (m *script) settleMove(s *activity.Stage) {
	sent, outcome := m.Table.Sent, s.Outcome(moveOrder)
	s.Forget(moveOrder)
	m.Table.Sent = nil
	switch reason := activity.ReasonOf(outcome); {
	case outcome.Phase == cradle.Completed:
		m.Plies = append(m.Plies, *sent)
		s.Expect(activity.StepTime, "waiting for the next turn")
	case reason == resource.ReasonOutcomeUnknown || m.Table.Rejections == maxRejections:
		m.replayLost(s, reason)
	default: // the board is unchanged: read it again
		m.Table.Rejections++
		m.Table.Answered[sent.Member], m.Table.RejectedAt = 0, s.Now
	}
}

var cancelledTable = regexp.MustCompile(`(?i)cancel|abort|interrupt|취소|중단`)

// conclude runs once a play command has ended. A cancelled table also shows
// over with no winner, so only completed commands can make that a draw.
func (m *script) conclude(s *activity.Stage, hosting, joining resource.Command) {
	completed := func(c resource.Command) bool { return c.Phase == cradle.Completed }
	broken := hosting
	if !hosting.Phase.Ended() || completed(hosting) {
		broken = joining
	}
	switch {
	case m.Seats == nil && broken.Phase == cradle.Failed:
		s.StartOver(true, activity.ReasonOf(broken), "no game could begin in %s (%s)", s.Scene, activity.ReasonOf(broken))
		return
	case m.Seats == nil, !completed(hosting) && !completed(joining):
		m.replayLost(s, activity.ReasonOf(broken))
		return
	case !s.Overdue() && (m.Table.Sent != nil || !hosting.Phase.Ended() || !joining.Phase.Ended()):
		return
	}
	for _, actor := range s.Actors {
		t := find(actor, func(t *cradle.Table) bool { return m.isOurs(t) && t.Over })
		if t == nil {
			continue
		}
		winner, readable := t.Verdict()
		switch member := slices.Index(m.Table.Characters[:], winner); {
		case member >= 0:
			m.finish(s, member, t.Reason)
		case readable && completed(hosting) && completed(joining) && !cancelledTable.MatchString(t.Status+" "+t.Reason):
			m.finish(s, games.Draw, t.Reason)
		default:
			m.finishByRules(s, t.Reason)
		}
		return
	}
	if s.Overdue() {
		m.finishByRules(s, "it vanished")
	}
}

// finishByRules stands in for a verdict that cannot be read, if the confirmed moves themselves end the game.
func (m *script) finishByRules(s *activity.Stage, cause string) {
	switch outcome, over := m.replay().Outcome(); {
	case !over:
		m.replayLost(s, cause)
	case outcome.Winner == games.Draw:
		m.finish(s, games.Draw, outcome.Reason)
	default:
		m.finish(s, m.Seats[outcome.Winner], outcome.Reason)
	}
}

// replayLost begins the game again: a lost table is no one's loss.
func (m *script) replayLost(s *activity.Stage, cause string) {
	s.StartOver(false, ReasonTableLost, "the table was lost (%s)", cradle.Clip(cause, cradle.MaxLine))
}
