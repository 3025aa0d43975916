package session_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestASendThatTimesOutKeepsItsSlotsUntilItIsSettled(t *testing.T) {
	for _, fate := range []mishap{requestLost, replyLost, errorBefore, errorAfter, crashBefore, crashAfter} {
		t.Run(fmt.Sprint(fate), func(t *testing.T) {
			eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
				sends, silent := 0, true
				r.mishap = func(request cradle.Request) mishap {
					if request.Op == cradle.OpActions {
						if sends++; sends == 1 {
							return fate
						}
					}
					if request.Op == cradle.OpResults && silent {
						return errorBefore
					}
					return none
				}
				ids := r.submitMany(3, say)
				r.at(time.Second, func() { ids = append(ids, r.submitMany(3, say)...) })
				r.runFor(time.Minute)
				require.Equal(t, 1, sends, "nothing goes while the first send is in doubt")
				require.Equal(t, 3, r.stored().Remaining(r.now, r.orders).InFlight)
				require.Equal(t, "pending", r.outcome(ids[0]))

				silent = false
				r.finish()
				require.Zero(t, r.stored().InFlight)
				for _, id := range ids {
					require.Equal(t, "completed", r.outcome(id))
				}
			})
		})
	}
}

func TestACommandUnknownAfterTenMinutesIsNotSentAgain(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.mishap = func(cradle.Request) mishap { return requestLost }
		r.at(11*time.Minute, func() { r.mishap = nil })
		lost := r.submit(rest)
		var later string
		r.at(time.Minute, func() { later = r.submit(rest) })
		r.finish()
		require.Equal(t, "failed OUTCOME_UNKNOWN", r.outcome(lost))
		require.Equal(t, "completed", r.outcome(later))
		require.Len(t, r.ledger().Commands, 1)
	})
}

func TestAnUnreachableCradleCostsOnlyTime(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.mishap = func(cradle.Request) mishap { return noConnection }
	r.at(time.Hour, func() { r.mishap = nil })
	id := r.submit(rest)
	r.runFor(30 * time.Minute)
	obstacle, _ := r.wait(id)
	require.Equal(t, resource.WaitCradle, obstacle)
	require.Equal(t, resource.Budget{ActionsLeft: 12, RequestsLeft: 90, DayLeft: 1000}, r.stored().Remaining(r.now, r.orders))
	r.finish()
	require.Equal(t, "completed", r.outcome(id))
}

func TestACommandThatAReloadMayHaveErasedIsNotSentAgain(t *testing.T) {
	eachDialect(t, sandbox.Options{OnReload: sandbox.ReloadForgets, Tick: 2 * time.Second}, func(t *testing.T, r *rig) {
		r.world.Delay(r.account.ID, "rest", time.Minute)
		r.submit(say)
		r.runFor(20 * time.Second)
		r.strike(1, cradle.OpActions, replyLost)
		id := r.submit(rest)
		r.at(28*time.Second, func() { r.world.Reload(r.now.UTC(), r.account.ID) })
		r.finish()
		require.Equal(t, "failed OUTCOME_UNKNOWN", r.outcome(id))
		require.Equal(t, 1, r.ledger().Commands[1].Starts)
	})
}

func TestOneBadCommandFailsAlone(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		ids := r.submitMany(4, say)
		r.world.Refuse(r.account.ID, ids[2])
		r.finish()
		for i, id := range ids {
			require.Equal(t, i != 2, r.command(id).Phase == cradle.Completed, r.outcome(id))
		}
		require.Equal(t, cradle.Failed, r.command(ids[2]).Phase)
		require.NotEmpty(t, r.command(ids[2]).Reason)
	})
}

func TestNoRoomGivenAsACommandsReasonFailsNothing(t *testing.T) {
	for _, code := range []string{cradle.CodeQueueFull, cradle.CodeHistoryFull, cradle.CodeRuntimeOffline} {
		t.Run(code, func(t *testing.T) {
			r := newRig(t, sandbox.Options{}, sandbox.Original)
			id := r.submit(rest)
			r.answer = func(cradle.Request) string {
				r.answer = nil
				return fmt.Sprintf(`{"commands":[{"id":%q,"verb":"rest","phase":"failed","reason":%q}]}`, id, code)
			}
			r.finish()
			require.Equal(t, "completed", r.outcome(id))
		})
	}
}

func TestAnotherClientsResultIsNotTakenForOurs(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.strike(1, cradle.OpActions, requestLost)
	id := r.submit(rest)
	r.at(time.Second, func() {
		r.answer = func(cradle.Request) string {
			r.answer = nil
			return fmt.Sprintf(`{"commands":[{"id":%q,"verb":"fish","phase":"completed"}]}`, id)
		}
	})
	r.finish()
	require.Equal(t, "failed COMMAND_ID_CONFLICT", r.outcome(id))
}

func TestWhatAReloadLeavesBehindEndsTruly(t *testing.T) {
	outcomes := map[sandbox.ReloadEffect]string{
		sandbox.ReloadCancels: "cancelled", sandbox.ReloadForgets: "failed OUTCOME_UNKNOWN", sandbox.ReloadHangs: "cancelled",
	}
	for effect, outcome := range outcomes {
		t.Run(effect.String(), func(t *testing.T) {
			eachDialect(t, sandbox.Options{OnReload: effect}, func(t *testing.T, r *rig) {
				r.world.Delay(r.account.ID, "rest", time.Hour)
				dropped := r.submitMany(4, rest)
				held := r.submit(say)
				r.runFor(time.Minute)
				r.world.Reload(r.now.UTC(), r.account.ID)
				r.runFor(90 * time.Second)
				for _, id := range dropped {
					require.Contains(t, r.outcome(id), outcome)
				}
				require.Equal(t, "completed", r.outcome(held))
				r.finish()
			})
		})
	}
}

func TestCommandsLeftHangingByANewControlSessionAreReleased(t *testing.T) {
	eachDialect(t, sandbox.Options{OnReload: sandbox.ReloadHangs, SessionCommands: 3}, func(t *testing.T, r *rig) {
		ids := r.submitMany(9, rest)
		require.True(t, r.runFor(15*time.Minute))
		require.True(t, r.ledger().Commands[3].Hung)
		require.Equal(t, cradle.Cancelled, r.command(ids[3]).Phase)
		require.Equal(t, "completed", r.outcome(ids[8]))
		r.finish()
	})
}

func TestAReloadWhileParkedDoesNotHoldUpNewCommands(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.submit(say)
		r.runFor(time.Hour)
		r.world.Reload(r.now.UTC(), r.account.ID)
		r.world.Delay(r.account.ID, "rest", time.Minute)
		r.submit(rest)
		r.runFor(12 * time.Second)
		id := r.submit(say)
		r.runFor(time.Second)
		require.Equal(t, "queued", r.outcome(id))
		r.finish()
	})
}

func TestASendThatKeepsFailingIsTriedEverMoreSlowly(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	sends := 0
	r.mishap = func(request cradle.Request) mishap {
		if request.Op != cradle.OpActions {
			return none
		}
		sends++
		return errorBefore
	}
	id := r.submit(rest)
	r.runFor(time.Minute)
	require.LessOrEqual(t, sends, 6)
	require.Less(t, len(r.ledger().Calls), 15)
	r.finish()
	require.Equal(t, "failed OUTCOME_UNKNOWN", r.outcome(id))
}
