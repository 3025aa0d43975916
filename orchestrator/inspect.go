package orchestrator

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
)

// InspectCommand tells what the gateway decided about a command, and why.
func (f *Fleet) InspectCommand(ctx context.Context, ref, id string) (resource.Inspection, error) {
	known, err := f.resolve(ctx, ref)
	if err != nil {
		return resource.Inspection{}, err
	}
	agent, commands, err := f.Records(ctx, known.id, id)
	if err != nil {
		return resource.Inspection{}, err
	} else if len(commands) == 0 {
		return resource.Inspection{}, errNoCommand
	}
	c := commands[0]
	inspection := resource.Inspection{Steps: c.Steps()}
	switch {
	case c.Phase.Ended():
		inspection.Summary = c.Ending()
	case c.Answer:
		inspection.Summary = "It is with the activity " + c.Activity + "."
	case c.Phase != cradle.Pending:
		inspection.Summary = "Cradle has it, and last reported it " + string(c.Phase) + "."
	default:
		now := f.Now()
		wait := agent.waitOf(now, c.Command, c.Rank)
		inspection.Summary = "It waits for " + wait.WaitingFor.Phrase() + untilClause(now, *wait.WaitingFor, wait.WaitingUntil) + "."
	}
	return inspection, nil
}

// InspectAgent says in one sentence why an agent is idle, and until when.
func (f *Fleet) InspectAgent(ctx context.Context, ref string) (resource.Idleness, error) {
	agent, err := f.Find(ctx, ref)
	if err != nil {
		return resource.Idleness{}, err
	}
	idleness := agent.Idleness(f.Now())
	idleness.Decisions, err = f.Trail(ctx, agent.ID)
	return idleness, err
}

// Trail reads what is kept of the steps of an activity, or of an agent's life, oldest first.
func (f *Fleet) Trail(ctx context.Context, id string) ([]resource.Step, error) {
	entries, err := f.Store.Trail(ctx, id)
	steps := make([]resource.Step, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		err = json.Unmarshal([]byte(entries[i]), &steps[i])
	}
	return steps, err
}

// LifeNote is what an agent's life says of itself.
type LifeNote struct {
	Brain string `json:"brain"`
	// Doing reads on from "its brain".
	Doing string `json:"doing"`
	// Until is when it next acts, or 0 if that is not known.
	Until   clock.Time `json:"until,omitempty"`
	InBout  bool       `json:"in_bout,omitempty"`
	Trouble Trouble    `json:"trouble,omitempty"`
}

// Trouble is what keeps a brain from living, if it is not the operator or the clock.
type Trouble string

// The troubles.
const (
	OperatorsShare Trouble = "operators_share" // what is left of the day's commands is not its own
	AgentCapped    Trouble = "agent_capped"
	FleetCapped    Trouble = "fleet_capped"
	ModelSilent    Trouble = "model_silent"
	ModelUnusable  Trouble = "model_unusable"
)

// Life is the zero value unless the agent's brain lives by itself.
func (a *Agent) Life() (note LifeNote) {
	if len(a.LifeNote) == 0 || json.Unmarshal(a.LifeNote, &note) != nil || note.Brain != a.Brain {
		return LifeNote{}
	}
	return note
}

// Idleness is what InspectAgent says.
func (a *Agent) Idleness(now clock.Time) resource.Idleness {
	shown := a.resource(now)
	say := func(idle bool, until clock.Time, format string, values ...any) resource.Idleness {
		return resource.Idleness{State: shown.State, Idle: idle, Until: until.OrNil(), Summary: a.Name + " " + fmt.Sprintf(format, values...) + "."}
	}
	held := ""
	if shown.Pending > 0 {
		held = ", with " + commandCount(shown.Pending) + " held"
	}
	switch control, life := a.State.Control, a.Life(); {
	case shown.State == resource.KeyRejected:
		return say(true, 0, "is idle until its key is replaced, because Cradle rejects it%s", held)
	case shown.State == resource.Paused:
		return say(a.State.InFlight == 0, 0, "is paused until an operator resumes it%s", held)
	case shown.State == resource.Offline:
		retry := a.State.Offline.Until
		return say(true, retry, "is idle until its browser runtime is opened%s; the gateway looks again %s", held, when(now, retry))
	case shown.Activity != nil:
		return say(false, a.Reserved.Until, "is in the %s %s%s, whose current step ends %s at the latest",
			shown.Activity.Kind.Noun(), shown.Activity.PublicID, held, when(now, a.Reserved.Until))
	case a.State.InFlight > 0 && a.State.Doubt == (session.Doubt{}):
		return say(false, 0, "is at work on %s%s", commandCount(a.State.InFlight), held)
	case a.State.InFlight > 0:
		return say(true, 0, "waits for %s%s", resource.WaitConfirmation.Phrase(), held)
	case shown.Pending > 0 && *shown.WaitingFor == resource.WaitTurn:
		return say(false, 0, "is about to send %s", commandCount(shown.Pending))
	case shown.Pending > 0:
		idleness := say(true, 0, "waits for %s%s%s", shown.WaitingFor.Phrase(), held, untilClause(now, *shown.WaitingFor, shown.WaitingUntil))
		idleness.Until = shown.WaitingUntil
		return idleness
	case a.AttendedUntil > now:
		return say(true, a.AttendedUntil, "waits for its program's next command, and is handed back %s if the program stays silent", when(now, a.AttendedUntil))
	case life.InBout:
		return say(false, 0, "is in a bout, and its brain %s", life.Doing)
	case shown.State == resource.Active:
		release := max(control.IdleSince.Add(session.Linger), now)
		return say(true, release, "has no more work, and is handed back %s", when(now, release))
	case life.Until != 0:
		return say(true, life.Until, "lives by itself in the game while its brain %s; the next bout begins %s", life.Doing, when(now, life.Until))
	case life.Doing != "":
		return say(true, 0, "lives by itself in the game while its brain %s", life.Doing)
	default:
		return say(true, 0, "has no work, and lives by itself in the game until it is given some")
	}
}

func commandCount(n int) string {
	if n == 1 {
		return "1 command"
	}
	return fmt.Sprintf("%d commands", n)
}

// untilClause tells a wait that ends at a time from one in which the gateway only asks again then.
func untilClause(now clock.Time, obstacle resource.Obstacle, until *time.Time) string {
	if until == nil || clock.At(*until) <= now {
		return ""
	}
	switch at := when(now, clock.At(*until)); obstacle {
	case resource.WaitActionBudget, resource.WaitRequestBudget, resource.WaitDayBudget, resource.WaitRetryAfter, resource.WaitRelease:
		return "; that wait ends " + at
	default:
		return "; the gateway looks again " + at
	}
}

// when words a time from now, which is right in any zone.
func when(now, at clock.Time) string {
	switch left := at.Sub(now).Round(time.Second); {
	case left <= 0:
		return "now"
	case left < 2*time.Minute:
		return fmt.Sprintf("in %.0f s", left.Seconds())
	case left < 2*time.Hour:
		return fmt.Sprintf("in %.0f min", left.Minutes())
	default:
		minutes := int(left.Round(time.Minute).Minutes())
		return fmt.Sprintf("in %d h %d min", minutes/60, minutes%60)
	}
}
