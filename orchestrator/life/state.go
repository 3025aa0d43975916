// Package life has a brain live a character's day: in short bouts of direct control, with the game's automatic life
// between them. State.Step decides, and does no I/O but through its Aid, so that weeks can be simulated in seconds.
package life

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/journal"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
)

const (
	// orderLife is how long a command may wait to be sent. It was chosen for the moment.
	orderLife = time.Minute
	keptDeeds = 40
	// keptFailures are older than those. A brain that forgot them would soon walk into the same wall.
	keptFailures = 24
	// firstBoutWithin spreads out the first bouts of agents that get their brain together.
	firstBoutWithin = 3 * time.Second
)

// State is all that a life remembers. The zero value, with a Seed, has not begun.
type State struct {
	// Seed also makes the IDs of its commands unlike those of any earlier life.
	Seed  uint64 `json:"seed"`
	Brain string `json:"brain"`
	// Choices counts the times that it drew lots or gave a command.
	Choices int `json:"choices"`
	// ReleaseSeq is the last of the agent's releases that it has heeded.
	ReleaseSeq int64 `json:"release_seq,omitempty"`

	Bout         *Bout      `json:"bout,omitempty"`
	NextBoutAt   clock.Time `json:"next_bout_at"`
	NextInviteAt clock.Time `json:"next_invite_at"`
	// Trouble is what keeps it from its next bout. Strikes counts the times in a row that its brain gave no answer.
	Trouble orchestrator.Trouble `json:"trouble,omitempty"`
	Strikes int                  `json:"strikes,omitempty"`

	// Orders are the commands that it has given, and has not seen end.
	Orders []Order     `json:"orders,omitempty"`
	Deeds  []mind.Deed `json:"deeds,omitempty"`

	// ReadTo is the last entry of the journal that it has listened to.
	ReadTo  string                   `json:"read_to,omitempty"`
	Company map[string]*Acquaintance `json:"company,omitempty"` // by the speaker's ID

	Note orchestrator.LifeNote `json:"note"`
}

// Order is a command that is stored with the step that chose it, and submitted afterwards.
type Order struct {
	Command  cradle.Command    `json:"command"`
	Decision resource.Decision `json:"decision"`
	At       clock.Time        `json:"at"`
	Scene    string            `json:"scene,omitempty"`
	// To is the acquaintance that it addresses, if any. With Relayed, the gateway carries it.
	To      string `json:"to,omitempty"`
	Relayed bool   `json:"relayed,omitempty"`
}

// Pending is the order as it is submitted.
func (o Order) Pending() *session.Command {
	c := session.NewCommand(o.Command, o.At)
	c.ExpiresAt, c.Decision = o.At.Add(orderLife), &o.Decision
	if o.Relayed {
		c.RelayTo = o.To
	}
	return c
}

// Facts is what a step goes by.
type Facts struct {
	Now clock.Time
	// Agent comes with its observation, and with Open as it was when the Outcomes were read.
	Agent  *orchestrator.Agent
	Habits mind.Habits
	// Caps are the agent's own on model use.
	Caps resource.Cost
	// Outcomes has each of the Orders by its ID. One that is missing was never submitted, and never will be.
	Outcomes map[string]resource.Command
	// News is the journal after ReadTo, oldest first.
	News []journal.Entry
}

// Aid is the brain, and the rest of the fleet. It fills in the Self of each question.
type Aid interface {
	Next(context.Context, mind.Situation) (mind.Plan, error)
	Say(context.Context, mind.Conversation) (mind.Utterance, error)
	// Mates names some agents that could be invited now.
	Mates(context.Context) []string
	Invite(context.Context, mind.Invitation) error
}

type step struct {
	*State
	Facts
	aid       Aid
	decisions []resource.Step
	// seen is the observation, read when it is first needed.
	seen *cradle.Observation
}

// Step takes the life one decision further. It returns what was decided, and when to step again unless the
// agent's orders or speech change first, or during a bout anything about it. Submit the new Orders before that.
func (s *State) Step(ctx context.Context, facts Facts, aid Aid) (decisions []resource.Step, wakeAt clock.Time) {
	t := &step{State: s, Facts: facts, aid: aid}
	t.adopt()
	t.follow()
	t.listen()
	t.answerFromAfar(ctx)
	wakeAt = t.live(ctx)
	return t.decisions, wakeAt
}

