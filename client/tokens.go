package client

import (
	"context"
	"encoding/json"
	"net/http"

	"cradle-gateway/cradle"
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

// Me says which agent the client's token is for: its public ID, and Cradle's whole answer about its key. An operator's token is refused.
func (c *Client) Me(ctx context.Context) (cradle.Identity, error) {
	raw, err := call[json.RawMessage](ctx, c, post(struct{}{}, "me"))
	var me struct{ ID cradle.ID }
	if err == nil {
		err = json.Unmarshal(raw, &me)
	}
	return cradle.Identity{ID: string(me.ID), Raw: raw}, err
}
