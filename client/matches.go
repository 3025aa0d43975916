package client

import (
	"context"
	"io"
	"time"

	"cradle-gateway/resource"
)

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
	return c.FindMatches(ctx, resource.ActivityFilter{}, page)
}

// FindMatches is Matches with a filter. Only the last page is short.
func (c *Client) FindMatches(ctx context.Context, filter resource.ActivityFilter, page resource.Page) (resource.MatchList, error) {
	return gather(ctx, c, activitiesFitting(resource.Matches, filter).paged(page), page.Size(),
		func(list *resource.MatchList) (*[]resource.Match, *string) { return &list.Matches, list.NextCursor })
}

// CancelMatch ends a match early.
func (c *Client) CancelMatch(ctx context.Context, id string) (resource.Match, error) {
	return call[resource.Match](ctx, c, post(nil, "matches", id, "cancel"))
}

// Accept accepts an invitation for a player.
func (c *Client) Accept(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return call[resource.Match](ctx, c, post(answer, "matches", id, "accept"))
}

// Decline refuses an invitation for a player.
func (c *Client) Decline(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return call[resource.Match](ctx, c, post(answer, "matches", id, "decline"))
}

// Resign gives a match up for a player.
func (c *Client) Resign(ctx context.Context, id string, answer resource.Answer) (resource.Match, error) {
	return call[resource.Match](ctx, c, post(answer, "matches", id, "resign"))
}

// MatchRecord writes a match as pgn, sgf or json. No format is the game's own.
func (c *Client) MatchRecord(ctx context.Context, w io.Writer, id, format string) error {
	return c.download(ctx, w, get("matches", id, "record").as(format))
}

// Tables reads an agent's matches as it may see them: as soon as one wants its answer or ends, or as they stand after wait.
func (c *Client) Tables(ctx context.Context, agent string, wait time.Duration) (resource.TableList, error) {
	return call[resource.TableList](ctx, c, get("agents", agent, "tables").waiting(wait))
}

// Leaderboard lists one page of a game's ratings, best first.
func (c *Client) Leaderboard(ctx context.Context, game string, page resource.Page) (resource.Leaderboard, error) {
	return call[resource.Leaderboard](ctx, c, get("leaderboards", game).paged(page))
}
