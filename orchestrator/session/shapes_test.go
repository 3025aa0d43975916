package session_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/sandbox"
)

// These tests bend the sandbox's replies into shapes that the manuals allow and neither dialect has.

// unknownIDs are the ways in which results might answer for an ID that it does not know.
var unknownIDs = map[string]func(listed int, response *sandbox.Response){
	"404": func(_ int, r *sandbox.Response) {
		r.Status, r.Body = http.StatusNotFound, []byte(`{"error":"NOT_FOUND"}`)
	},
	"bare 404": func(_ int, r *sandbox.Response) { r.Status, r.Body = http.StatusNotFound, []byte("404 page not found") },
	"null": func(listed int, r *sandbox.Response) {
		if listed == 0 {
			r.Body = []byte(`{"commands":null}`)
		}
	},
}

func TestHoweverResultsAnswersForAnUnknownID(t *testing.T) {
	for name, bend := range unknownIDs {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, sandbox.Options{OnReload: sandbox.ReloadForgets}, sandbox.Original)
			r.bend = func(request cradle.Request, response *sandbox.Response) {
				var reply struct{ Commands []any }
				if json.Unmarshal(response.Body, &reply) == nil && len(reply.Commands) < len(request.IDs) {
					bend(len(reply.Commands), response)
				}
			}
			r.world.Delay(r.account.ID, "rest", time.Hour)
			r.strike(1, cradle.OpActions, requestLost)
			dropped, forgotten := r.submit(say), r.submit(rest)
			r.runFor(time.Minute)
			require.Equal(t, "completed", r.outcome(dropped))

			r.world.Reload(r.now.UTC(), r.account.ID)
			next := r.submit(say)
			r.runFor(time.Minute)
			require.Equal(t, "failed OUTCOME_UNKNOWN", r.outcome(forgotten))
			require.Equal(t, "completed", r.outcome(next))
			r.finish()
		})
	}
}

var asOf = regexp.MustCompile(`"as_of":"[^"]*"`)

func (r *rig) bendAsOf(value func() time.Time) {
	r.bend = func(_ cradle.Request, response *sandbox.Response) {
		response.Body = asOf.ReplaceAll(response.Body, []byte(`"as_of":"`+value().Format(time.RFC3339Nano)+`"`))
	}
}

func TestAnAsOfThatIsTheTimeOfTheRequestIsNotTakenForTheTick(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.bendAsOf(func() time.Time { return r.now.UTC() })
	r.world.Delay(r.account.ID, "rest", time.Hour)
	r.submit(rest)
	r.runFor(time.Minute)
	r.release()
	after := r.submit(say)
	r.finish()
	require.Equal(t, "completed", r.outcome(after))
	require.Greater(t, r.command(after).SentAt.UTC().Sub(r.calls(cradle.OpRelease)[0].At), 5*time.Second)
}

func TestAChangedObservationIsNewsWhateverAsOfSays(t *testing.T) {
	r := newRig(t, sandbox.Options{Tick: time.Second}, sandbox.Original)
	r.bendAsOf(epoch.UTC)
	r.orders.Activity, r.orders.InWorld, r.news = "talk", true, true
	r.runFor(3 * time.Second)
	require.True(t, r.stored().Control.Fresh)
	r.submit(say, func(c *session.Command) { c.Activity = "talk" })
	r.runFor(4 * time.Second)
	require.Equal(t, "hello", r.heard[len(r.heard)-1].Text)
}

func TestACommandThatRunsOnAfterAReleaseIsFollowedWithoutControl(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.world.Delay(r.account.ID, "rest", time.Hour)
	id := r.submit(rest)
	r.runFor(time.Minute)
	r.bend = func(_ cradle.Request, response *sandbox.Response) {
		response.Body = bytes.ReplaceAll(response.Body, []byte(`"cancelled"`), []byte(`"started"`))
	}
	r.release()
	looks := len(r.calls(cradle.OpObserve))
	r.runFor(90 * time.Second)
	require.Equal(t, "started", r.outcome(id))
	require.Len(t, r.calls(cradle.OpObserve), looks)

	next := r.submit(say)
	r.runFor(15 * time.Second)
	require.Equal(t, "completed", r.outcome(next))
	require.Equal(t, 1, r.stored().InFlight)
	r.bend = nil
	r.finish()
}

func TestALongWaitThatShowsAsIdleHasNotHung(t *testing.T) {
	r := newRig(t, sandbox.Options{}, sandbox.Original)
	r.bend = func(_ cradle.Request, response *sandbox.Response) {
		response.Body = bytes.ReplaceAll(response.Body, []byte(`"acting"`), []byte(`"idle"`))
	}
	r.world.Delay(r.account.ID, "wait", 20*time.Minute)
	id := r.submit(`{"verb":"wait","args":{"minutes":60}}`)
	r.finish()
	require.Equal(t, "completed", r.outcome(id))
}
