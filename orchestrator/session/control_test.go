package session_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func TestALongActionKeepsItsLeaseAndThenTheCharacterIsReleased(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.world.Delay(r.account.ID, "rest", 20*time.Minute)
		id := r.submit(rest)
		r.runFor(19 * time.Minute)
		require.Equal(t, "started", r.outcome(id))
		require.Equal(t, resource.Active, r.status())

		r.finish()
		require.Equal(t, "completed", r.outcome(id))
		require.Zero(t, r.ledger().Lapses)
		releases := r.calls(cradle.OpRelease)
		require.Len(t, releases, 1)
		require.WithinDuration(t, r.command(id).EndedAt.Add(session.Linger).UTC(), releases[0].At, time.Second)
		require.Equal(t, releases[0], r.ledger().Calls[len(r.ledger().Calls)-1], "a release is the last call")
		require.Equal(t, resource.Parked, r.status())
	})
}

func TestSurvivalFirstIsNotTakenForAHang(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.world.Exhaust(r.now.UTC(), r.account.ID)
		r.at(time.Minute, func() { r.world.Exhaust(r.now.UTC(), r.account.ID) })
		id := r.submit(say)
		r.finish()
		require.Equal(t, "completed", r.outcome(id))
		require.Greater(t, r.command(id).EndedAt.Sub(epoch), 3*time.Minute)
	})
}

func TestAnIDWithoutWorkIsNeverCalled(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.release()
	r.at(time.Minute, func() { r.orders.Activity = "a table at the gateway" })
	r.at(2*time.Minute, func() { r.orders.Activity = "" })
	r.finish()
	require.Empty(t, r.ledger().Calls)
}

func TestAnInterruptCancelsWhatCradleAndTheGatewayHold(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.world.Delay(r.account.ID, "rest", time.Hour)
		before := r.submitMany(7, rest)
		r.runFor(30 * time.Second)
		interrupt, after := r.submit(`{"verb":"eat","interrupt":true}`), r.submit(say)
		r.finish()
		for _, id := range before[:4] {
			require.Equal(t, cradle.Cancelled, r.command(id).Phase)
		}
		for _, id := range before[4:] {
			require.Equal(t, "cancelled INTERRUPTED", r.outcome(id))
		}
		require.Equal(t, "completed", r.outcome(interrupt))
		require.Equal(t, "completed", r.outcome(after))
	})
}

func TestAReleaseCancelsWhatCameBeforeItAndNothingAfter(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.world.Delay(r.account.ID, "rest", time.Hour)
		before := r.submitMany(5, rest)
		r.runFor(30 * time.Second)
		r.release()
		after := r.submit(say)
		r.finish()
		require.Equal(t, cradle.Cancelled, r.command(before[0]).Phase)
		require.Equal(t, "cancelled RELEASED", r.outcome(before[4]))
		require.Equal(t, "completed", r.outcome(after))
		require.Greater(t, r.command(after).SentAt.UTC().Sub(r.calls(cradle.OpRelease)[0].At), 5*time.Second, "a tick passes first")
	})
}

func TestAnOfflineRuntimeHoldsWorkWhichMayExpire(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.world.SetOnline(r.now.UTC(), r.account.ID, false)
		brief := r.submit(say, func(c *session.Command) { c.ExpiresAt = r.now.Add(10 * time.Minute) })
		patient := r.submit(rest)
		r.runFor(time.Hour)
		require.Equal(t, resource.Offline, r.status())
		require.Equal(t, "cancelled EXPIRED", r.outcome(brief))
		obstacle, _ := r.wait(patient)
		require.Equal(t, resource.WaitRuntime, obstacle)
		require.Less(t, len(r.ledger().Calls), 130, "two probes a minute")

		r.world.SetOnline(r.now.UTC(), r.account.ID, true)
		r.runFor(time.Minute)
		require.NotEqual(t, "pending", r.outcome(patient))
		r.finish()
		require.Equal(t, "completed", r.outcome(patient))
	})
}

