package matches

import (
	"regexp"
	"slices"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

const (
	maxReplays = 2
	// observationLag is two of the slowest ticks, within which observations and results come to agree.
	observationLag = 20 * time.Second
	// shortestChessDraw is the plies in which a position can occur three times.
	shortestChessDraw = 8
)

// seenSince reports whether some member has been observed well after a time. A 429 delays that, and so decides nothing.
func seenSince(s *activity.Stage, since clock.Time) bool {
	return slices.ContainsFunc(s.Actors, func(a activity.Actor) bool { return a.Sight != nil && a.SeenAt > since.Add(observationLag) })
}

// stillInPlay reports whether the table is in view and not over. If it stays
// gone while the play commands hang on, the game ends or begins again without them.
func (m *script) stillInPlay(s *activity.Stage) bool {
	inPlay := func(t *cradle.Table) bool { return m.isOurs(t) && !t.Over }
	switch {
	case slices.ContainsFunc(s.Actors, func(a activity.Actor) bool { return a.Sight == nil || find(a, inPlay) != nil }):
		m.Table.GoneAt = 0
		return true
	case m.Table.GoneAt == 0:
		m.awaitVerdict(s)
	case seenSince(s, m.Table.GoneAt) && !m.takeVerdict(s, false):
		m.finishByRules(s, "it vanished")
	}
	return false
}

// awaitVerdict stops the players' clocks, since no more moves can be made.
func (m *script) awaitVerdict(s *activity.Stage) {
	m.Table.GoneAt, m.Asked = s.Now, [2]bool{}
	s.Expect(activity.StepTime, "waiting for Cradle's verdict")
}

// conclude runs once a play command has ended.
func (m *script) conclude(s *activity.Stage, hosting, joining resource.Command) {
	completed := func(c resource.Command) bool { return c.Phase == cradle.Completed }
	broken := hosting
	if !hosting.Phase.Ended() || completed(hosting) {
		broken = joining
	}
	switch {
	case m.Seats == nil && broken.Phase == cradle.Failed:
		m.tryElsewhere(s, activity.ReasonOf(broken))
	case m.Seats == nil, !completed(hosting) && !completed(joining):
		m.replayLost(s, activity.ReasonOf(broken))
	case m.Table.GoneAt == 0:
		m.awaitVerdict(s)
	case !s.Overdue() && (m.Table.Sent != nil || !hosting.Phase.Ended() || !joining.Phase.Ended()):
	case m.takeVerdict(s, completed(hosting) && completed(joining)):
	case s.Overdue() || seenSince(s, m.Table.GoneAt):
		m.finishByRules(s, "it vanished")
	}
}

// takeVerdict acts on the table if a member sees it over, and reports whether one does.
func (m *script) takeVerdict(s *activity.Stage, bothCompleted bool) bool {
	for side, actor := range s.Actors {
		t := find(actor, m.isOurs)
		if t == nil || !t.Over {
			continue
		}
		m.follow(s, side, t)
		game, followed := m.replay(s.Venue)
		outcome, over := game.Outcome()
		if over && followed {
			m.Score = outcome.Score
		}
		switch winner, readable := t.Verdict(); {
		case winner != "" && slices.Contains(m.Table.Characters[:], winner):
			m.finish(s, slices.Index(m.Table.Characters[:], winner), t.Reason)
		case readable && winner == "" && bothCompleted && m.mayBeDrawn(t, followed, over):
			m.finish(s, games.Draw, t.Reason)
		default:
			m.finishByRules(s, t.Reason)
		}
		return true
	}
	return false
}

var cancelledTable = regexp.MustCompile(`(?i)cancel|abort|interrupt|left|leave|취소|중단`)

// mayBeDrawn tells a draw from a cancelled table, which also shows over with no winner.
func (m *script) mayBeDrawn(t *cradle.Table, followed, over bool) bool {
	switch {
	case followed && over:
		return true
	case cancelledTable.MatchString(t.Status + " " + t.Reason):
		return false
	case m.Game == "chess": // Cradle may call a draw sooner than our rules do
		return m.Missing || len(m.Plies) >= shortestChessDraw
	default:
		return !followed && len(m.Plies) > 0
	}
}

// finishByRules stands in for a verdict that cannot be read, if the confirmed moves themselves end the game.
func (m *script) finishByRules(s *activity.Stage, cause string) {
	game, followed := m.replay(s.Venue)
	if outcome, over := game.Outcome(); over && followed {
		m.finishAs(s, outcome)
	} else {
		m.replayLost(s, cause)
	}
}

// replayLost begins the game again: a lost table is no one's loss, unless a player got up from it.
func (m *script) replayLost(s *activity.Stage, cause string) {
	const format = "the table was lost (%s)"
	m.dropSent(s)
	m.Asked, m.Table.ID, m.Seen.Hands = [2]bool{}, nil, nil // there was no showdown
	for side, actor := range s.Actors {
		if m.Seats != nil && actor.State.Release.CutSeq > m.Table.Seqs[side] {
			m.concede(s, side, ReasonResigned, "left the table with an interrupt")
			return
		}
	}
	if m.Replays++; m.Replays > maxReplays {
		s.Fail(ReasonTableLost, format, cradle.Clip(cause, cradle.MaxLine))
		return
	}
	s.StartOver(false, ReasonTableLost, format, cradle.Clip(cause, cradle.MaxLine))
}
