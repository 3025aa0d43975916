package client

import (
	"context"
	"net/http"

	"cradle-gateway/resource"
)

// IssueToken makes a token for one agent. The reply is the only place where its Secret is ever shown.
func (c *Client) IssueToken(ctx context.Context, agent string, token resource.NewToken) (resource.Token, error) {
	return call[resource.Token](ctx, c, post(token, "agents", agent, "tokens"))
}

// Tokens lists an agent's tokens.
func (c *Client) Tokens(ctx context.Context, agent string) (resource.TokenList, error) {
	return call[resource.TokenList](ctx, c, get("agents", agent, "tokens"))
}

// RevokeToken ends a token, given by its public ID, on every node.
func (c *Client) RevokeToken(ctx context.Context, agent, id string) (resource.Token, error) {
	return call[resource.Token](ctx, c, request{method: http.MethodDelete, path: []string{"agents", agent, "tokens", id}})
}
