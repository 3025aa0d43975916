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
	return call[resource.TalkList](ctx, c, get("talks").paged(page))
}

// CancelTalk ends a talk early.
func (c *Client) CancelTalk(ctx context.Context, id string) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, post(nil, "talks", id, "cancel"))
}

// StartMatch starts a match. A repeat with the same idempotencyKey, unless that is empty, returns the first one.
func (c *Client) StartMatch(ctx context.Context, match resource.NewMatch, idempotencyKey string) (resource.Match, error) {
	return call[resource.Match](ctx, c, post(match, "matches").once(idempotencyKey))
}

// Match reads a match as soon as it has ended, or as it stands after wait.
func (c *Client) Match(ctx context.Context, id string, wait time.Duration) (resource.Match, error) {
	return call[resource.Match](ctx, c, get("matches", id).waiting(wait))
}

// Matches lists one page of matches, newest first.
func (c *Client) Matches(ctx context.Context, page resource.Page) (resource.MatchList, error) {
	return call[resource.MatchList](ctx, c, get("matches").paged(page))
}

// CancelMatch ends a match early.
func (c *Client) CancelMatch(ctx context.Context, id string) (resource.Match, error) {
	return call[resource.Match](ctx, c, post(nil, "matches", id, "cancel"))
}
