package client

import (
	"context"
	"time"

	"cradle-gateway/resource"
)

// Submit queues commands, all or none. Repeating it is harmless if each has an ID.
func (c *Client) Submit(ctx context.Context, agent string, submission resource.Submission) (resource.Receipt, error) {
	return call[resource.Receipt](ctx, c, post(submission, "agents", agent, "commands"))
}

// Queue lists one page of an agent's unfinished commands, oldest first.
func (c *Client) Queue(ctx context.Context, agent string, page resource.Page) (resource.CommandList, error) {
	return c.commands(ctx, agent, "queue", page)
}

// History lists one page of an agent's ended commands, newest first.
func (c *Client) History(ctx context.Context, agent string, page resource.Page) (resource.CommandList, error) {
	return c.commands(ctx, agent, "history", page)
}

func (c *Client) commands(ctx context.Context, agent, list string, page resource.Page) (resource.CommandList, error) {
	r := get("agents", agent, "commands").paged(page)
	r.list = list
	return call[resource.CommandList](ctx, c, r)
}

// Command reads a command as soon as it has ended, or as it stands after wait, which may be up to five minutes.
func (c *Client) Command(ctx context.Context, agent, id string, wait time.Duration) (resource.Command, error) {
	return call[resource.Command](ctx, c, get("agents", agent, "commands", id).waiting(wait))
}
