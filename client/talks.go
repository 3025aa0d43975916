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

// AcceptTalk accepts an invitation for an agent whose own program decides.
func (c *Client) AcceptTalk(ctx context.Context, id string, answer resource.Answer) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, post(answer, "talks", id, "accept"))
}

// DeclineTalk declines or leaves a talk for an agent, which ends it.
func (c *Client) DeclineTalk(ctx context.Context, id string, answer resource.Answer) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, post(answer, "talks", id, "decline"))
}

// Speak takes or passes an agent's turn. Repeating it is harmless if the line names its turn.
func (c *Client) Speak(ctx context.Context, id string, line resource.NewLine) (resource.Talk, error) {
	return call[resource.Talk](ctx, c, post(line, "talks", id, "lines"))
}

// FollowTalk gives each line of a talk to heard, once and from the first, as it is spoken, and returns the talk
// when it has ended. Once it has had a connection, it resumes by itself as a Stream does. onLost may be nil.
func (c *Client) FollowTalk(ctx context.Context, id string, heard func(resource.Line), onLost func(error)) (resource.Talk, error) {
	r := get("talks", id, "events")
	var frames *frameReader
	connect := func() (err error) {
		frames, err = c.openFrames(ctx, r)
		return err
	}
	err := connect()
	for err == nil {
		var talk resource.Talk
		talk, err = readTalk(frames, &r.lastEventID, heard)
		if frames.close(); err == nil {
			return talk, nil
		}
		err = reconnect(ctx, err, onLost, connect)
	}
	return resource.Talk{}, err
}

// readTalk reads one connection, and moves position past each line that it has given on.
func readTalk(frames *frameReader, position *string, heard func(resource.Line)) (resource.Talk, error) {
	for {
		switch frame, err := frames.next(); {
		case err != nil:
			return resource.Talk{}, err
		case frame.name == "end":
			return decode[resource.Talk](frame)
		case frame.name == "line":
			line, err := decode[resource.Line](frame)
			if err != nil {
				return resource.Talk{}, err
			}
			*position = frame.id
			heard(line)
		}
	}
}
