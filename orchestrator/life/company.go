package life

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	// turnsPerMeeting is how often it speaks to someone before they cool off. So two who always reply stop.
	turnsPerMeeting = 3
	// coolingOff runs from its own last turn.
	coolingOff = 30 * time.Minute
	// answerWithin is as long as the game itself shows a line.
	answerWithin = cradle.Lease
	// replyTicks lets the other end a short command, see the line and answer it.
	replyTicks = 7
	keptLines  = 8
	maxCompany = 32
)

// Acquaintance is someone whom it has lately spoken to, or who has spoken to it.
type Acquaintance struct {
	Name  string      `json:"name"`
	Lines []mind.Line `json:"lines,omitempty"`
	// Turns counts its own. At is the time of the last, or before any of the meeting.
	Turns int        `json:"turns"`
	At    clock.Time `json:"at"`
	// AskedAt is when they said what it has yet to answer, or 0. With Afar, the gateway relayed that.
	AskedAt clock.Time `json:"asked_at,omitempty"`
	Afar    bool       `json:"afar,omitempty"`
}

// meet returns nil while it has all the company that it can keep.
func (t *step) meet(id, name string) *Acquaintance {
	if t.Company[id] == nil && len(t.Company) < maxCompany {
		if t.Company == nil {
			t.Company = map[string]*Acquaintance{}
		}
		t.Company[id] = &Acquaintance{Name: name, At: t.Now}
	}
	return t.Company[id]
}

func (a *Acquaintance) add(line mind.Line) {
	line.Text = cradle.Clip(line.Text, mind.MaxUtterance)
	a.Lines = append(a.Lines[max(len(a.Lines)-keptLines+1, 0):], line)
}

func (t *step) takeLeave(id string) {
	if a := t.Company[id]; a != nil {
		a.Turns, a.AskedAt, a.Lines = turnsPerMeeting, 0, nil
	}
}

// listen notes who is owed an answer. The journal has each line once, and the agent's own as another kind.
func (t *step) listen() {
	maps.DeleteFunc(t.Company, func(_ string, a *Acquaintance) bool { return t.Now.Sub(a.At) > coolingOff })
	for _, entry := range t.News {
		t.ReadTo = entry.ID
		if entry.Kind != resource.JournalHeard || entry.WhoID == "" || !entry.ToMe || t.Now.Sub(entry.At) > answerWithin {
			continue
		}
		if t.Bout != nil {
			t.Bout.SpokeAt = 0
		}
		switch a := t.meet(entry.WhoID, entry.Who); {
		case a == nil:
		case entry.Activity != "": // the talk has had its answer
			a.At = t.Now
			t.takeLeave(entry.WhoID)
		case a.Turns >= turnsPerMeeting, a.Turns > 0 && entry.Source == cradle.SourceSimulation:
		default:
			a.add(mind.Line{Speaker: entry.Who, Text: entry.Text})
			a.AskedAt, a.Afar = entry.At, entry.Source == resource.SourceRelay
		}
	}
}

// greetable leaves out the character itself, and those whom it has met.
func (t *step) greetable() []cradle.Person {
	if t.seen == nil || len(t.Company) == maxCompany {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.seen.Here.People), func(p cradle.Person) bool {
		return p.ID == "" || cradle.ID(p.ID) == t.seen.Agent.ID || t.Company[string(p.ID)] != nil
	})
}

// addressed counts a greeting as its first turn, and returns the ID of whom it is for, if anyone.
func (t *step) addressed(c cradle.Command) string {
	var args struct{ Target, Text string }
	if c.Verb != cradle.VerbTalk || json.Unmarshal(c.Args, &args) != nil {
		return ""
	}
	for _, person := range t.greetable() {
		if string(person.ID) == args.Target {
			t.spoke(t.meet(args.Target, person.Name), args.Text)
		}
	}
	return args.Target
}

func (t *step) spoke(a *Acquaintance, text string) {
	a.add(mind.Line{Speaker: t.Agent.Name, Text: text, Own: true})
	if a.Turns, a.At = a.Turns+1, t.Now; t.Bout != nil && !a.Afar && a.Turns < turnsPerMeeting {
		t.Bout.SpokeAt = t.Now
	}
}

// owed lists those who wait for an answer, from afar or here.
func (t *step) owed(afar bool) (ids []string) {
	for _, id := range slices.Sorted(maps.Keys(t.Company)) {
		if a := t.Company[id]; a.AskedAt != 0 && a.Afar == afar && t.Now.Sub(a.AskedAt) <= answerWithin {
			ids = append(ids, id)
		}
	}
	return ids
}

// answerFromAfar needs no bout: a relayed line takes neither control nor budget.
func (t *step) answerFromAfar(ctx context.Context) {
	for _, id := range t.owed(true) {
		if hindrance, _ := t.hindrance(); hindrance == "" && (t.Strikes == 0 || t.Now >= t.NextBoutAt) {
			t.answer(ctx, id, maxBout)
		}
	}
}

// answerHere reports whether the step went to an answer.
func (t *step) answerHere(ctx context.Context) bool {
	for _, id := range t.owed(false) {
		if t.seen != nil && t.seen.Verbs.Allows(cradle.VerbTalk) && t.seen.Shows(id) {
			return t.answer(ctx, id, min(maxBout-t.Bout.Given, t.spare())) || t.Bout == nil
		}
	}
	return false
}

// answer takes a turn, in at most so many commands, and reports whether it spoke.
func (t *step) answer(ctx context.Context, id string, room int) (spoke bool) {
	a := t.Company[id]
	a.AskedAt = 0
	said, err := t.aid.Say(ctx, mind.Conversation{Seed: t.lot(), Others: []string{a.Name}, Lines: a.Lines, TurnsLeft: turnsPerMeeting - a.Turns})
	if !t.answered(said.Decision, err) {
		return false
	}
	pieces := mind.Split(said.Text)
	for _, piece := range pieces[:min(len(pieces), room)] {
		if command, err := cradle.NewCommand("", cradle.VerbTalk, map[string]any{"target": id, "text": piece}); err == nil {
			t.give(Order{Command: command, Decision: said.Decision, Scene: t.Agent.State.Sight.Scene, To: id, Relayed: a.Afar})
			spoke = true
		}
	}
	if spoke {
		t.spoke(a, said.Text)
		t.record(said.Decision, "answered "+a.Name, true)
	} else {
		t.takeLeave(id)
		t.record(said.Decision, "left "+a.Name+" unanswered", false)
	}
	return spoke
}
