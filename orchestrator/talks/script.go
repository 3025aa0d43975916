package talks

import (
	"context"
	"slices"
	"strings"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/journal"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// The reasons for ending that are a talk's own.
const (
	ReasonAllSpoken    = "ALL_LINES_SPOKEN"
	ReasonAllTurns     = "ALL_TURNS_TAKEN"
	ReasonAllPassed    = "EVERYONE_PASSED"
	ReasonInCircles    = "GOING_IN_CIRCLES"
	ReasonLineNotHeard = "LINE_NOT_HEARD"
)

// CoolingOff is how long after a talk, or an invitation of their own, two agents do not begin another themselves.
const CoolingOff = 2 * time.Hour

// mostPieces is how many lines a turn is usually cut into at most.
const mostPieces = mind.MaxUtterance/cradle.MaxLine + 1

// script is a talk's progress. The members take turns, the first first.
type script struct {
	fleet *orchestrator.Fleet

	// Topic is empty if every line was given at the start.
	Topic      string        `json:"topic,omitempty"`
	Turns      int           `json:"turns"`
	Aloud      bool          `json:"aloud,omitempty"`
	AnswerTime time.Duration `json:"answer_time"`
	Seed       uint64        `json:"seed"`

	Agreed []bool `json:"agreed"`
	// Asked is set while the answer of a program is awaited: to the invitation, or later its line.
	Asked bool `json:"asked,omitempty"`
	// Lines are those decided so far, of which the first so many are Spoken.
	Lines    []line   `json:"lines"`
	Spoken   int      `json:"spoken"`
	Delivery delivery `json:"delivery,omitzero"`
}

// line is a turn, or a piece of one. A turn that was passed has no text.
type line struct {
	Turn     int        `json:"turn"` // from 0
	Text     string     `json:"text,omitempty"`
	SpokenAt clock.Time `json:"spoken_at,omitempty"`
	Aloud    bool       `json:"aloud,omitempty"`
	// For has the agent's own talk command, until the line is spoken.
	For orchestrator.Message `json:"for,omitzero"`
}

// taken counts the turns that have been decided.
func (t *script) taken() int {
	if len(t.Lines) == 0 {
		return 0
	}
	return t.Lines[len(t.Lines)-1].Turn + 1
}

func (t *script) memberAt(turn int) int { return turn % len(t.Agreed) }

func (t *script) Needs() activity.Needs {
	members := len(t.Agreed)
	each := func(turns int) int { return (turns + members - 1) / members }
	return activity.Needs{
		Verbs:    []string{cradle.VerbMove, cradle.VerbTalk},
		Commands: each(len(t.Lines)-t.Spoken) + mostPieces*each(t.Turns-t.taken()), Setbacks: 3,
	}
}

func (t *script) Perform(ctx context.Context, s *activity.Stage) {
	switch {
	case s.Outcome(echoOrder).Phase != "":
		t.awaitEcho(s)
	case t.Spoken < len(t.Lines):
		t.deliver(s)
	case t.Topic == "":
		s.Finish(ReasonAllSpoken, "every line was spoken")
	case t.taken() == t.Turns:
		s.Finish(ReasonAllTurns, "every turn was taken")
	case t.lastRound(func(text string, _ []string) bool { return text == "" }):
		s.Finish(ReasonAllPassed, "nobody had more to say")
	case t.lastRound(func(text string, earlier []string) bool { return text == "" || repeats(text, earlier) }):
		s.Finish(ReasonInCircles, "the agents were only repeating themselves")
	default:
		t.askForTurn(ctx, s)
	}
}

// Close tells the journals, and has each pair cool off.
func (t *script) Close(_ context.Context, s *activity.Stage) {
	for i := t.Spoken; i < len(t.Lines); i++ {
		if i == t.Spoken && t.Delivery.Heard != nil {
			s.Reply(t.Lines[i].For, cradle.Failed, resource.ReasonOutcomeUnknown, "the talk ended before Cradle confirmed the line")
		} else {
			s.Reply(t.Lines[i].For, cradle.Cancelled, resource.ReasonActivityEnded, s.Detail)
		}
		t.Lines[i].For = orchestrator.Message{}
	}
	t.Asked, t.Delivery = false, delivery{}
	for i, member := range s.Members {
		for _, other := range s.Members[:i] {
			s.Also(store.CoolOff(member.ID, other.ID, CoolingOff))
		}
		if t.Spoken > 0 {
			s.Also(orchestrator.Chronicle(member.ID, s.Entry(journal.Entry{
				Kind: resource.JournalTalked, Who: strings.Join(slices.Delete(s.Names(), i, i+1), ", "), Text: t.Topic,
				Outcome: strings.ReplaceAll(string(endingOf(s.Record)), "_", " "),
			})))
		}
	}
}

// endingOf sorts the reason of a talk that has ended.
func endingOf(record *activity.Record) resource.TalkEnding {
	switch reason := *record.Reason; reason {
	case ReasonAllSpoken, ReasonAllTurns, ReasonAllPassed:
		return resource.EndingFinished
	case ReasonInCircles:
		return resource.EndingInCircles
	case activity.ReasonNoAnswer, activity.ReasonDeclined, activity.ReasonBrainFailed, resource.ReasonExpired, string(resource.AIUnavailable):
		return resource.EndingNoAnswer
	case activity.ReasonStopped, resource.ReasonVerbNotOffered, string(resource.BudgetExhausted), string(resource.DailyLimit), string(resource.DailyCap):
		return resource.EndingStopped
	default:
		return resource.EndingPartnerGone
	}
}
