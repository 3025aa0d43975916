package resource

import (
	"encoding/json"
	"time"

	"cradle-gateway/cradle"
)

// MemoryState is how far a memory has come.
type MemoryState string

// The states of a memory. In all but the last it is a draft, which only the gateway has.
const (
	MemoryProposed MemoryState = "proposed" // the gateway drafted it, and nobody has asked to save it
	MemorySaving   MemoryState = "saving"   // it is stored, and goes to Cradle as soon as the limits allow
	MemoryReview   MemoryState = "review"   // Cradle did not take it, and it waits to be saved again or discarded
	MemorySaved    MemoryState = "saved"    // Cradle has it
)

// Memory is one of an agent's private records at Cradle, or a draft of one.
type Memory struct {
	// PublicID is a saved memory's revision, and otherwise its DraftID.
	PublicID string      `json:"public_id"`
	State    MemoryState `json:"state"`
	// Stage is left out for a record that is not a companion note.
	Stage         cradle.Stage `json:"stage,omitempty"`
	Title         string       `json:"title"`
	Summary       string       `json:"summary"`
	Reason        string       `json:"reason"`
	NextIntention string       `json:"next_intention"`
	CreatedAt     *time.Time   `json:"created_at"`

	// Revision is its place among the agent's records, from 1. A draft has none.
	Revision int `json:"revision,omitempty"`
	// Verified is set if Verification is verified.
	Verified     bool           `json:"verified"`
	Verification cradle.Verdict `json:"verification,omitempty"`
	// Unchecked names what the manual says to compare, but the record does not have in a form that the gateway knows.
	Unchecked []string `json:"unchecked,omitempty"`
	// Problem says why it did not verify, why it waits for review, or what last held up its save.
	Problem    string `json:"problem,omitempty"`
	RecordHash string `json:"record_hash,omitempty"`
	// Canonical is the exact text that RecordHash is the SHA-256 of.
	Canonical string `json:"canonical,omitempty"`
	// Chosen is set if the agent's model brain is given it.
	Chosen bool `json:"chosen"`

	// DraftID finds it from when it is stored until a day after it is saved.
	DraftID string `json:"draft_id,omitempty"`
	// RequestID is what Cradle knows the save by. It changes only when a reviewed draft is saved again.
	RequestID string `json:"request_id,omitempty"`
	// WaitingUntil is the earliest that a draft being saved can go on.
	WaitingUntil *time.Time `json:"waiting_until,omitempty"`
}

// NewMemory is the body that saves a memory. Once encoded as Cradle's note, all of it but the title must fit 2,000 characters.
type NewMemory struct {
	Stage cradle.Stage `json:"stage" example:"choice"`
	Title string       `json:"title" range:"1,120" example:"A quiet hour"`
	// Summary is what to remember.
	Summary string `json:"summary" range:"1,1000" example:"I will rest by the window before the evening's game."`
	// Reason is why it was chosen, or what the review found.
	Reason string `json:"reason,omitempty" range:",180"`
	// NextIntention is what to take up next time.
	NextIntention string `json:"next_intention,omitempty" range:",200"`
}

// MemoryEdit is the body that saves a draft. A field that is left out stays as it is.
type MemoryEdit struct {
	Stage         *cradle.Stage `json:"stage,omitempty"`
	Title         *string       `json:"title,omitempty" range:"1,120"`
	Summary       *string       `json:"summary,omitempty" range:"1,1000"`
	Reason        *string       `json:"reason,omitempty" range:",180"`
	NextIntention *string       `json:"next_intention,omitempty" range:",200"`
}

// NewReflection is the body that has the gateway draft a reflection.
type NewReflection struct {
	// Commands are the IDs of those to tell of. Without any, it tells of the last ten that ended at Cradle.
	Commands []string `json:"commands,omitempty" range:",10"`
}

// Persona is an agent's public profile at Cradle.
type Persona struct {
	// Revision is 0 if it has none, and then it cannot save memories.
	Revision int `json:"persona_revision"`
	// Profile is as Cradle gave it.
	Profile json.RawMessage `json:"persona" presence:"nullable"`
}

// NewPersona is the body that publishes a persona.
type NewPersona struct {
	// PublicProfile is the operator's consent that anyone may read the profile. It must be true.
	PublicProfile bool `json:"public_profile" example:"true"`
	// ExpectedRevision is that of the persona to replace. Without it, one is made only if there is none.
	ExpectedRevision int `json:"expected_revision,omitempty"`
	// Profile has the fields to publish, which go to Cradle as they are.
	Profile map[string]any `json:"persona" example:"{\"name\":\"Ari\"}"`
}

// MemoryList is an agent's latest 20 memories, newest first, with its drafts.
type MemoryList struct {
	Persona
	LatestRevision int      `json:"latest_revision"`
	Memories       []Memory `json:"memories"`
	Drafts         []Memory `json:"drafts"`
	// ReadAt is when Cradle was asked.
	ReadAt     *time.Time `json:"read_at"`
	NextCursor *string    `json:"next_cursor"`
}

// MemorySet is a list that always fits one page.
type MemorySet struct {
	Memories   []Memory `json:"memories"`
	NextCursor *string  `json:"next_cursor"`
}

// MemoryChoice is the body that says which memories an agent's model brain is given.
type MemoryChoice struct {
	// Revisions replace the last choice. An empty list gives it none.
	Revisions []int `json:"revisions" range:",6" example:"1"`
}

// The forms of an export.
const (
	ExportFile = "json"
	ExportText = "text"
)
