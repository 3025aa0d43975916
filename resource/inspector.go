package resource

import "time"

// Inspection is the chain of what the gateway decided about a command or an activity, and why.
type Inspection struct {
	// Summary says in one sentence how things stand.
	Summary string `json:"summary"`
	// Steps are in order of time.
	Steps []Step `json:"steps"`
}

// StepKind sorts the steps of an Inspection.
type StepKind string

// The kinds of step.
const (
	StepReceived StepKind = "received"
	StepHeld     StepKind = "held"
	StepSent     StepKind = "sent"
	StepAnswered StepKind = "answered"
	StepRetried  StepKind = "retried"
	StepDecided  StepKind = "decided"
	StepOmitted  StepKind = "omitted" // stands for steps that are no longer kept
	StepEnded    StepKind = "ended"
)

// Step is one link of the chain.
type Step struct {
	At   time.Time `json:"at"`
	Kind StepKind  `json:"kind"`
	Text string    `json:"text"`
	// HeldFor is what a held command waited for.
	HeldFor Obstacle `json:"held_for,omitempty"`
	// Batch numbers the agent's requests that carried commands. Those sent together share it.
	Batch int `json:"batch,omitempty"`
	// AgentID and Command point to a command that an activity or a brain gave, which has its own inspector.
	AgentID string `json:"agent_id,omitempty"`
	Command string `json:"command,omitempty"`
	// Decision comes with a step that a brain decided.
	Decision *Decision `json:"decision,omitempty"`
}

// Idleness says why an agent is not acting, or that it is.
type Idleness struct {
	State AgentState `json:"state"`
	Idle  bool       `json:"idle"`
	// Summary is one sentence.
	Summary string `json:"summary"`
	// Until is the earliest that this changes by itself. It is null if that takes an operator or a program, or cannot be known.
	Until *time.Time `json:"until"`
	// Decisions are the last 50 that its brain made about its life, oldest first.
	Decisions []Step `json:"decisions,omitempty"`
}
