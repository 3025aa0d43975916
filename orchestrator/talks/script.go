package talks

import (
	"context"
	"slices"
	"strings"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
)

// The reasons for ending that are a talk's own.
const (
	ReasonAllSpoken    = "ALL_LINES_SPOKEN"
	ReasonLineNotHeard = "LINE_NOT_HEARD"
)

const (
	lineOrder = "line"
	// hearingTime is how far an observation may lag the end of the command.
	hearingTime = 45 * time.Second
)

// script is a talk's progress. The lines alternate, the first member first.
type script struct {
	Lines    []string     `json:"lines"`
	SpokenAt []clock.Time `json:"spoken_at"`

	// Earlier is the speech that was in view when the current line was ordered, and so cannot be it.
	Earlier []uint32 `json:"earlier,omitempty"`
	// Heard says, for each member, whether it has heard the line.
	Heard [2]bool `json:"heard"`
	// Listening is set once the line's command has ended before both have heard it.
	Listening bool `json:"listening,omitempty"`
}

func (t *script) Needs() activity.Needs {
	return activity.Needs{Verbs: []string{cradle.VerbMove, cradle.VerbTalk}, Commands: (len(t.Lines) - len(t.SpokenAt) + 1) / 2, Setbacks: 3}
}

func (t *script) Perform(_ context.Context, s *activity.Stage) {
	turn := len(t.SpokenAt)
	switch {
	case turn == len(t.Lines):
		s.Finish(ReasonAllSpoken, "every line was spoken")
	case s.Venue == resource.VenueGateway:
		if s.TakeTurn() {
			s.Relay(turn%2, t.Lines[turn])
			t.spoken(s)
		}
	case s.Outcome(lineOrder).Phase == "":
		t.speak(s, turn)
	default:
		t.confirm(s, turn)
	}
}

func (t *script) spoken(s *activity.Stage) {
	*t = script{Lines: t.Lines, SpokenAt: append(t.SpokenAt, s.Now)}
	s.Expect(activity.StepTime, "talking")
}

func (t *script) speak(s *activity.Stage, turn int) {
	speaker, listener := s.Actors[turn%2], s.Actors[1-turn%2]
	if speaker.Sight == nil || listener.Sight == nil || !s.TakeTurn() {
		return
	}
	t.Earlier, t.Heard, t.Listening = nil, [2]bool{}, false
	for _, actor := range s.Actors {
		for _, event := range actor.Sight.Speech.Events {
			t.Earlier = append(t.Earlier, session.LineKey(actor.Sight, event))
		}
	}
	s.Expect(activity.StepTime, "waiting for %s to say line %d", speaker.Name, turn+1)
	s.Give(lineOrder, turn%2, cradle.VerbTalk, map[string]any{"target": listener.Sight.Agent.ID, "text": t.Lines[turn]})
}

// confirm moves on only when the line has been heard in the scene. One that may have been spoken is never said again.
func (t *script) confirm(s *activity.Stage, turn int) {
	speaker, said := s.Actors[turn%2], s.Outcome(lineOrder)
	for i, hearer := range s.Actors {
		t.Heard[i] = t.Heard[i] || speaker.Sight != nil && t.hears(hearer.Sight, speaker.Sight.Agent.ID, t.Lines[turn])
	}
	heard := t.Heard[0] || t.Heard[1]
	// Where speech cannot be read at all, Cradle's word that the command completed has to do.
	deaf := speaker.Sight != nil && speaker.Sight.Speech.Stream == "" && len(speaker.Sight.Speech.Events) == 0
	unknown := activity.ReasonOf(said) == resource.ReasonOutcomeUnknown
	switch {
	case !said.Phase.Ended():
	case t.Heard[0] && t.Heard[1], heard && s.Overdue(), deaf && said.Phase == cradle.Completed:
		s.Forget(lineOrder)
		t.spoken(s)
	case said.Phase != cradle.Completed && !unknown && !heard:
		s.StartOver(false, activity.ReasonOf(said), "%s could not say line %d (%s)", speaker.Name, turn+1, activity.ReasonOf(said))
	case !t.Listening:
		t.Listening = true
		s.Expect(hearingTime, "listening for line %d", turn+1)
	case s.Overdue() && unknown:
		s.Fail(resource.ReasonOutcomeUnknown, "Cradle lost track of line %d, which may or may not have been spoken", turn+1)
	case s.Overdue():
		s.Fail(ReasonLineNotHeard, "Cradle completed line %d, but it was never heard in the scene", turn+1)
	}
}

func (t *script) hears(sight *cradle.Observation, speaker cradle.ID, line string) bool {
	return sight != nil && slices.ContainsFunc(sight.Speech.Events, func(event cradle.SpeechEvent) bool {
		// The game may tidy the text, but nobody else gives this character direct input.
		ours := event.Source == "direct-input" || slices.Equal(strings.Fields(event.Text), strings.Fields(line))
		return ours && cradle.ID(event.Speaker) == speaker && !slices.Contains(t.Earlier, session.LineKey(sight, event))
	})
}
