package client

import (
	"context"
	"time"

	"cradle-gateway/resource"
)

// StartTalk starts a talk. A repeat with the same idempotencyKey, unless that is empty, returns the first one.
func (c *Client) StartTalk(ctx context.Context, talk resource.NewTalk, idempotencyKey string) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, post(talk, "talks").once(idempotencyKey))
}

// Talk reads a talk as soon as it has ended, or as it stands after wait.
func (c *Client) Talk(ctx context.Context, id string, wait time.Duration) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, get("talks", id).waiting(wait))
}

// Talks lists one page of talks, newest first.
func (c *Client) Talks(ctx context.Context, page resource.Page) (resource.TalkList, error) {
	return c.FindTalks(ctx, resource.ActivityFilter{}, page)
}

// FindTalks is Talks with a filter. Only the last page is short.
func (c *Client) FindTalks(ctx context.Context, filter resource.ActivityFilter, page resource.Page) (resource.TalkList, error) {
	return gather(ctx, c, activitiesFitting(resource.Talks, filter).paged(page), page.Size(),
		func(list *resource.TalkList) (*[]resource.Talk, *string) { return &list.Talks, list.NextCursor })
}

// CancelTalk ends a talk early.
func (c *Client) CancelTalk(ctx context.Context, id string) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, post(nil, "talks", id, "cancel"))
}
