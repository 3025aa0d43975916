package client

import (
	"context"

	"cradle-gateway/resource"
)

// Runtimes lists a page of the runtimes that are not off, with the nodes that run them.
func (c *Client) Runtimes(ctx context.Context, page resource.Page) (resource.RuntimeList, error) {
	return call[resource.RuntimeList](ctx, c, get("runtimes").paged(page))
}

// Runtime shows an agent's runtime.
func (c *Client) Runtime(ctx context.Context, agent string) (resource.Runtime, error) {
	return call[resource.Runtime](ctx, c, get("agents", agent, "runtime"))
}

// RuntimeLog reads the last lines of a runtime's log, or those after the Position of an earlier reply.
func (c *Client) RuntimeLog(ctx context.Context, agent string, query resource.RuntimeLogQuery) (resource.RuntimeLog, error) {
	return call[resource.RuntimeLog](ctx, c, get("agents", agent, "runtime", "log").paged(resource.Page{Limit: query.Limit}).with("after", query.After))
}

// OrderRuntime starts, stops or restarts an agent's runtime. It returns once the order is stored, before it takes effect.
func (c *Client) OrderRuntime(ctx context.Context, agent string, order resource.RuntimeOrder) (resource.Runtime, error) {
	return call[resource.Runtime](ctx, c, post(nil, "agents", agent, "runtime", string(order)))
}

// OrderRuntimes is OrderRuntime for each agent of a selection that the order would do something for.
func (c *Client) OrderRuntimes(ctx context.Context, selection resource.Selection, order resource.RuntimeOrder) (resource.FleetReport, error) {
	return call[resource.FleetReport](ctx, c, post(selection, "runtimes", string(order)))
}

// MoveRuntime stops a runtime, and gives it to another node. Copy its profile folder there before starting it.
func (c *Client) MoveRuntime(ctx context.Context, agent string, move resource.RuntimeMove) (resource.Runtime, error) {
	return call[resource.Runtime](ctx, c, post(move, "agents", agent, "runtime", "move"))
}
