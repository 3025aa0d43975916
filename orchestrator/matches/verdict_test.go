package matches

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

// These tests show the script tables that the manuals allow and the sandbox never makes.
// Their stage allows no setback, so a table that would be replayed ends TABLE_LOST.

const noon = clock.Time(1_800_000_000_000)

var completed = resource.Command{Phase: cradle.Completed}

// seated is a match in a world after so many plies, each the first legal move.
func seated(t *testing.T, game string, plies int) (*script, *activity.Stage) {
	m := &script{Game: game, Seats: []int{host, guest}, Table: table{ID: json.RawMessage(`"t"`), Characters: [2]cradle.ID{"a", "b"}}}
	position := m.rules().New(games.Deal{})
	for i := range plies {
		move := position.Legal()[0]
		require.NoError(t, position.Play(move))
		m.Plies = append(m.Plies, ply{i % 2, convert[entry](move)})
	}
	s := &activity.Stage{Now: noon, Record: &activity.Record{Members: []activity.Member{{Name: "A"}, {Name: "B"}}}}
	s.Venue, s.State, s.Actors = resource.VenueWorld, resource.Running, []activity.Actor{{Agent: &orchestrator.Agent{}}, {Agent: &orchestrator.Agent{}}}
	s.Expect(activity.StepTime, "playing")
	return m, s
}

// see has both observe a table with these fields, or with "" none, so long after noon.
func see(s *activity.Stage, after time.Duration, fields string) {
	tables := ""
	if fields != "" {
		tables = fmt.Sprintf(`{"id":"t","players":["a","b"],%s}`, fields)
	}
	s.Now = noon.Add(after)
	for i := range s.Actors {
		s.Actors[i].Sight, s.Actors[i].SeenAt = cradle.ParseObservation(fmt.Appendf(nil, `{"games":[%s]}`, tables)), s.Now
	}
}

func TestATableWithNoWinnerIsADrawOnlyWhereOneIsPossible(t *testing.T) {
	for _, c := range []struct {
		game         string
		plies        int
		reason, want string
	}{
		{"connect4", 3, "done", ReasonTableLost},
		{"chess", 3, "done", ReasonTableLost},
		{"chess", 12, "threefold", ReasonDrawn},
		{"chess", 12, "player_left", ReasonTableLost},
		{"poker", 2, "tie", ReasonDrawn},
	} {
		m, s := seated(t, c.game, c.plies)
		see(s, 0, fmt.Sprintf(`"over":true,"winner":null,"reason":%q`, c.reason))
		m.conclude(s, completed, completed)
		m.conclude(s, completed, completed)
		require.Equal(t, c.want, *s.Reason, "%+v", c)
	}
}

func TestAVerdictThatCannotBeObservedYetIsWaitedFor(t *testing.T) {
	m, s := seated(t, "poker", 2)
	see(s, 0, `"status":"playing"`)
	for _, throttled := range []time.Duration{0, time.Second, 90 * time.Second} {
		s.Now = noon.Add(throttled)
		m.conclude(s, completed, completed)
		require.False(t, s.State.Ended())
	}
	see(s, 91*time.Second, `"over":true,"winner":1`)
	m.conclude(s, completed, completed)
	require.Equal(t, guest, *m.Winner)
}

func TestATableThatIsGoneWhileItsCommandsHangIsNoOnesLossOnTime(t *testing.T) {
	for _, fields := range []string{"", `"over":true,"winner":null,"status":"cancelled"`} {
		m, s := seated(t, "connect4", 2)
		m.Asked[host] = true
		s.Expect(10*time.Second, "waiting for A's move")
		for _, after := range []time.Duration{5 * time.Second, 15 * time.Second} {
			see(s, after, fields)
			require.False(t, m.stillInPlay(s))
			require.False(t, s.Overdue() || s.State.Ended())
		}
		see(s, 30*time.Second, fields)
		m.stillInPlay(s)
		require.Equal(t, ReasonTableLost, *s.Reason)
	}
}

func TestAResignationAfterTheLastMoveChangesNothing(t *testing.T) {
	m, s := seated(t, "connect4", 19) // the first seat has just made four across the bottom
	require.True(t, m.Hear(s, orchestrator.Message{Subject: subjectResign}))
	require.False(t, s.State.Ended())
}

func TestAPassThatCradleMakesByItselfIsRecorded(t *testing.T) {
	for plies := range 60 {
		m, s := seated(t, "reversi", plies)
		if game, _ := m.replay(s.Venue); game.Legal()[0].Pass {
			see(s, 0, `"status":"playing"`)
			m.follow(s, 1-plies%2, &s.Actors[0].Sight.Games[0])
			require.Equal(t, ply{plies % 2, entry{"pass": json.RawMessage("true")}}, m.Plies[plies])
			return
		}
	}
	t.Fatal("this line of play has no pass")
}

func TestACancelledPokerTableShowsNoHand(t *testing.T) {
	m, s := seated(t, "poker", 1)
	see(s, 0, `"over":true,"winner":null,"status":"cancelled","hands":[[0,1,2,3,4],[-1,-1,-1,-1,-1]]`)
	require.True(t, m.takeVerdict(s, true))
	require.Equal(t, []int{-1, -1, -1, -1, -1}, show(s.Record, m).Hands[0])
}
