package missions

import (
	"fmt"
	"slices"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
)

const (
	// order is the name of the one command that a mission follows at a time.
	order = "errand"
	// deskTries is how often a command that Cradle does not carry out is given in all.
	deskTries = 5

	// commandTime allows for a long walk, and for survival going first.
	commandTime = 15 * time.Minute
	// receptionTime is also more than the longest pause, at the slowest tick.
	receptionTime = 20 * time.Minute

	// After shortLull uploads an observation shows all that had happened, however it lags.
	shortLull = 2
	// longLull is how many must lack a request for that to be believed.
	longLull = 12
)

// hopeless are the reasons that trying again cannot change.
var hopeless = []string{
	cradle.CodeSceneBlocked, cradle.CodeTooDangerous, cradle.CodeNotAFighter, resource.ReasonRefused, resource.ReasonVerbNotOffered,
}

// lull is a wait in a runtime's uploads, so that it keeps the game's own pace and stands still when the game does.
type lull struct {
	At      clock.Time `json:"at"`
	Uploads int        `json:"uploads"`
}

// outlasts reports whether a member's runtime has made so many uploads since it was first asked.
func (l *lull) outlasts(s *activity.Stage, member, uploads int) bool {
	if actor := s.Actors[member]; l.At == 0 {
		l.At = s.Now
	} else if l.Uploads < uploads && actor.Sight != nil && actor.SeenAt > l.At {
		l.At, l.Uploads = actor.SeenAt, l.Uploads+1
	}
	return l.Uploads >= uploads
}

// pause is how many uploads to let pass after so many tries in vain.
func pause(tries int) int { return shortLull + tries*tries }

// errand is the trying of one verb.
type errand struct {
	Verb  string `json:"verb,omitempty"`
	Tries int    `json:"tries,omitempty"`
	Pause lull   `json:"pause,omitzero"`
	// Cued is set once the board's sign to go ahead has cut a pause short.
	Cued bool `json:"cued,omitempty"`
	// Phase is how the last try ended, and Failure is why it did not complete.
	Phase   cradle.Phase `json:"phase,omitempty"`
	Failure string       `json:"failure,omitempty"`
	// InView is set if the request was among those shown when it was to be deleted.
	InView bool `json:"in_view,omitempty"`
	// Removal is set for the errands that follow the mission's end.
	Removal bool `json:"removal,omitempty"`
}

func (e *errand) delivered() bool { return e.Phase == cradle.Completed }

// purposes say what each verb is for.
var purposes = map[string]string{
	cradle.VerbRequestMission: "hand in the request", cradle.VerbAcceptMission: "accept the request", cradle.VerbReplyMission: "hand in the reply",
	cradle.VerbConfirmMission: "confirm the reply", cradle.VerbReportMission: "report", cradle.VerbCancelMission: "withdraw the request",
	cradle.VerbDeleteMission: "delete the request", cradle.VerbGather: "gather", cradle.VerbHunt: "hunt",
}

// begin turns to a verb, unless it is the present one. The board has by then shown what the last was for.
func (m *script) begin(s *activity.Stage, member int, verb string) {
	if m.Errand.Verb != verb {
		m.Errand = errand{Verb: verb, Removal: m.Errand.Removal}
		s.Forget(order)
		s.Expect(receptionTime, "waiting until %s can %s", s.Members[member].Name, purposes[verb])
	}
}

// give is one try.
func (m *script) give(s *activity.Stage, member int, args map[string]any) {
	e := &m.Errand
	e.Tries, e.Pause, e.Phase, e.Failure = e.Tries+1, lull{}, "", ""
	s.Expect(commandTime, "waiting for %s to %s", s.Members[member].Name, purposes[e.Verb])
	s.Give(order, member, e.Verb, args)
}

// underway reports whether the last try has yet to end. When it has, the errand says how.
func (m *script) underway(s *activity.Stage, member int) bool {
	tried, e := s.Outcome(order), &m.Errand
	if !tried.Phase.Ended() {
		return tried.Phase != ""
	}
	s.Forget(order)
	if e.Phase = tried.Phase; e.delivered() {
		s.Expect(receptionTime, "waiting for the board to change, now that %s has been to %s", s.Members[member].Name, purposes[e.Verb])
	} else {
		e.Failure = activity.ReasonOf(tried)
		s.Expect(receptionTime, "pausing, since %s", m.setback(s, member))
	}
	return false
}

func (m *script) setback(s *activity.Stage, member int) string {
	return fmt.Sprintf("%s could not %s (%s)", s.Members[member].Name, purposes[m.Errand.Verb], m.Errand.Failure)
}

// due reports whether the pause before the next try is over. The board's cue ends one pause early.
func (m *script) due(s *activity.Stage, member int, cue bool) bool {
	if e := &m.Errand; cue && !e.Cued {
		e.Cued = true
		return true
	}
	return m.Errand.Pause.outlasts(s, member, pause(m.Errand.Tries))
}

// spent reports whether there is no point in another try. The board may yet show that the last one did its work.
func (m *script) spent(s *activity.Stage, member, most int) bool {
	return slices.Contains(hopeless, m.Errand.Failure) || m.Errand.Tries >= most && m.Errand.Pause.outlasts(s, member, shortLull)
}

// deliver has a member take a command to the desk, again after a failure, and reports whether one has arrived.
// If none will, it fails the mission.
func (m *script) deliver(s *activity.Stage, member int, verb string, args map[string]any, cue bool) bool {
	switch m.begin(s, member, verb); {
	case m.underway(s, member):
	case m.Errand.delivered():
		return true
	case m.spent(s, member, deskTries):
		s.Fail(m.Errand.Failure, "%s", m.setback(s, member))
	case m.Errand.Tries < deskTries && m.due(s, member, cue):
		m.give(s, member, args)
	}
	return false
}

// visit is deliver for a verb that takes only the request, and whose effect the board must then show.
func (m *script) visit(s *activity.Stage, member int, verb string, cue bool) {
	m.deliver(s, member, verb, map[string]any{"mission": m.Board.ID}, cue)
}

// awaitReception begins a wait for the board to change, unless it is the present one.
func (m *script) awaitReception(s *activity.Stage, detail string) {
	if s.Detail != detail {
		s.Expect(receptionTime, "%s", detail)
	}
}
