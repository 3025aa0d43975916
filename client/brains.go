package client

import (
	"context"

	"cradle-gateway/resource"
)

// Brains lists the brains that an agent can be given.
func (c *Client) Brains(ctx context.Context) (resource.BrainList, error) {
	return call[resource.BrainList](ctx, c, get("brains"))
}

// Usage reads what the fleet has asked of language models, and the caps.
func (c *Client) Usage(ctx context.Context) (resource.Usage, error) {
	return call[resource.Usage](ctx, c, get("usage"))
}

// Journal lists one page of what an agent did, heard and played, newest first. Only the last page is short.
func (c *Client) Journal(ctx context.Context, agent string, filter resource.JournalFilter, page resource.Page) (resource.Journal, error) {
	r := get("agents", agent, "journal").with("q", filter.Search).with("kind", texts(filter.Kinds)...)
	return gather(ctx, c, r.paged(page), page.Size(),
		func(list *resource.Journal) (*[]resource.JournalEntry, *string) {
			return &list.Entries, list.NextCursor
		})
}

// Advice reports what came of the advice that an agent has had.
func (c *Client) Advice(ctx context.Context, agent string) (resource.AdviceReport, error) {
	return call[resource.AdviceReport](ctx, c, get("agents", agent, "advice"))
}

// FleetAdvice is Advice for the whole fleet.
func (c *Client) FleetAdvice(ctx context.Context) (resource.AdviceReport, error) {
	return call[resource.AdviceReport](ctx, c, get("advice"))
}
