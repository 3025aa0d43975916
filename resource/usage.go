package resource

import "time"

// Usage is what the fleet has asked of language models. Its days are those of UTC.
type Usage struct {
	Caps ModelCaps `json:"caps"`
	// ResetsAt is when the next day begins.
	ResetsAt time.Time `json:"resets_at"`
	Today    Cost      `json:"today"`
	// Agents are those that have used a model today, the most tokens first.
	Agents []AgentUsage `json:"agents"`
	// Days is the last week, today first.
	Days []DayUsage `json:"days"`
}

// AgentUsage is one agent's part of a day.
type AgentUsage struct {
	// Agent is its name, or empty if it has been removed.
	Agent    string `json:"agent"`
	PublicID string `json:"public_id"`
	Cost
}

// DayUsage is the whole fleet's on one day.
type DayUsage struct {
	Day string `json:"day" example:"2027-01-04"`
	Cost
}

// BrainInfo describes a brain that an agent can be given.
type BrainInfo struct {
	Name string `json:"name"`
	// Lives is set if it decides what the character does all day, and Model if it calls a language model.
	Lives bool `json:"lives"`
	Model bool `json:"model"`
	// Games are those at which it chooses moves.
	Games []string `json:"games" schema:"Game"`
}

// BrainList is every brain, in alphabetical order.
type BrainList struct {
	Brains []BrainInfo `json:"brains"`
}
