package matches

import (
	"context"
	"slices"
	"time"

	"cradle-gateway/brain"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator/activity"
)

// thinkingPerStep lets built-in brains make several moves in one stored step, and still be stopped promptly.
const thinkingPerStep = 1500 * time.Millisecond

// sit seats the players at a table of the gateway's own, where the host moves first, and gives the game.
func (m *script) sit(s *activity.Stage) games.Game {
	m.Seats = []int{host, guest}
	game, _ := m.replay(s.Venue)
	return game
}

// referee plays on at such a table until it has to wait.
func (m *script) referee(ctx context.Context, s *activity.Stage) {
	game, moves, paid := m.sit(s), m.moves(), s.Cost
	// A move that was paid for is stored at once.
	for thought := time.Duration(0); thought < thinkingPerStep && s.Cost == paid; {
		if outcome, over := game.Outcome(); over {
			m.finishAs(s, outcome)
			return
		}
		side, legal := game.Turn(), game.Legal()
		index, decided := m.decide(ctx, s, side, brain.Question{Moves: moves, Followed: true, View: game.View(side), Legal: legal})
		if !decided || s.Abandon(game.Play(legal[index])) {
			return
		}
		moves, thought = append(moves, legal[index]), thought+max(m.fleet.Brains.ThinkTime(s.Actors[side].Brain), time.Millisecond)
		m.played(s, ply{side, convert[entry](legal[index])})
	}
}

func (m *script) played(s *activity.Stage, p ply) {
	m.Plies, m.Asked = append(m.Plies, p), [2]bool{}
	s.Expect(activity.StepTime, "playing")
}

// judge takes a player's own move at such a table, or says why not.
func (m *script) judge(s *activity.Stage, side int, given entry) (refusal string) {
	game := m.sit(s)
	move := convert[games.Move](given)
	switch _, over := game.Outcome(); {
	case over:
		return "the game is over"
	case game.Turn() != side:
		return "it is not this player's turn"
	case !slices.ContainsFunc(game.Legal(), move.Equal):
		return "it is not one of the legal moves"
	}
	m.played(s, ply{side, convert[entry](move)})
	s.TurnAt = s.Now
	return ""
}
