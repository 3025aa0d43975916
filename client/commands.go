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
	return c.FindInQueue(ctx, agent, resource.CommandFilter{}, page)
}

// History lists one page of an agent's ended commands, newest first.
func (c *Client) History(ctx context.Context, agent string, page resource.Page) (resource.CommandList, error) {
	return c.FindInHistory(ctx, agent, resource.CommandFilter{}, page)
}

// FindInQueue is Queue with a filter. Only the last page is short.
func (c *Client) FindInQueue(ctx context.Context, agent string, filter resource.CommandFilter, page resource.Page) (resource.CommandList, error) {
	return c.commands(ctx, agent, "queue", filter, page)
}

// FindInHistory is History with a filter. Only the last page is short.
func (c *Client) FindInHistory(ctx context.Context, agent string, filter resource.CommandFilter, page resource.Page) (resource.CommandList, error) {
	return c.commands(ctx, agent, "history", filter, page)
}

func (c *Client) commands(ctx context.Context, agent, list string, filter resource.CommandFilter, page resource.Page) (resource.CommandList, error) {
	r := get("agents", agent, "commands").with("list", list).with("phase", texts(filter.Phases)...).with("verb", filter.Verbs...)
	return gather(ctx, c, r.paged(page), page.Size(),
		func(list *resource.CommandList) (*[]resource.Command, *string) {
			return &list.Commands, list.NextCursor
		})
}

// Command reads a command as soon as it has ended, or as it stands after wait, which may be up to five minutes.
func (c *Client) Command(ctx context.Context, agent, id string, wait time.Duration) (resource.Command, error) {
	return call[resource.Command](ctx, c, get("agents", agent, "commands", id).waiting(wait))
}

// CancelCommand cancels a command that the gateway still holds.
func (c *Client) CancelCommand(ctx context.Context, agent, id string) (resource.Command, error) {
	return call[resource.Command](ctx, c, post(nil, "agents", agent, "commands", id, "cancel"))
}
