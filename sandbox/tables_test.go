package sandbox_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

type table struct {
	ID, Status string
	Players    []struct{ ID string }
	Turn       int
	Board      []int
	Legal      []object
	Over       bool
	Winner     *int
}

func onlyTable[T any](c *client) (t T) {
	tables := c.look().Games
	require.Len(c.t, tables, 1)
	require.NoError(c.t, json.Unmarshal([]byte(tables[0]), &t))
	return t
}

func (c *client) table() table { return onlyTable[table](c) }

func (c *client) invite(guest *client) string {
	return c.start("play", object{"game": "connect4", "target": guest.CharacterID})
}

// sitDown starts a game, and returns the two play commands.
func sitDown(host, guest *client) (hosting, joining string) {
	hosting = host.invite(guest)
	host.pass(tick)
	joining = guest.start("play", object{"game": "connect4", "match": guest.table().ID})
	host.pass(2 * tick)
	require.Equal(host.t, "playing", host.table().Status)
	return hosting, joining
}

func TestAnInvitationWaitsForAControlledGuest(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		host, guest := s.pair()
		hosting := host.invite(guest)
		s.pass(time.Minute)
		invitation := guest.table()
		require.Equal(t, "waiting", invitation.Status)
		require.Empty(t, invitation.Legal)
		require.Equal(t, cradle.CodeMoveRejected, host.do("gameMove", object{"match": invitation.ID, "column": 0}))
		require.Equal(t, cradle.CodeNotAvailable, guest.do("play", object{"game": "connect4", "match": 1}))
		require.Equal(t, cradle.Started, host.phase(hosting))
		guest.do("move", object{"scene": "hall"})
		require.Equal(t, cradle.Cancelled, host.phase(hosting))
	})
}

func TestAMatchPlayedOut(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		host, guest := s.pair()
		hosting, joining := sitDown(host, guest)
		behind := host.start("say", object{"text": "good game"})
		seats := byDialect(s, []*client{host, guest}, []*client{guest, host})
		match := host.table().ID
		require.Equal(t, seats[0].CharacterID, host.table().Players[0].ID)
		require.Len(t, seats[0].table().Legal, 7)
		require.Empty(t, seats[1].table().Legal)

		require.Equal(t, cradle.CodeMoveRejected, seats[1].do("gameMove", object{"match": match, "column": 0}))
		require.Equal(t, cradle.CodeMoveRejected, seats[0].do("gameMove", object{"match": "other", "column": 0}))
		require.Equal(t, cradle.CodeMoveRejected, seats[0].do("gameMove", object{"match": match, "column": 0, "spin": 1}))
		require.Equal(t, make([]int, 42), host.table().Board)

		for ply := range 7 {
			require.Equal(t, cradle.Started, host.phase(hosting))
			require.Equal(t, cradle.Accepted, host.phase(behind))
			require.Equal(t, "completed", seats[ply%2].do("gameMove", object{"match": match, "column": ply % 2}))
		}
		require.Equal(t, cradle.Completed, host.phase(hosting))
		require.Equal(t, cradle.Completed, guest.phase(joining))
		final := guest.table()
		require.True(t, final.Over)
		require.Equal(t, new(0), final.Winner)
		require.Equal(t, []int{1, 2, 0}, final.Board[35:38])
		require.Equal(t, cradle.Completed, host.phase(behind))

		guest.hold(100 * time.Second)
		require.Len(t, guest.look().Games, 1)
		guest.hold(15 * time.Second)
		require.Empty(t, guest.look().Games)
		host.requireOffences()
	})
}

func TestTheGamePlaysForAGuestNotUnderControl(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		both := s.open(sandbox.Original, sandbox.Character{Name: "Ari"}, sandbox.Character{Name: "Bo"})
		host, guest := both[0], both[1]
		hosting := host.invite(guest)
		s.pass(tick)
		for range 60 {
			if seen := host.table(); len(seen.Legal) > 0 {
				seen.Legal[0]["match"] = seen.ID
				require.Equal(t, "completed", host.do("gameMove", seen.Legal[0]))
			}
			if host.phase(hosting).Ended() {
				break
			}
		}
		require.Equal(t, cradle.Completed, host.phase(hosting))
		require.Empty(t, guest.ledger().Calls)
	})
}

func TestWhatCancelsATable(t *testing.T) {
	for name, upset := range map[string]func(host, guest *client){
		"interrupt":  func(_, guest *client) { guest.submit(object{"id": "stop", "verb": "rest", "interrupt": true}) },
		"release":    func(_, guest *client) { guest.release() },
		"lapse":      func(host, _ *client) { host.hold(cradle.Lease) },
		"ill health": func(_, guest *client) { guest.Exhaust(guest.now, guest.ID) },
	} {
		t.Run(name, func(t *testing.T) {
			inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
				host, guest := s.pair()
				hosting, joining := sitDown(host, guest)
				upset(host, guest)
				s.pass(tick)
				require.Equal(t, cradle.Cancelled, host.phase(hosting))
				require.Equal(t, cradle.Cancelled, guest.phase(joining))
				final := host.table()
				require.True(t, final.Over)
				require.Nil(t, final.Winner)
			})
		})
	}
}

func TestAReloadLeavesNoTable(t *testing.T) {
	inBothDialects(t, sandbox.Options{OnReload: sandbox.ReloadHangs}, func(t *testing.T, s *stage) {
		host, guest := s.pair()
		sitDown(host, guest)
		s.Reload(s.now, host.ID)
		require.Empty(t, guest.look().Games)
		sitDown(guest, host)
	})
}

func TestAGameNeedsAFreeGuestAndAFreeTable(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		four := s.open(sandbox.Original, slices.Repeat([]sandbox.Character{{Name: "Twin"}}, 4)...)
		for _, c := range four {
			c.do("move", object{"scene": "study"}) // it has one table
		}
		sitDown(four[0], four[1])
		require.Equal(t, cradle.CodeTargetBusy, four[2].await(four[2].invite(four[1])))
		require.Equal(t, cradle.CodeNotAvailable, four[2].await(four[2].invite(four[3])))
		require.Len(t, four[2].look().Games, byDialect(s, 0, 1), "only Nested shows another's table")
	})
}
