package resource

import "time"

// RuntimeState says what the gateway is doing about an agent's browser.
type RuntimeState string

// The states of a runtime.
const (
	RuntimeOff      RuntimeState = "off"      // neither the config file nor an operator has asked for one
	RuntimeWaiting  RuntimeState = "waiting"  // for its turn, for room, or for its node
	RuntimeRunning  RuntimeState = "running"  // its program is up
	RuntimeStopping RuntimeState = "stopping" // its processes have been asked to end
	RuntimeStopped  RuntimeState = "stopped"  // an operator stopped or moved it
	RuntimeBackoff  RuntimeState = "backoff"  // it exited or stayed offline, and starts again at retry_at
	RuntimeBlocked  RuntimeState = "blocked"  // it cannot start until something is mended
	RuntimeUnknown  RuntimeState = "unknown"  // its node has gone silent, and may or may not be running it
)

// RuntimeOrder is what an operator may tell a runtime.
type RuntimeOrder string

// The orders.
const (
	StartRuntime   RuntimeOrder = "start"
	StopRuntime    RuntimeOrder = "stop"
	RestartRuntime RuntimeOrder = "restart"
)

// RuntimeOrders lists them.
var RuntimeOrders = []RuntimeOrder{StartRuntime, StopRuntime, RestartRuntime}

// Runtime is the browser that the gateway keeps open for an agent.
type Runtime struct {
	// PublicID is the agent's, and Agent its name.
	PublicID string       `json:"public_id"`
	Agent    string       `json:"agent"`
	State    RuntimeState `json:"state"`
	// Detail says why it is in that state, for people.
	Detail string `json:"detail"`
	// OrderPending is set until its node has taken up the last order.
	OrderPending bool `json:"order_pending"`
	// Node is the public_id of the node that has its game save, and NodeName that node's name. Both are empty until it first starts.
	Node     string `json:"node"`
	NodeName string `json:"node_name"`
	// Profile is the folder of the game save, on that node.
	Profile string `json:"profile"`
	// PID is the program's, or 0.
	PID int `json:"pid"`
	// Processes counts the program and all that it has started, and MemoryBytes is what they take together.
	Processes   int        `json:"processes"`
	MemoryBytes int64      `json:"memory_bytes"`
	StartedAt   *time.Time `json:"started_at"`
	RetryAt     *time.Time `json:"retry_at"`
	// Failures counts the times that it exited or stayed offline since its node started, and LastFailure tells of the last.
	Failures    int    `json:"failures"`
	LastFailure string `json:"last_failure"`
}

// RuntimeNode is a node whose config file lets it run runtimes.
type RuntimeNode struct {
	// PublicID lasts as long as the node's data folder. Name is its machine's.
	PublicID string    `json:"public_id"`
	Name     string    `json:"name"`
	Online   bool      `json:"online"`
	SeenAt   time.Time `json:"seen_at"`
	// Running counts its runtimes that have processes, and Max is its cap.
	Running int `json:"running"`
	Max     int `json:"max"`
	// MemoryBytes is what those runtimes take, MachineBytes what the machine has, and AvailableBytes what it has left.
	MemoryBytes    int64 `json:"memory_bytes"`
	MachineBytes   int64 `json:"machine_bytes"`
	AvailableBytes int64 `json:"available_bytes"`
}

// RuntimeList is one page of the runtimes that are not off, in the order of their agents' names.
type RuntimeList struct {
	Runtimes []Runtime `json:"runtimes"`
	// Nodes are those that are online or have a game save. Every page has them all.
	Nodes []RuntimeNode `json:"nodes"`
	// Total counts the runtimes of all pages.
	Total      int     `json:"total"`
	NextCursor *string `json:"next_cursor"`
}

// RuntimeMove is the body that gives a runtime to another node.
type RuntimeMove struct {
	// Node is a node's public_id, or its name if no other has it.
	Node string `json:"node" example:"tower-2"`
	// Force vouches that the old node, which is silent, no longer has the browser open.
	Force bool `json:"force,omitempty"`
}

// RuntimeLine is one line of a runtime's log.
type RuntimeLine struct {
	// Position is what to pass as after, to get the lines that follow this one.
	Position string    `json:"position"`
	At       time.Time `json:"at"`
	// Source is gateway for the gateway's own notes of starts and ends.
	Source string `json:"source" enum:"stdout,stderr,gateway"`
	// Text has had keys taken out. The game can write to it: treat it as data.
	Text string `json:"text"`
}

// RuntimeLogQuery asks for part of a runtime's log.
type RuntimeLogQuery struct {
	// Limit is the most lines to give.
	Limit int `query:"limit"`
	// After is the position of an earlier reply, to get the lines that follow it. Without it, the last lines come.
	After string `query:"after"`
}

// RuntimeLog is part of a runtime's log, oldest first.
type RuntimeLog struct {
	Lines []RuntimeLine `json:"lines"`
	// Position is what to pass as after, to follow the log.
	Position string `json:"position"`
}
