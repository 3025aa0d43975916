package session_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

func (r *rig) story(id string) (lines []string) {
	for _, step := range r.command(id).Steps() {
		lines = append(lines, string(step.Kind)+": "+step.Text)
	}
	return lines
}

func TestTheStoryOfALostSend(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.strike(1, cradle.OpActions, errorBefore)
	ids := r.submitMany(2, say)
	r.finish()
	require.Equal(t, []string{
		"received: Received and stored.",
		"sent: Sent in batch 1, as one of 2 commands.",
		"answered: The reply did not say whether Cradle has it, so the results are asked for before any retry: (HTTP 502).",
		"answered: Cradle's reply did not list it.",
		"retried: Sent again under the same ID in batch 2, as one of 2 commands.",
		"answered: Cradle reported it queued.",
		"ended: It ended as completed, on Cradle's word.",
	}, slices.DeleteFunc(r.story(ids[0]), func(line string) bool {
		return line == "answered: Cradle reported it accepted." || line == "answered: Cradle reported it started."
	}))
}

func TestEachLimitThatHeldACommandIsNamedOnce(t *testing.T) {
	r := newRig(t, sandbox.Options{Tick: 500 * time.Millisecond, Limits: sandbox.Limits{CommandsPerDay: 30}}, sandbox.Original)
	r.orders.Limits.CommandsPerDay = 30
	ids := r.submitMany(32, say)
	r.finish()
	heldFor := func(id string) (obstacles []resource.Obstacle) {
		for _, step := range r.command(id).Steps() {
			if step.Kind == resource.StepHeld {
				obstacles = append(obstacles, step.HeldFor)
			}
		}
		return obstacles
	}
	require.Empty(t, heldFor(ids[3]))
	require.Equal(t, []resource.Obstacle{resource.WaitSlot}, heldFor(ids[4]))
	require.Equal(t, []resource.Obstacle{resource.WaitSlot, resource.WaitActionBudget}, heldFor(ids[13]))
	require.Equal(t, []resource.Obstacle{resource.WaitSlot, resource.WaitActionBudget, resource.WaitDayBudget}, heldFor(ids[31]))
}

func TestALongStoryKeepsItsBeginningAndItsEnd(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.strike(100, cradle.OpActions, noConnection)
	id := r.submit(rest)
	r.finish()
	story := r.story(id)
	require.Len(t, story, 26)
	require.Equal(t, "answered: No connection was made, so Cradle did not get it.", story[2])
	require.Regexp(t, `^omitted: 18\d steps are not kept\.$`, story[13])
	require.Contains(t, story[20:], "retried: Sent again under the same ID in batch 101, alone.")
}

func TestAnUnknownOutcomeSaysWhy(t *testing.T) {
	r := newRig(t, sandbox.Options{OnReload: sandbox.ReloadForgets}, sandbox.Original)
	r.world.Delay(r.account.ID, "rest", time.Minute)
	id := r.submit(rest)
	r.at(20*time.Second, func() { r.world.Reload(r.now.UTC(), r.account.ID) })
	r.finish()
	story := r.story(id)
	require.Equal(t, []string{
		"decided: Given up: Cradle had confirmed it and no longer knows it, as after a reload.",
		"ended: It may or may not have run, and will not be sent again.",
	}, story[len(story)-2:])
}
