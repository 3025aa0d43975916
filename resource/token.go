package resource

import "time"

// Token lets a program decide for one agent without holding its key.
type Token struct {
	PublicID string `json:"public_id"`
	// Secret is in the reply that makes the token, and never anywhere else.
	Secret string `json:"token,omitempty"`
	Name   string `json:"name"`
	// Verbs are those that it may send, or null for all.
	Verbs []string `json:"verbs" presence:"nullable"`
	// Memories is what it may do with the agent's private memories. It is left out if that is nothing.
	Memories  MemoryAccess `json:"memories,omitempty"`
	CreatedAt time.Time    `json:"created_at"`
	ExpiresAt *time.Time   `json:"expires_at"`
}

// NewToken is the body that makes a token.
type NewToken struct {
	// Name says what it is for.
	Name string `json:"name,omitempty" range:",64" example:"laptop"`
	// Verbs are those that it may send. Without the field it may send any, and with an empty list it may only read.
	Verbs []string `json:"verbs,omitzero"`
	// Memories grants it the agent's private memories. Without the field it cannot even read them.
	Memories MemoryAccess `json:"memories,omitempty"`
	// ExpiresIn is how many seconds it lasts. Without it, it lasts until it is revoked.
	ExpiresIn *int `json:"expires_in,omitempty" range:"1,315360000" example:"86400"`
}

// MemoryAccess is what a token may do with its agent's memories.
type MemoryAccess string

// The grants.
const (
	ReadMemories  MemoryAccess = "read"  // list, read and export them
	WriteMemories MemoryAccess = "write" // also draft, save and discard
)

// MemoryAccesses lists them.
var MemoryAccesses = []MemoryAccess{ReadMemories, WriteMemories}

// TokenList is an agent's tokens, oldest first. They always fit one page.
type TokenList struct {
	Tokens     []Token `json:"tokens"`
	NextCursor *string `json:"next_cursor"`
}
