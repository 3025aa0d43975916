package talks

import (
	"slices"
	"strings"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
)

const (
	lineOrder = "line"
	// echoOrder says a relayed line aloud.
	echoOrder = "echo"
	// hearingTime is how far an observation may lag the end of the command.
	hearingTime = 45 * time.Second
	// echoTime allows for a spent minute.
	echoTime = 90 * time.Second
)

// delivery follows the line that is being spoken in a world.
type delivery struct {
	// Earlier is the speech that was in view when the line was ordered, and so cannot be it.
	Earlier []uint32 `json:"earlier,omitempty"`
	// Heard says, for each member, whether it has heard the line.
	Heard []bool `json:"heard,omitempty"`
	// Listening is set once the line's command has ended before all have heard it.
	Listening bool `json:"listening,omitempty"`
}

// deliver takes the first line that is not spoken one step further.
func (t *script) deliver(s *activity.Stage) {
	l := t.Lines[t.Spoken]
	switch {
	case l.Text == "":
		t.spoken(s)
	case s.Venue == resource.VenueGateway:
		if s.TakeTurn() {
			s.Relay(t.memberAt(l.Turn), l.Text)
			t.spoken(s)
			t.echo(s, l)
		}
	case s.Outcome(lineOrder).Phase == "":
		t.speak(s, l)
	default:
		t.confirm(s, l)
	}
}

func (t *script) spoken(s *activity.Stage) {
	l := &t.Lines[t.Spoken]
	s.Reply(l.For, cradle.Completed, "", "")
	l.SpokenAt, l.For = s.Now, orchestrator.Message{}
	t.Spoken, t.Delivery = t.Spoken+1, delivery{}
	s.Expect(activity.StepTime, "talking")
}

// echo says a relayed line in its speaker's world, if the talk asks for that. The talk goes on without it.
func (t *script) echo(s *activity.Stage, l line) {
	switch speaker := s.Actors[t.memberAt(l.Turn)]; {
	case !t.Aloud:
	case speaker.Unseeing(s.Now):
		s.Decide("Did not say the line aloud: %s is %s.", speaker.Name, strings.ReplaceAll(string(speaker.Status), "_", " "))
	case speaker.Budget.DayLeft == 0:
		s.Decide("Did not say the line aloud: %s has no commands left today.", speaker.Name)
	default:
		s.Expect(echoTime, "waiting for %s to say the line aloud", speaker.Name)
		s.Give(echoOrder, t.memberAt(l.Turn), cradle.VerbSay, map[string]any{"text": l.Text})
	}
}

func (t *script) awaitEcho(s *activity.Stage) {
	l, said := &t.Lines[t.Spoken-1], s.Outcome(echoOrder)
	speaker := s.Actors[t.memberAt(l.Turn)]
	if !said.Phase.Ended() && !speaker.Unseeing(s.Now) && !s.Overdue() {
		return
	}
	if l.Aloud = said.Phase == cradle.Completed; !l.Aloud {
		s.Decide("Went on without %s having said the line aloud (%s).", speaker.Name, activity.ReasonOf(said))
	}
	s.Forget(echoOrder)
	s.Expect(activity.StepTime, "talking")
}

func (t *script) speak(s *activity.Stage, l line) {
	if slices.ContainsFunc(s.Actors, func(a activity.Actor) bool { return a.Sight == nil }) || !s.TakeTurn() {
		return
	}
	t.Delivery = delivery{Heard: make([]bool, len(s.Actors))}
	for _, actor := range s.Actors {
		for _, event := range actor.Sight.Speech.Events {
			t.Delivery.Earlier = append(t.Delivery.Earlier, session.LineKey(actor.Sight, event))
		}
	}
	speaker, listener := t.memberAt(l.Turn), s.Actors[t.memberAt(l.Turn+1)]
	s.Expect(activity.StepTime, "waiting for %s to say line %d", s.Actors[speaker].Name, t.Spoken+1)
	s.Give(lineOrder, speaker, cradle.VerbTalk, map[string]any{"target": listener.Sight.Agent.ID, "text": l.Text})
}

// confirm moves on only when the line has been heard in the scene. One that may have been spoken is never said again.
func (t *script) confirm(s *activity.Stage, l line) {
	d, speaker, said, number := &t.Delivery, s.Actors[t.memberAt(l.Turn)], s.Outcome(lineOrder), t.Spoken+1
	for i, hearer := range s.Actors {
		d.Heard[i] = d.Heard[i] || speaker.Sight != nil && d.hears(hearer.Sight, speaker.Sight.Agent.ID, l.Text)
	}
	heard := slices.Contains(d.Heard, true)
	// Where speech cannot be read at all, Cradle's word that the command completed has to do.
	deaf := speaker.Sight != nil && speaker.Sight.Speech.Stream == "" && len(speaker.Sight.Speech.Events) == 0
	unknown := activity.ReasonOf(said) == resource.ReasonOutcomeUnknown
	switch {
	case !said.Phase.Ended():
	case !slices.Contains(d.Heard, false), heard && s.Overdue(), deaf && said.Phase == cradle.Completed:
		s.Forget(lineOrder)
		t.spoken(s)
	case said.Phase != cradle.Completed && !unknown && !heard:
		s.StartOver(false, activity.ReasonOf(said), "%s could not say line %d (%s)", speaker.Name, number, activity.ReasonOf(said))
	case !d.Listening:
		d.Listening = true
		s.Expect(hearingTime, "listening for line %d", number)
	case s.Overdue() && unknown:
		s.Fail(resource.ReasonOutcomeUnknown, "Cradle lost track of line %d, which may or may not have been spoken", number)
	case s.Overdue():
		s.Fail(ReasonLineNotHeard, "Cradle completed line %d, but it was never heard in the scene", number)
	}
}

func (d *delivery) hears(sight *cradle.Observation, speaker cradle.ID, text string) bool {
	return sight != nil && slices.ContainsFunc(sight.Speech.Events, func(event cradle.SpeechEvent) bool {
		// The game may tidy the text, but nobody else gives this character direct input.
		ours := event.Source == cradle.SourceDirect || slices.Equal(strings.Fields(event.Text), strings.Fields(text))
		return ours && cradle.ID(event.Speaker) == speaker && !slices.Contains(d.Earlier, session.LineKey(sight, event))
	})
}
