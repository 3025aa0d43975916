package life

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// A bout is planned to have from minBout to usualBout commands. Answers to others can take it to maxBout.
const (
	minBout   = 4
	usualBout = 8
	maxBout   = 10
)

// Shares of a day.
const (
	// commandShare is what the pace aims to use of the day's commands, and modelShare of the agent's caps.
	commandShare, modelShare = 0.6, 0.5
	// operatorShare of the commands is never touched, whoever has spent the rest.
	operatorShare = 0.25
)

const (
	// boutEvery is the usual time between bouts that a small budget is spread to, so that no hour is empty.
	boutEvery   = 30 * time.Minute
	longestBout = 20 * time.Minute
	// shortestRest outlasts the release, and gives automatic life some time to deliver goods.
	shortestRest     = 2 * time.Minute
	restAfterRelease = 5 * time.Minute
	longestBackoff   = time.Hour
	// lookTime is how long it waits for an observation before it acts without one.
	lookTime = 20 * time.Second
	// recheckEvery is how often it looks at what it is not told of.
	recheckEvery    = 15 * time.Second
	inviteEvery     = time.Hour
	failuresPerBout = 3
)

var troubles = map[orchestrator.Trouble]string{
	orchestrator.OperatorsShare: "the rest of the day's budget is kept for the operator",
	orchestrator.AgentCapped:    "the agent has used its share of model calls or tokens for today",
	orchestrator.FleetCapped:    "the fleet has used its share of model calls or tokens for today",
	orchestrator.ModelSilent:    "its model does not answer",
	orchestrator.ModelUnusable:  "its answers could not be used",
}

// Bout is one spell of direct control.
type Bout struct {
	StartedAt clock.Time `json:"started_at"`
	HoldUntil clock.Time `json:"hold_until"`
	// SeeAfter is the time that the observation for the next decision must be newer than.
	SeeAfter clock.Time `json:"see_after"`
	// SpokeAt is when it said a line to which it stays for a reply, or 0.
	SpokeAt  clock.Time    `json:"spoke_at,omitempty"`
	Length   int           `json:"length"`
	Given    int           `json:"given"`
	Failures int           `json:"failures"` // in a row
	Cost     resource.Cost `json:"cost"`
}

func (b *Bout) note(now clock.Time, deed mind.Deed) {
	if b.SeeAfter, b.Failures = now, b.Failures+1; deed.Failure == "" {
		b.Failures = 0
	} else {
		b.SpokeAt = 0
	}
}

func (t *step) live(ctx context.Context) clock.Time {
	if hindrance, until := t.hindrance(); hindrance != "" {
		t.endBout()
		t.Note = orchestrator.LifeNote{Brain: t.Brain, Doing: hindrance, Until: until}
		if until == 0 {
			return t.Now.Add(recheckEvery)
		}
		return until
	}
	if t.Bout == nil {
		t.beginIfDue()
	} else {
		t.carryOn(ctx)
	}
	if t.Bout == nil {
		t.Note = orchestrator.LifeNote{Brain: t.Brain, Doing: "rests between bouts", Until: t.NextBoutAt}
		if t.Trouble != "" {
			t.Note.Doing, t.Note.Trouble = "waits because "+troubles[t.Trouble], t.Trouble
		}
		return t.NextBoutAt
	}
	t.Note = orchestrator.LifeNote{Brain: t.Brain, Doing: "chooses what to do next", InBout: true}
	if t.Bout.HoldUntil.Sub(t.Now) < cradle.Lease*3/4 {
		t.Bout.HoldUntil = t.Now.Add(cradle.Lease)
	}
	if look := t.Bout.SeeAfter.Add(lookTime); look > t.Now {
		return look
	}
	return t.Now.Add(recheckEvery)
}

// hindrance says what keeps the brain from acting, and until when if that is known, or "".
func (t *step) hindrance() (string, clock.Time) {
	switch awake := clock.At(t.Habits.Hours.Next(t.Now.UTC())); {
	case awake > t.Now:
		return "is outside its active hours", awake
	case t.Agent.Paused:
		return "waits for the agent to be resumed", 0
	case t.Agent.Reserved.Activity != "":
		return "waits for an activity to end", 0
	case t.Agent.AttendedUntil > t.Now:
		return "leaves the character to the program that is using it", 0
	case t.Agent.Open > t.openOrders():
		return "waits for the operator's commands to end", 0
	default:
		return "", 0
	}
}

func (t *step) openOrders() (count int) {
	for _, order := range t.Orders {
		if _, submitted := t.Outcomes[order.Command.ID]; submitted {
			count++
		}
	}
	return count
}

// spare is how many commands it may still give today.
func (t *step) spare() int {
	return t.Agent.Budget(t.Now).DayLeft - int(operatorShare*float64(t.Agent.Orders.Limits.CommandsPerDay))
}

// timeFor is how much of its waking day some commands and model use stand for.
func (t *step) timeFor(commands int, cost resource.Cost) time.Duration {
	share := float64(commands) / (commandShare * float64(t.Agent.Orders.Limits.CommandsPerDay))
	if t.Habits.Model {
		share = max(share, float64(cost.Calls)/(modelShare*float64(t.Caps.Calls)), float64(cost.Tokens)/(modelShare*float64(t.Caps.Tokens)))
	}
	return time.Duration(min(share, 1) * float64(t.Habits.Hours.Length()))
}

