package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"cradle-gateway/resource"
)

// Stream is the gateway's events, each once and in order. It is for one goroutine.
type Stream struct {
	// OnLost, if it is set, hears why the connection was lost, and OnResumed that there is one again.
	OnLost    func(error)
	OnResumed func()

	ctx      context.Context
	close    context.CancelFunc
	client   *Client
	request  request
	position string
	frames   *frameReader // nil between connections
}

// Listen opens the stream after the event with the given ID, or with "" from now. Whatever happens once it has
// returned is in the stream, so listen first and then act, or read how things stand. The stream lasts until ctx ends or Close.
func (c *Client) Listen(ctx context.Context, filter resource.EventFilter, after string) (*Stream, error) {
	ids := slices.Clone(filter.Agents)
	for i, ref := range ids { // by the time that the stream resumes, a name may be another agent's
		agent, err := c.Agent(ctx, ref)
		if err != nil {
			return nil, err
		}
		ids[i] = agent.PublicID
	}
	s := &Stream{client: c, position: after}
	s.request = get("events").with("agent", ids...).with("tag", filter.Tags...).with("type", texts(filter.Types)...).with("activity", filter.Activity)
	s.ctx, s.close = context.WithCancel(ctx)
	if err := s.connect(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// Close ends the stream. It may be called from any goroutine.
func (s *Stream) Close() { s.close() }

// Position is what to give Listen to go on from here. It also moves past the events that the filter leaves out.
func (s *Stream) Position() string { return s.position }

// Events yields each event, and resumes by itself after a lost connection, a restart or an outage of the store.
// Where events are no longer kept, it yields one of the type resource.EventGap. It ends with an
// error: the context's, or a refusal that will not pass, such as that of a revoked token.
func (s *Stream) Events() iter.Seq2[resource.Event, error] {
	return func(yield func(resource.Event, error) bool) {
		for {
			event, err := s.next()
			if err != nil {
				if err = s.resume(err); err == nil {
					continue
				}
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}

func (s *Stream) next() (resource.Event, error) {
	for s.frames != nil {
		frame, err := s.frames.next()
		if err != nil {
			return resource.Event{}, err
		}
		if frame.id != "" {
			s.position = frame.id
		}
		if frame.data != nil {
			return decode[resource.Event](frame)
		}
	}
	return resource.Event{}, errLost
}

// connect waits for the gateway's first frame, which has no event but says where the stream begins.
func (s *Stream) connect() error {
	s.request.lastEventID = s.position
	frames, err := s.client.openFrames(s.ctx, s.request)
	if err != nil {
		return err
	}
	first, err := frames.next()
	if err != nil || first.id == "" || first.data != nil {
		frames.close()
		return errors.Join(fmt.Errorf("%s did not begin an event stream", s.client.base), err)
	}
	s.frames, s.position = frames, first.id
	return nil
}

// resume connects again after a failure, or returns the one that ends the stream.
func (s *Stream) resume(err error) error {
	if s.frames != nil {
		s.frames.close()
		s.frames = nil
	}
	if err = reconnect(s.ctx, err, s.OnLost, s.connect); err != nil {
		return err
	}
	if s.OnResumed != nil {
		s.OnResumed()
	}
	return nil
}