// HoldUntil is how long the character is to be kept under control, or 0.
func (s *State) HoldUntil() clock.Time {
	if s.Bout == nil {
		return 0
	}
	return s.Bout.HoldUntil
}

// adopt takes up a brain that is new to the agent, and heeds a release.
func (t *step) adopt() {
	if t.Brain != t.Agent.Brain {
		t.Brain, t.ReleaseSeq, t.Trouble, t.Strikes = t.Agent.Brain, t.Agent.ReleaseSeq, "", 0
		t.NextBoutAt, t.NextInviteAt = t.Now.Add(t.upTo(firstBoutWithin)), t.Now.Add(inviteEvery/2)
	}
	if t.Agent.ReleaseSeq > t.ReleaseSeq {
		t.endBout()
		t.ReleaseSeq, t.NextBoutAt = t.Agent.ReleaseSeq, max(t.NextBoutAt, t.Now.Add(restAfterRelease))
	}
}

// follow makes deeds of the orders that have ended.
func (t *step) follow() {
	t.Orders = slices.DeleteFunc(t.Orders, func(order Order) bool {
		outcome, known := t.Outcomes[order.Command.ID]
		if known && !outcome.Phase.Ended() {
			return false
		}
		if !order.Relayed {
			t.ended(order, outcome)
		}
		return true
	})
}

func (t *step) ended(order Order, outcome resource.Command) {
	if outcome.Phase != cradle.Completed && outcome.Phase != cradle.Failed {
		t.endBout() // someone else has stepped in, or Cradle takes nothing just now
		return
	}
	deed := mind.Deed{At: t.Now.UTC(), Verb: order.Command.Verb, Args: order.Command.Args, Scene: order.Scene}
	if outcome.Phase == cradle.Failed {
		if deed.Failure = cradle.CodeActionFailed; outcome.Reason != nil {
			deed.Failure = cradle.Clip(*outcome.Reason, 40)
		}
		t.takeLeave(order.To)
	}
	t.remember(deed)
	if t.Bout != nil {
		t.Bout.note(t.Now, deed)
	}
}

// remember keeps the latest deeds, and before them the last day's failures of commands that have not succeeded since.
func (t *step) remember(deed mind.Deed) {
	if t.Deeds = append(t.Deeds, deed); len(t.Deeds) <= keptDeeds {
		return
	}
	older, latest := t.Deeds[:len(t.Deeds)-keptDeeds], t.Deeds[len(t.Deeds)-keptDeeds:]
	leaving := older[len(older)-1]
	older = slices.DeleteFunc(older, func(d mind.Deed) bool {
		return d.Failure == "" || deed.At.Sub(d.At) > cradle.Memory || leaving.Failure == "" && d.Verb == leaving.Verb && bytes.Equal(d.Args, leaving.Args)
	})
	t.Deeds = append(older[max(len(older)-keptFailures, 0):], latest...)
}

func (t *step) give(order Order) {
	t.Choices++
	order.Command.ID, order.At = fmt.Sprintf("%s%016x_%d", orchestrator.OwnIDPrefix, t.Seed, t.Choices), t.Now
	t.Orders = append(t.Orders, order)
	if !order.Relayed {
		t.Bout.Given++
	}
}

// record notes a decision for the inspector. It points to the last order given, if gave is set.
func (t *step) record(decision resource.Decision, chose string, gave bool) {
	entry := resource.Step{At: t.Now.UTC(), Kind: resource.StepDecided, Text: decision.Explain(chose), Decision: &decision}
	if gave {
		entry.AgentID, entry.Command = t.Agent.ID, t.Orders[len(t.Orders)-1].Command.ID
	}
	t.decisions = append(t.decisions, entry)
}

func (t *step) lot() uint64 {
	t.Choices++
	return rand.NewPCG(t.Seed, uint64(t.Choices)).Uint64()
}

func (t *step) upTo(most time.Duration) time.Duration { return time.Duration(t.lot() % uint64(most)) }
