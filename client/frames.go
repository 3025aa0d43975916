package client

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
)

const (
	// maxSilence is two of the gateway's heartbeats of 15 s, and a little for the way.
	maxSilence    = 35 * time.Second
	maxFrameBytes = 1 << 20
)

var (
	errLost   = errors.New("the connection was closed")
	errSilent = errors.New("the gateway's heartbeat stopped")
)

// frame is one block of server-sent events. One without data only moves the position.
type frame struct {
	id, name string
	data     []byte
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
			return f, nil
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
