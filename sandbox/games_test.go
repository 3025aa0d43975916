package sandbox_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/games"
	"cradle-gateway/sandbox"
)

// anyTable is a table of any game.
type anyTable struct {
	ID, Game, Status      string
	Players               [2]struct{ ID string }
	Board, Hands, OwnHand json.RawMessage
	Legal                 []object
	Over                  bool
	Winner                *int
}

func (c *client) anyTable() anyTable { return onlyTable[anyTable](c) }

func (c *client) join(game string) string {
	joining := c.start("play", object{"game": game, "match": c.anyTable().ID})
	c.pass(2 * tick)
	return joining
}

// move makes the nth legal move.
func (c *client) move(seen anyTable, n int) (move games.Move) {
	data, err := json.Marshal(seen.Legal[n])
	require.NoError(c.t, err)
	require.NoError(c.t, json.Unmarshal(data, &move))
	seen.Legal[n]["match"] = seen.ID
	require.Equal(c.t, "completed", c.do("gameMove", seen.Legal[n]))
	return move
}

// seat begins a game between two characters, and gives them in the order of play.
func seat(host, guest *client, game string) [2]*client {
	host.start("play", object{"game": game, "target": guest.CharacterID})
	host.pass(tick)
	guest.join(game)
	return byDialect(host.stage, [2]*client{host, guest}, [2]*client{guest, host})
}

func TestEveryGameIsPlayedOutAndEnteredInTheLedger(t *testing.T) {
	for _, name := range games.Names() {
		t.Run(name, func(t *testing.T) {
			inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
				rules, _ := games.Lookup(name)
				host, guest := s.pair()
				seats, random := seat(host, guest, name), rand.New(rand.NewPCG(1, 2))
				var moves []games.Move
				seen := seats[0].anyTable()
				for ; !seen.Over; seen = seats[len(moves)%2].anyTable() {
					require.Empty(t, host.ledger().Tables)
					moves = append(moves, seats[len(moves)%2].move(seen, random.IntN(len(seen.Legal))))
				}
				want := sandbox.TableRecord{
					ID: seen.ID, Game: name, Players: [2]string{seats[0].CharacterID, seats[1].CharacterID},
					Moves: moves, Finished: true, Winner: games.Draw,
				}
				if seen.Winner != nil {
					want.Winner = *seen.Winner
				}
				for _, c := range seats {
					require.Equal(t, []sandbox.TableRecord{want}, c.ledger().Tables)
					c.requireOffences()
				}

				require.Equal(t, byDialect(s, name, ""), seen.Game)
				view, readable := rules.ReadView(seen.Board, seen.Hands, seen.OwnHand)
				require.Equal(t, name != "chess" || s.dialect == sandbox.Plain, readable)
				if readable && !rules.Hidden {
					game, err := rules.Replay(games.Deal{}, moves)
					require.NoError(t, err)
					require.Equal(t, game.View(0), view)
				}
			})
		})
	}
}

func TestAPokerHandIsSeenOnlyByItsOwnerUntilTheShowdown(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		const faceDown = `[[-1,-1,-1,-1,-1],[-1,-1,-1,-1,-1]]`
		three := s.open(sandbox.Original, slices.Repeat([]sandbox.Character{{Name: "Twin"}}, 3)...)
		three[1].look()
		seats := seat(three[0], three[1], "poker")
		var kept []string
		for _, c := range seats {
			if s.dialect == sandbox.Nested {
				three[2].look()
				watched := three[2].anyTable()
				require.JSONEq(t, faceDown, string(watched.Hands))
				require.Nil(t, watched.OwnHand)
			}
			seen := c.anyTable()
			require.JSONEq(t, faceDown, string(seen.Hands))
			kept = append(kept, string(seen.OwnHand))
			require.Equal(t, games.Move{Discard: []int{}}, c.move(seen, 0))
		}
		require.JSONEq(t, "["+kept[0]+","+kept[1]+"]", string(seats[0].anyTable().Hands))
	})
}

func TestDecksComeFromTheSeed(t *testing.T) {
	dealt := func(seed uint64) string {
		host, guest := newStage(t, sandbox.Options{Seed: seed}).pair()
		return string(seat(host, guest, "poker")[0].anyTable().OwnHand)
	}
	require.Equal(t, dealt(1), dealt(1))
	require.NotEqual(t, dealt(1), dealt(2))
}

