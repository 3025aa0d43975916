package client

import (
	"context"
	"net/http"
	"time"

	"cradle-gateway/resource"
)

// StartMission starts a mission. A repeat with the same idempotencyKey, unless that is empty, returns the first one.
func (c *Client) StartMission(ctx context.Context, mission resource.NewMission, idempotencyKey string) (resource.Mission, error) {
	return call[resource.Mission](ctx, c, post(mission, "missions").once(idempotencyKey))
}

// Mission reads a mission as soon as it and any removal have ended, or as it stands after wait.
func (c *Client) Mission(ctx context.Context, id string, wait time.Duration) (resource.Mission, error) {
	return call[resource.Mission](ctx, c, get("missions", id).waiting(wait))
}

// FindMissions lists one page of the missions that fit a filter, newest first. Only the last page is short.
func (c *Client) FindMissions(ctx context.Context, filter resource.ActivityFilter, page resource.Page) (resource.MissionList, error) {
	return gather(ctx, c, activitiesFitting(resource.Missions, filter).paged(page), page.Size(),
		func(list *resource.MissionList) (*[]resource.Mission, *string) {
			return &list.Missions, list.NextCursor
		})
}

// ReplyToMission answers a message for a worker whose own program decides.
func (c *Client) ReplyToMission(ctx context.Context, id, text string) (resource.Mission, error) {
	return call[resource.Mission](ctx, c, post(resource.MissionReply{Text: text}, "missions", id, "reply"))
}

// CancelMission has a mission withdraw its request, after which it ends. That may outlast the call.
func (c *Client) CancelMission(ctx context.Context, id string) (resource.Mission, error) {
	return call[resource.Mission](ctx, c, post(nil, "missions", id, "cancel"))
}

// DeleteMission begins to remove a mission's request from the board, and cancels the mission if it has not ended.
func (c *Client) DeleteMission(ctx context.Context, id string) (resource.Mission, error) {
	return call[resource.Mission](ctx, c, request{method: http.MethodDelete, path: []string{"missions", id}})
}

// Boards lists one page of the worlds' boards as last observed, or only that of an agent's world.
func (c *Client) Boards(ctx context.Context, agent string, page resource.Page) (resource.BoardList, error) {
	return call[resource.BoardList](ctx, c, get("boards").with("agent", agent).paged(page))
}
