package client

import (
	"context"
	"math"
	"net/http"

	"cradle-gateway/resource"
)

// AddAgent adds an ID, once Cradle has accepted its key.
func (c *Client) AddAgent(ctx context.Context, agent resource.NewAgent) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, post(agent, "agents"))
}

// Agents lists one page of the fleet, by name.
func (c *Client) Agents(ctx context.Context, page resource.Page) (resource.AgentList, error) {
	return call[resource.AgentList](ctx, c, get("agents").paged(page))
}

// FindAgents lists one page of the agents that fit a filter. Only the last page is short.
func (c *Client) FindAgents(ctx context.Context, filter resource.AgentFilter, page resource.Page) (resource.AgentList, error) {
	return gather(ctx, c, agentsFitting(filter).paged(page), page.Size(), agentsOf)
}

// AllAgents lists every agent that fits a filter, however many pages that takes.
func (c *Client) AllAgents(ctx context.Context, filter resource.AgentFilter) (resource.AgentList, error) {
	return gather(ctx, c, agentsFitting(filter).paged(resource.Page{Limit: resource.MaxPageSize}), math.MaxInt, agentsOf)
}

func agentsFitting(f resource.AgentFilter) request {
	return get("agents").with("q", f.Search).with("tag", f.Tags...).with("state", texts(f.States)...).with("brain", f.Brains...)
}

func agentsOf(list *resource.AgentList) (*[]resource.Agent, *string) {
	return &list.Agents, list.NextCursor
}

// Agent reads one agent.
func (c *Client) Agent(ctx context.Context, agent string) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, get("agents", agent))
}

// ChangeAgent changes an agent's name, tags, brain, policy or key.
func (c *Client) ChangeAgent(ctx context.Context, agent string, change resource.AgentChange) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, request{method: http.MethodPatch, path: []string{"agents", agent}, body: change})
}

// RenameAgent gives an agent another name. Its public ID, tokens and results stay.
func (c *Client) RenameAgent(ctx context.Context, agent, name string) (resource.Agent, error) {
	return c.ChangeAgent(ctx, agent, resource.AgentChange{Name: &name})
}

// RemoveAgent releases an agent, and removes it with its key and tokens.
func (c *Client) RemoveAgent(ctx context.Context, agent string) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, request{method: http.MethodDelete, path: []string{"agents", agent}})
}

// Pause holds an agent's queue.
func (c *Client) Pause(ctx context.Context, agent string) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, post(nil, "agents", agent, "pause"))
}

// Resume lets a paused agent's queue go on.
func (c *Client) Resume(ctx context.Context, agent string) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, post(nil, "agents", agent, "resume"))
}

// Release cancels what waits and hands the character back.
func (c *Client) Release(ctx context.Context, agent string) (resource.Agent, error) {
	return call[resource.Agent](ctx, c, post(nil, "agents", agent, "release"))
}

// Observation reads the last that the gateway saw through an agent.
func (c *Client) Observation(ctx context.Context, agent string) (resource.Observation, error) {
	return call[resource.Observation](ctx, c, get("agents", agent, "observation"))
}

// Speech reads what an agent has lately said and heard.
func (c *Client) Speech(ctx context.Context, agent string) (resource.SpeechList, error) {
	return call[resource.SpeechList](ctx, c, get("agents", agent, "speech"))
}
