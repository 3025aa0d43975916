package resource

// Selection picks agents: those named, those with any of the tags, or all.
type Selection struct {
	Agents []string `json:"agents,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	All    bool     `json:"all,omitempty"`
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
