package census

import (
	"fmt"
	"hash/fnv"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// Concern is a reason for an operator to look at an agent.
type Concern string

// The concerns.
const (
	KeyRejected Concern = "key"
	Offline     Concern = "runtime"
	Stuck       Concern = "stuck"
	ModelFails  Concern = "model"
	Capped      Concern = "cap"
	DayShort    Concern = "budget"
	Held        Concern = "paused"
)

// Concerns lists them, the gravest first. An agent has only the gravest of its own.
var Concerns = []Concern{KeyRejected, Offline, Stuck, ModelFails, Capped, DayShort, Held}

const (
	// dayWarning is how long before the day's budget runs out that becomes a concern.
	dayWarning = 2 * time.Hour
	// stuckStrikes is how many calls in a row must fail before a queue is called stuck.
	stuckStrikes = 3
)

// Agent is an agent as the census sees it. It is never changed.
type Agent struct {
	resource.Agent
	// World names the browser page in which it was last observed, or is empty.
	World   string
	Concern Concern
	// RunsOutAt is set with DayShort.
	RunsOutAt *time.Time
	// Life is the zero value unless its brain lives by itself.
	Life orchestrator.LifeNote

	stored *orchestrator.Agent
	folded string // its name, as names are compared
	// staleAt is when time alone may have changed it.
	staleAt clock.Time
}

// Of shows a stored agent as it stands at a time.
func Of(stored *orchestrator.Agent, now clock.Time) *Agent {
	a := &Agent{Agent: stored.Shown(now), Life: stored.Life(), stored: stored, folded: resource.FoldName(stored.Name), staleAt: now.Add(time.Minute)}
	if stream := stored.State.Sight.Stream; stream != "" {
		// The stream is Cradle's, and of any length or shape.
		sum := fnv.New64a()
		sum.Write([]byte(stream))
		a.World = fmt.Sprintf("%016x", sum.Sum64())
	}
	if a.Pending > 0 || a.State == resource.Active || a.Budget.RequestsLeft < a.Limits.RequestsPerMinute {
		a.staleAt = now.Add(time.Second)
	}
	a.Concern = a.concern(now)
	return a
}

func (a *Agent) concern(now clock.Time) Concern {
	state := &a.stored.State
	waiting := a.Pending+a.Budget.InFlight > 0
	switch {
	case a.State == resource.KeyRejected:
		return KeyRejected
	case a.State == resource.Offline:
		return Offline
	case a.Paused && a.Pending > 0:
		return Held
	case a.Paused:
		return ""
	case waiting && (state.Hold.Strikes >= stuckStrikes || state.Full.For != ""):
		return Stuck
	case a.Life.Trouble == orchestrator.AgentCapped || a.Life.Trouble == orchestrator.FleetCapped:
		return Capped
	case a.Life.Trouble == orchestrator.ModelSilent || a.Life.Trouble == orchestrator.ModelUnusable:
		return ModelFails
	case waiting || a.Budget.DayLeft < a.Limits.CommandsPerDay:
		if a.RunsOutAt = a.stored.Outlook(now, dayWarning).RunsOutAt.OrNil(); a.RunsOutAt != nil {
			return DayShort
		}
	}
	return ""
}

// Living reports whether its brain lives by itself, and the session lets it.
func (a *Agent) Living() bool {
	return a.Life.Doing != "" && (a.State == resource.Parked || a.State == resource.Active)
}

// Resting reports whether it is between bouts, with nothing wrong.
func (a *Agent) Resting() bool { return a.Living() && a.Life.Until != 0 && a.Life.Trouble == "" }
