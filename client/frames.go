package client

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"cradle-gateway/resource"
)

const (
	// maxSilence is two of the gateway's heartbeats of 15 s, and a little for the way.
	maxSilence    = 35 * time.Second
	maxFrameBytes = 1 << 20
	// The pause before another attempt to connect doubles from the first of these to the last.
	firstPause = 100 * time.Millisecond
	lastPause  = 5 * time.Second
)

var (
	errLost       = errors.New("the connection was closed")
	errSilent     = errors.New("the gateway's heartbeat stopped")
	errUnreadable = errors.New("the stream has an event that cannot be read")
)

// frame is one block of server-sent events. One without data only moves the position.
type frame struct {
	id, name string
	data     []byte
}

// refusal is the error with which the gateway ends a stream, if the frame is one.
func (f frame) refusal() error {
	if f.name != "error" {
		return nil
	}
	refusal := resource.Errorf(resource.InternalError, "the gateway ended the stream")
	_ = json.Unmarshal(f.data, refusal) // it is an error, whatever it says
	return refusal
}

func decode[T any](f frame) (value T, _ error) {
	if err := json.Unmarshal(f.data, &value); err != nil {
		return value, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return value, nil
}

// frameReader reads one connection, and cuts it if it falls silent.
type frameReader struct {
	ctx      context.Context
	close    func()
	lines    *bufio.Scanner
	watchdog *time.Timer
	silence  time.Duration
}

func (c *Client) openFrames(ctx context.Context, r request) (*frameReader, error) {
	ctx, cut := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(c.silence, func() { cut(errSilent) })
	defer watchdog.Stop()
	body, err := c.open(ctx, r)
	if err != nil {
		cut(err)
		return nil, context.Cause(ctx)
	}
	context.AfterFunc(ctx, func() { _ = body.Close() })
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxFrameBytes)
	return &frameReader{ctx: ctx, close: func() { cut(errLost) }, lines: lines, watchdog: watchdog, silence: c.silence}, nil
}

// next gives the next whole frame. The watchdog runs only meanwhile, so a slow caller is not taken for a dead connection.
func (r *frameReader) next() (f frame, _ error) {
	r.watchdog.Reset(r.silence)
	defer r.watchdog.Stop()
	for r.ctx.Err() == nil && r.lines.Scan() {
		if r.lines.Text() == "" {
			return f, f.refusal()
		}
		field, value, _ := strings.Cut(r.lines.Text(), ":")
		switch value = strings.TrimPrefix(value, " "); field {
		case "id":
			f.id = value
		case "event":
			f.name = value
		case "data":
			f.data = append(f.data, value+"\n"...)
		}
	}
	if errors.Is(r.lines.Err(), bufio.ErrTooLong) { // it would come again on every connection
		return frame{}, errUnreadable
	}
	return frame{}, cmp.Or(context.Cause(r.ctx), r.lines.Err(), errLost)
}

// reconnect calls connect until it succeeds, or returns the failure that will not pass, which may be err itself. onLost may be nil.
func reconnect(ctx context.Context, err error, onLost func(error), connect func() error) error {
	for pause := firstPause; err != nil; pause = min(2*pause, lastPause) {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !MayPass(err) || errors.Is(err, errUnreadable):
			return err
		case pause == firstPause && onLost != nil:
			onLost(err)
		}
		wait := pause/2 + rand.N(pause/2) // so that a restart does not bring every reader back at once
		if refusal, ok := errors.AsType[*resource.Error](err); ok {
			wait = max(wait, refusal.RetryAfter)
		}
		select {
		case <-time.After(wait):
			err = connect()
		case <-ctx.Done():
		}
	}
	return nil
}
