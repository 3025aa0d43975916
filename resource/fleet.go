package resource

// Selection picks agents: those named, those with any of the tags, or all.
type Selection struct {
	// Agents are names or public IDs.
	Agents []string `json:"agents,omitempty" range:",10000"`
	// Tags picks every agent that has any of them.
	Tags []string `json:"tags,omitempty" range:",32" example:"red"`
	// All picks the whole fleet, and goes with neither Agents nor Tags.
	All bool `json:"all,omitempty"`
}

// Broadcast is the body that submits the same commands to each agent of a selection.
type Broadcast struct {
	Selection
	Submission
}

// FleetReport says what came of an operation for each agent, in the order of their names.
type FleetReport struct {
	Succeeded int           `json:"succeeded"`
	Failed    int           `json:"failed"`
	Agents    []AgentReport `json:"agents"`
}

// AgentReport is one agent's part of a FleetReport.
type AgentReport struct {
	PublicID string `json:"public_id"`
	Name     string `json:"name"`
	// Commands are the IDs under which a broadcast was stored.
	Commands []string `json:"commands,omitempty"`
	// Error is null if it succeeded.
	Error *Error `json:"error"`
}