func TestARejectedKeyHoldsWorkUntilItIsReplaced(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		tries := 0
		r.mishap = func(cradle.Request) mishap { tries++; return none }
		r.world.RevokeKey(r.account.ID)
		id := r.submit(rest)
		r.runFor(time.Hour)
		require.Equal(t, resource.KeyRejected, r.status())
		obstacle, _ := r.wait(id)
		require.Equal(t, resource.WaitKey, obstacle)
		require.LessOrEqual(t, tries, 6)

		r.account.Key, r.orders.KeyCheckedAt, r.news = r.world.IssueKey(r.account.ID), r.now, true
		r.runFor(time.Second)
		require.Equal(t, "queued", r.outcome(id))
		r.finish()
	})
}

func TestOrdinaryCommandsWaitForAPauseOrAnActivity(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.orders.Paused, r.orders.Activity = true, "talk"
	ordinary, own := r.submit(rest), r.submit(say, func(c *session.Command) { c.Activity = "talk" })
	r.runFor(time.Hour)
	obstacle, _ := r.wait(ordinary)
	require.Equal(t, resource.WaitResume, obstacle)
	require.Empty(t, r.ledger().Calls)

	r.orders.Paused, r.news = false, true
	r.runFor(time.Hour)
	obstacle, _ = r.wait(ordinary)
	require.Equal(t, resource.WaitActivity, obstacle)
	require.Equal(t, "completed", r.outcome(own))
	require.False(t, r.ledger().Controlled)

	r.orders.Activity, r.news = "", true
	r.finish()
	require.Equal(t, "completed", r.outcome(ordinary))
}

func TestAVerbThatTheWorldLacksFailsWithoutBeingSent(t *testing.T) {
	for _, dialect := range sandbox.Dialects {
		r := newRig(t, sandbox.Options{Dialect: dialect}, sandbox.NewStyle)
		r.submit(rest)
		var hunt string
		r.at(time.Hour, func() { hunt = r.submit(`{"verb":"hunt"}`) })
		r.finish()
		require.Equal(t, "failed VERB_NOT_OFFERED", r.outcome(hunt))
		require.Len(t, r.ledger().Commands, 1)
	}
}

func TestEachLineIsHeardOnce(t *testing.T) {
	eachDialect(t, sandbox.Options{}, func(t *testing.T, r *rig) {
		r.submitMany(20, say)
		r.at(30*time.Second, func() { r.world.Delay(r.account.ID, "rest", time.Minute); r.submit(rest) })
		r.finish()
		require.Len(t, slices.DeleteFunc(r.heard, func(s resource.Speech) bool { return !s.Own || s.Text != "hello" }), 20)
	})
}

func TestAMeetingAtTheGatewayHoldsNoCharacter(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.orders.Activity, r.orders.InWorld, r.news = "match", true, true
	r.runFor(12 * time.Second)
	require.True(t, r.ledger().Controlled)
	r.orders.InWorld, r.news = false, true
	r.runFor(time.Second)
	require.False(t, r.ledger().Controlled)
}

func TestTheFleetViewNamesWhatAnActivitysOwnCommandWaitsFor(t *testing.T) {
	r := newRig(t, sandbox.Options{Tick: time.Second}, sandbox.Original)
	r.orders.Activity = "talk"
	r.submit(rest)
	for range 13 {
		r.submit(say, func(c *session.Command) { c.Activity = "talk" })
	}
	r.runFor(30 * time.Second)
	obstacle, _ := r.stored().Wait(r.now, r.orders, r.stored().StandIn(), 0)
	require.Equal(t, resource.WaitActionBudget, obstacle)
}

func TestAnActivitysInterruptSparesTheOperatorsCommands(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.orders.Activity = "match"
	own := func(c *session.Command) { c.Activity = "match" }
	operators, superseded := r.submit(rest), r.submit(say, own)
	r.submit(`{"verb":"wait","interrupt":true}`, own)
	r.at(time.Minute, func() { r.orders.Activity = "" })
	r.finish()
	require.Equal(t, "cancelled INTERRUPTED", r.outcome(superseded))
	require.Equal(t, "completed", r.outcome(operators))
}
