package missions

import (
	"slices"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
)

// mostFailures in a row, with their growing pauses, wait some 150 ticks for a crop to grow or a monster to return.
const mostFailures = 8

// work is the worker's gathering or hunting.
type work struct {
	// Made counts its commands, and Failures those of the latest that failed.
	Made     int `json:"made,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Before is the progress when the last was given.
	Before int `json:"before,omitempty"`
}

func (m *script) workVerb() string {
	if m.Kind == cradle.MissionHunt {
		return cradle.VerbHunt
	}
	return cradle.VerbGather
}

// toil gathers or hunts once more. Only the board's count is progress: a gather may have sown, and a hunt met something else.
func (m *script) toil(s *activity.Stage) {
	m.begin(s, worker, m.workVerb())
	w, e := &m.Work, &m.Errand
	if m.underway(s, worker) {
		return
	}
	if e.delivered() {
		w.Failures = 0
	}
	// Before another try, the board must have had time to count the last.
	lull := shortLull
	if e.Failure != "" {
		lull = pause(w.Failures + 1)
	}
	switch {
	case slices.Contains(hopeless, e.Failure):
		s.Fail(e.Failure, "%s, with %d of %d", m.setback(s, worker), m.Board.Progress, m.Quantity)
	case e.Failure != "" && w.Failures+1 == mostFailures:
		s.Fail(e.Failure, "%s %d times in a row, with %d of %d", m.setback(s, worker), mostFailures, m.Board.Progress, m.Quantity)
	case w.Made == m.Attempts:
		if e.Pause.outlasts(s, worker, shortLull) {
			s.Fail(ReasonAttemptsUsedUp, "%s has %d of %d after all %d attempts", s.Members[worker].Name, m.Board.Progress, m.Quantity, w.Made)
		}
	case w.Made == 0, m.Board.Progress > w.Before && e.Failure == "", e.Pause.outlasts(s, worker, lull):
		if e.Failure != "" {
			w.Failures++
		}
		args := map[string]any{"scene": m.Scene}
		if m.Kind == cradle.MissionGather {
			args["resource"] = m.Target
		}
		w.Made, w.Before = w.Made+1, m.Board.Progress
		m.give(s, worker, args)
	}
}
