package client

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"cradle-gateway/resource"
)

// SaveMemory saves a private memory, and waits so long for it to be read back, or with 0 for the gateway's 20 seconds.
// One that is still on its way comes with the state saving. A repeat with the same key, if there is one, saves nothing new.
func (c *Client) SaveMemory(ctx context.Context, agent string, memory resource.NewMemory, idempotencyKey string, wait time.Duration) (resource.Memory, error) {
	return call[resource.Memory](ctx, c, post(memory, "agents", agent, "memories").once(idempotencyKey).waiting(wait))
}

// Memories reads an agent's latest memories from Cradle, with its drafts and its persona.
func (c *Client) Memories(ctx context.Context, agent string) (resource.MemoryList, error) {
	return call[resource.MemoryList](ctx, c, get("agents", agent, "memories"))
}

// Memory reads a revision from Cradle, or shows a draft, waiting up to so long for its save to end.
func (c *Client) Memory(ctx context.Context, agent, id string, wait time.Duration) (resource.Memory, error) {
	return call[resource.Memory](ctx, c, get("agents", agent, "memories", id).waiting(wait))
}

// Drafts lists the memories that Cradle does not have yet.
func (c *Client) Drafts(ctx context.Context, agent string) (resource.MemorySet, error) {
	return call[resource.MemorySet](ctx, c, get("agents", agent, "memories", "drafts"))
}

// DraftReflection has the gateway draft a reflection from commands that ended. It saves nothing.
func (c *Client) DraftReflection(ctx context.Context, agent string, reflection resource.NewReflection) (resource.Memory, error) {
	return call[resource.Memory](ctx, c, post(reflection, "agents", agent, "memories", "reflection"))
}

// SaveDraft saves a draft that has been reviewed, and waits as SaveMemory does.
func (c *Client) SaveDraft(ctx context.Context, agent, id string, edit resource.MemoryEdit, wait time.Duration) (resource.Memory, error) {
	return call[resource.Memory](ctx, c, post(edit, "agents", agent, "memories", id, "save").waiting(wait))
}

// DiscardDraft deletes a draft, and gives it one last time.
func (c *Client) DiscardDraft(ctx context.Context, agent, id string) (resource.Memory, error) {
	return call[resource.Memory](ctx, c, request{method: http.MethodDelete, path: []string{"agents", agent, "memories", id}})
}

// ExportMemories writes one to six memories as resource.ExportFile or resource.ExportText.
func (c *Client) ExportMemories(ctx context.Context, w io.Writer, agent, format string, revisions ...int) error {
	listed := make([]string, len(revisions))
	for i, revision := range revisions {
		listed[i] = strconv.Itoa(revision)
	}
	return c.download(ctx, w, get("agents", agent, "memories", "export").with("revision", listed...).as(format))
}

// ChosenMemories lists those that the agent's model brain is given.
func (c *Client) ChosenMemories(ctx context.Context, agent string) (resource.MemorySet, error) {
	return call[resource.MemorySet](ctx, c, get("agents", agent, "memories", "chosen"))
}

// ChooseMemories replaces them.
func (c *Client) ChooseMemories(ctx context.Context, agent string, revisions ...int) (resource.MemorySet, error) {
	choice := resource.MemoryChoice{Revisions: append([]int{}, revisions...)}
	return call[resource.MemorySet](ctx, c, request{method: http.MethodPut, path: []string{"agents", agent, "memories", "chosen"}, body: choice})
}

// PublishPersona creates or replaces an agent's profile, which anyone can then read at Cradle.
func (c *Client) PublishPersona(ctx context.Context, agent string, persona resource.NewPersona) (resource.Persona, error) {
	return call[resource.Persona](ctx, c, request{method: http.MethodPut, path: []string{"agents", agent, "persona"}, body: persona})
}
