package cradle

import (
	"encoding/json"
	"strings"
)

// What the companion manual states of a memory. Lengths are in UTF-16 units.
const (
	MaxSummary     = 1000
	MaxReason      = 180
	MaxIntention   = 200
	MaxRecordBody  = 2000
	SavesPerMinute = 5
	// LatestRecords is how many a read without a revision gives.
	LatestRecords = 20

	noteFormat  = "cradle-memory-content-v1"
	stageMarker = "cradle-companion-note-v1:"
)

// Stage is the part that a memory plays in a character's day.
type Stage string

// The stages.
const (
	StageShared     Stage = "shared"     // something chosen to be carried on from a conversation
	StageChoice     Stage = "choice"     // what the character means to do, and why
	StageReflection Stage = "reflection" // an experience, reviewed after it ended
)

// Stages lists them.
var Stages = []Stage{StageShared, StageChoice, StageReflection}

var stageKinds = map[Stage]string{StageShared: "self-description", StageChoice: "next-step", StageReflection: "experience"}

// Note is what a record's body says. One that is not a companion note has no Stage.
type Note struct {
	Stage                          Stage
	Summary, Reason, NextIntention string
}

type noteBody struct {
	Format       string `json:"format"`
	Kind         string `json:"kind"`
	Summary      string `json:"summary"`
	State        string `json:"self_reported_state"`
	Relationship struct {
		PeerID  *string `json:"peer_id"`
		Label   string  `json:"label"`
		Context string  `json:"context"`
	} `json:"relationship"`
	Origin        string `json:"origin_summary"`
	NextIntention string `json:"next_intention"`
}

// Body encodes the note as the string that a save carries.
func (n Note) Body() string {
	return string(Encode(noteBody{
		Format: noteFormat, Kind: stageKinds[n.Stage], Summary: n.Summary, State: n.Reason,
		Origin: stageMarker + string(n.Stage), NextIntention: n.NextIntention,
	}))
}

// ReadNote reads any body. A plain note is its own summary.
func ReadNote(body string) Note {
	var wire noteBody
	if !decodeLoosely([]byte(body), &wire) || wire.Format != noteFormat {
		return Note{Summary: body}
	}
	note := Note{Summary: wire.Summary, Reason: wire.State, NextIntention: wire.NextIntention}
	if stage, marked := strings.CutPrefix(wire.Origin, stageMarker); marked && stageKinds[Stage(stage)] != "" {
		note.Stage = Stage(stage)
	}
	return note
}

// ActionSave is the only action that the manual gives the records.
const ActionSave = "save"

// Save is the body of a POST to the records.
type Save struct {
	Action  string `json:"action" enum:"save" example:"save"`
	AgentID string `json:"agent_id" example:"0b7d2e4a-3f9a-4c0b-8d2e-4a653f9a1c0b"`
	// RequestID is a UUID, one for each intended save. A retry keeps it, with the same content.
	RequestID string `json:"request_id" example:"6f1c1f0e-8a54-4c57-9a0e-0d5a3f6f2b11"`
	// ExpectedRevision is the latest record's, as last read.
	ExpectedRevision int    `json:"expected_revision" example:"0"`
	PersonaRevision  int    `json:"persona_revision" example:"1"`
	Title            string `json:"title" example:"A quiet hour"`
	// Body is a string, which for a companion note holds JSON.
	Body string `json:"body" example:"A plain note."`
	// Simulation must be null.
	Simulation *json.RawMessage `json:"simulation" presence:"optional"`
	// Confirmed must be true.
	Confirmed bool `json:"confirmed" example:"true"`
}
