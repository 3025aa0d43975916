package client

import (
	"context"

	"cradle-gateway/resource"
)

// InspectAgent says why an agent is idle, and until when.
func (c *Client) InspectAgent(ctx context.Context, agent string) (resource.Idleness, error) {
	return call[resource.Idleness](ctx, c, get("agents", agent, "inspector"))
}

// InspectCommand tells what the gateway decided about a command, and why.
func (c *Client) InspectCommand(ctx context.Context, agent, id string) (resource.Inspection, error) {
	return call[resource.Inspection](ctx, c, get("agents", agent, "commands", id, "inspector"))
}

// InspectActivity tells what the gateway decided in a talk, match or tournament, and why.
func (c *Client) InspectActivity(ctx context.Context, kind resource.Kind, id string) (resource.Inspection, error) {
	return call[resource.Inspection](ctx, c, get(string(kind), id, "inspector"))
}