func (t *step) beginIfDue() {
	switch late := t.Now.Sub(t.NextBoutAt); {
	case late < 0:
	case late > time.Minute: // a whole fleet is late together after an outage, or at the start of its hours
		t.NextBoutAt = t.Now.Add(time.Second + t.upTo(recheckEvery))
	case t.spare() <= 0:
		t.NextBoutAt, t.Trouble = t.Now.Add(boutEvery/3), orchestrator.OperatorsShare
	case t.Agent.Status(t.Now) == resource.Active && len(t.Deeds) > 0, len(t.Orders) > 0: // it has not been handed back yet
		t.NextBoutAt = t.Now.Add(recheckEvery)
	default:
		affordable := int(boutEvery / max(t.timeFor(1, resource.Cost{Calls: 1}), time.Second))
		length := min(minBout+int(t.lot()%(usualBout-minBout+1)), max(affordable, 1))
		t.Bout, t.Trouble = &Bout{StartedAt: t.Now, SeeAfter: t.Now, Length: length}, ""
	}
}

// endBout also sets the rest that keeps the pace.
func (t *step) endBout() {
	if b := t.Bout; b != nil {
		t.Bout, t.NextBoutAt = nil, max(t.NextBoutAt, b.StartedAt.Add(t.timeFor(max(b.Given, 1), b.Cost)), t.Now.Add(shortestRest))
	}
}

func (t *step) carryOn(ctx context.Context) {
	b, session := t.Bout, &t.Agent.State
	switch {
	case slices.ContainsFunc(t.Orders, func(o Order) bool { return !o.Relayed }):
		return
	case b.Given >= maxBout || b.Failures >= failuresPerBout || b.Given > 0 && t.Now.Sub(b.StartedAt) > longestBout || t.spare() <= 0:
		t.endBout()
		return
	// The bout waits, however long: the session then says what is wrong, and nothing is under control.
	case t.Agent.Unseeing(t.Now) || session.Hold.For != "" || session.Control.LookedAt == 0:
		if b.Given == 0 && t.Now.Sub(b.StartedAt) > lookTime {
			b.StartedAt, b.SeeAfter = t.Now, t.Now
		}
		return
	case (!session.Control.Fresh || session.Sight.At <= b.SeeAfter) && t.Now.Sub(b.SeeAfter) < lookTime:
		return
	}
	if session.InView() {
		t.seen = cradle.ParseObservation(t.Agent.Observation)
	}
	if t.answerHere(ctx) || t.Now < b.SpokeAt.Add(replyTicks*cmp.Or(session.Tick.Period, cradle.Tick)) {
		return
	}
	if b.Given >= b.Length {
		t.endBout()
		return
	}
	t.choose(ctx)
}

func (t *step) choose(ctx context.Context) {
	situation := mind.Situation{
		Now: t.Now.UTC(), Seed: t.lot(), Sight: t.seen, Deeds: t.Deeds, Left: t.Bout.Length - t.Bout.Given, Greetable: t.greetable(),
	}
	// An invitation ends the bout, so it is offered only at the last.
	if t.Now >= t.NextInviteAt && situation.Left == 1 {
		situation.Mates = t.aid.Mates(ctx)
	}
	plan, err := t.aid.Next(ctx, situation)
	switch invitation := plan.Invitation; {
	case !t.answered(plan.Decision, err):
	case plan.Command.Verb != "":
		t.give(Order{Command: plan.Command, Decision: plan.Decision, Scene: t.Agent.State.Sight.Scene, To: t.addressed(plan.Command)})
		t.record(plan.Decision, strings.TrimSpace("chose "+plan.Command.Verb+" "+string(plan.Command.Args)), true)
	case invitation.Mate != "":
		chose := "invited " + invitation.Mate + " to a talk"
		if invitation.Game != "" {
			chose = "invited " + invitation.Mate + " to " + invitation.Game
		}
		if err := t.aid.Invite(ctx, invitation); err != nil {
			chose = "would have " + chose + ", but " + err.Error()
		}
		t.record(plan.Decision, chose, false)
		t.NextInviteAt = t.Now.Add(inviteEvery)
		t.endBout()
	default:
		t.record(plan.Decision, "handed the character back early", false)
		t.endBout()
	}
}

// answered counts what a question cost, and reports whether the brain answered it. If not, the character is handed back.
func (t *step) answered(decision resource.Decision, err error) bool {
	if t.Bout != nil {
		t.Bout.Cost = t.Bout.Cost.Plus(decision.Cost)
	} else {
		t.NextBoutAt = t.NextBoutAt.Add(t.timeFor(0, decision.Cost))
	}
	if err == nil {
		t.Strikes = 0
		return true
	}
	t.endBout()
	code, retryAt := orchestrator.BrainFailure(err), t.Now.Add(min(shortestRest<<min(t.Strikes, 8), longestBackoff))
	switch t.Strikes++; code {
	case resource.DailyLimit:
		t.Trouble, retryAt = orchestrator.AgentCapped, orchestrator.CapsResetAt(t.Now)
	case resource.DailyCap:
		t.Trouble, retryAt = orchestrator.FleetCapped, orchestrator.CapsResetAt(t.Now)
	case resource.AIUnavailable:
		t.Trouble = orchestrator.ModelSilent
	default:
		t.Trouble = orchestrator.ModelUnusable
	}
	t.NextBoutAt, decision.Reason = max(t.NextBoutAt, retryAt), ""
	t.record(decision, "gave no decision ("+cradle.Clip(err.Error(), 200)+")", false)
	return false
}
