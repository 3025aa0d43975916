// Package cradle speaks Guild Tower's protocol: its types, its verb table and an HTTP client.
//
// It relies only on what Cradle's manuals state. Where they leave a shape open,
// the raw JSON is kept, and a part that cannot be read is treated as absent.
package cradle

import "time"

// DefaultURL is the real service.
const DefaultURL = "https://ai-cradle.com"

// The routes, and the header that marks a caller as an HTTP agent.
const (
	PathMe           = "/api/v1/me"
	PathAgent        = "/api/guildtower/agent"
	AgentHeader      = "X-Cradle-Agent"
	AgentHeaderValue = "api-v1"
)

// Execution is how the manual says that commands are run.
const Execution = "native-browser"

// Durations that the manuals state.
const (
	// Lease is how long one observe or actions call keeps direct control.
	Lease = 2 * time.Minute
	// Tick is about how often the runtime syncs.
	Tick = 5 * time.Second
	// Memory is how long Cradle remembers a command.
	Memory = 24 * time.Hour
)

// Op is one of the four requests to PathAgent.
type Op string

// The four requests.
const (
	OpObserve Op = "observe"
	OpActions Op = "actions"
	OpResults Op = "results"
	OpRelease Op = "release"
)

// TakesControl reports whether the request starts or renews the lease.
func (op Op) TakesControl() bool { return op == OpObserve || op == OpActions }

// Request is the body of a POST to PathAgent.
type Request struct {
	Op       Op        `json:"op"`
	Commands []Command `json:"commands,omitempty"`
	IDs      []string  `json:"ids,omitempty"`
}

// Encode writes the request's body.
func (r Request) Encode() []byte { return Encode(r) }

// Phase is how far a command has come.
type Phase string

// The phases, in order. Pending is the gateway's own: Cradle has not confirmed the command.
const (
	Pending   Phase = "pending"
	Queued    Phase = "queued"
	Accepted  Phase = "accepted"
	Started   Phase = "started"
	Completed Phase = "completed"
	Failed    Phase = "failed"
	Cancelled Phase = "cancelled"
)

// Phases lists them.
var Phases = []Phase{Pending, Queued, Accepted, Started, Completed, Failed, Cancelled}

// Ended reports whether the phase is final.
func (p Phase) Ended() bool { return p == Completed || p == Failed || p == Cancelled }

// After reports whether p is a later step than q. A phase that Cradle does not define is never later.
func (p Phase) After(q Phase) bool { return phaseSteps[p] > phaseSteps[q] }

var phaseSteps = map[Phase]int{Queued: 1, Accepted: 2, Started: 3, Completed: 4, Failed: 4, Cancelled: 4}

// Result is Cradle's word on one command.
type Result struct {
	ID     string
	Verb   string
	Phase  Phase
	Reason string
}

// The codes that the manuals state, as errors or as a command's reason.
const (
	CodeQueueFull      = "QUEUE_FULL"
	CodeHistoryFull    = "HISTORY_FULL"
	CodeRuntimeOffline = "RUNTIME_OFFLINE"
	CodeIDConflict     = "COMMAND_ID_CONFLICT"
	CodeNoTarget       = "NO_TARGET"
	CodeTargetBusy     = "TARGET_BUSY"
	CodeNotAvailable   = "NOT_AVAILABLE"
	CodeCannotNow      = "CANNOT_NOW"
	CodeActionFailed   = "ACTION_FAILED"
	CodeBookNotFound   = "BOOK_NOT_FOUND"
	CodeSceneBlocked   = "SCENE_BLOCKED"
	CodeTooDangerous   = "TOO_DANGEROUS"
	CodeNotAFighter    = "NOT_A_FIGHTER"
	CodeMoveRejected   = "MOVE_REJECTED"
)

// TableScenes are the places that have game tables.
var TableScenes = []string{"f1", "dining", "study", "hall", "roof"}