func TestAStrangerWaitsForTheGuestAndThenPlaysByItself(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		c.observe() // the runtime has yet to hear of it
		require.True(t, s.Invite(s.now, c.ID, "connect4"))
		require.False(t, s.Invite(s.now, c.ID, "go"), "it is invited already")
		c.hold(time.Minute)
		seen := c.anyTable()
		require.Equal(t, "waiting", seen.Status)
		stranger := seen.Players[byDialect(s, 0, 1)]
		require.Contains(t, c.look().Here.People, stranger)

		joining := c.join("connect4")
		c.hold(2 * time.Minute) // its patience ends only an invitation
		for range 100 {
			if seen = c.anyTable(); seen.Over {
				break
			} else if len(seen.Legal) > 0 {
				c.move(seen, 0)
			}
		}
		require.Equal(t, cradle.Completed, c.phase(joining))
		require.True(t, c.ledger().Tables[0].Finished)
		require.NotContains(t, c.look().Here.People, stranger)
	})
}

func TestAStrangerGivesUpAfterTwoMinutes(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c, _ := s.pair()
		require.True(t, s.Invite(s.now, c.ID, "poker"))
		c.hold(110 * time.Second)
		seen := c.anyTable()
		require.False(t, seen.Over)
		require.Nil(t, seen.OwnHand)
		c.hold(2 * tick)
		require.True(t, c.anyTable().Over)
		require.False(t, c.ledger().Tables[0].Finished)
		require.Equal(t, cradle.CodeNotAvailable, c.do("play", object{"game": "poker", "match": seen.ID}))
	})
}

func TestWhomAStrangerCanInvite(t *testing.T) {
	s := newStage(t, sandbox.Options{})
	c, newStyle := s.solo(), s.open(sandbox.NewStyle, sandbox.Character{Name: "Bo"})[0]
	require.False(t, s.Invite(s.now, newStyle.ID, "poker"))
	require.False(t, s.Invite(s.now, c.ID, "draughts"))
	require.True(t, s.Invite(s.now, c.ID, "poker"))
	s.pass(4 * tick)
	require.True(t, c.ledger().Tables[0].Finished, "automatic life played for it")
	c.do("move", object{"scene": "f3"})
	require.False(t, s.Invite(s.now, c.ID, "poker"), "the library has no table")
}

func TestATableLostToAReloadIsEnteredAsUnfinished(t *testing.T) {
	s := newStage(t, sandbox.Options{})
	host, guest := s.pair()
	seen := seat(host, guest, "go")[0].anyTable()
	move := host.move(seen, 0)
	s.Reload(s.now, host.ID)
	require.Equal(t, []sandbox.TableRecord{{
		ID: seen.ID, Game: "go", Players: [2]string{host.CharacterID, guest.CharacterID}, Moves: []games.Move{move}, Winner: games.Draw,
	}}, guest.ledger().Tables)
}

func TestOccupiedTablesComeFreeInTime(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		host, guest := s.pair()
		s.OccupyTables(s.now, host.ID, "f1", time.Minute)
		s.OccupyTables(s.now, host.ID, "hall", time.Hour)
		require.Equal(t, cradle.CodeNotAvailable, host.await(host.invite(guest)))
		require.False(t, s.Invite(s.now, guest.ID, "go"))
		require.Contains(t, string(host.observe().Body), `"name":"탁자","busy":true`)
		guest.hold(time.Minute)
		sitDown(host, guest)
	})
}

func TestAWeakenedCharacterCannotPlayUntilItRests(t *testing.T) {
	for _, cure := range []string{"rest", "sleep"} {
		inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
			weak, well := s.pair()
			hosting, _ := sitDown(well, weak)
			s.Weaken(s.now, weak.ID)
			require.Equal(t, cradle.Cancelled, well.phase(hosting))
			require.Equal(t, cradle.CodeCannotNow, weak.await(weak.invite(well)))
			require.Equal(t, cradle.CodeTargetBusy, well.await(well.invite(weak)))

			require.Equal(t, "completed", weak.do("eat", nil))
			require.Equal(t, 25, weak.look().Agent.Health)
			require.Equal(t, cradle.CodeCannotNow, weak.do("play", object{"game": "go"}))

			require.Equal(t, "completed", weak.do(cure, nil))
			weak.do("move", object{"scene": "hall"})
			require.True(t, s.Invite(s.now, weak.ID, "go"))
		})
	}
}
