package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

const (
	streamType = "text/event-stream"
	// heartbeat keeps proxies from closing a quiet stream, and finds a reader that has gone.
	heartbeat = 15 * time.Second
)

type eventsInput struct {
	resource.EventFilter
	// LastEventID is the id of the last event that was read. Without one, the stream begins now.
	LastEventID string `header:"Last-Event-ID"`
	// After stands in for that header on a first request, where a browser cannot set it.
	After string `query:"after"`
}

func (s Services) eventOperations() []operation {
	return group("Events", v1,
		operation{"GET /events", anyToken, "Stream events as SSE; an agent's token gets only its own",
			writes(s.streamEvents, output{http.StatusOK, streamType, reflect.TypeFor[resource.Event]()})},
	)
}

func (s Services) streamEvents(c call, in eventsInput, g *gin.Context) error {
	listener, err := s.Pilots.Listen(c, c.caller, in.EventFilter, cmp.Or(in.LastEventID, in.After))
	if err != nil {
		return err
	}
	defer listener.Close()
	var events []resource.Event
	first := true
	s.stream(g, func(frames *bytes.Buffer) (err error) {
		if !first {
			events, err = listener.Next(c, heartbeat)
		}
		for _, event := range events {
			fmt.Fprintf(frames, "id: %s\n", event.ID)
			writeFrame(frames, string(event.Type), event)
		}
		if first = false; len(events) == 0 && err == nil { // an id alone is no event, but is where the reader resumes
			fmt.Fprintf(frames, ": quiet\nid: %s\n\n", listener.Position())
		}
		return err
	})
	return nil
}

// stream sends the frames that next writes, until it fails or returns io.EOF, or the reader goes.
func (s Services) stream(g *gin.Context, next func(frames *bytes.Buffer) error) {
	keepPrivate(g)
	g.Header("Content-Type", streamType)
	g.Header("X-Accel-Buffering", "no") // nginx would otherwise hold events back
	control := http.NewResponseController(g.Writer)
	for frames := new(bytes.Buffer); ; {
		err := next(frames)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, orchestrator.ErrStopping) {
			_, told := s.Explain(g, err)
			writeFrame(frames, "error", told)
		}
		if s.flush(control, g, frames) != nil || err != nil {
			return
		}
	}
}

// writeFrame ends an SSE frame. JSON has no bare line break, so no text can begin a frame of its own.
func writeFrame(frames *bytes.Buffer, name string, data any) {
	fmt.Fprintf(frames, "event: %s\ndata: ", name)
	_ = json.NewEncoder(frames).Encode(data) // events and errors hold only what JSON can
	frames.WriteByte('\n')
}

func (s Services) flush(control *http.ResponseController, g *gin.Context, frames *bytes.Buffer) error {
	if err := control.SetWriteDeadline(time.Now().Add(s.Stall)); err != nil {
		return err
	}
	if _, err := frames.WriteTo(g.Writer); err != nil {
		return err
	}
	g.Writer.Flush() // a failure here ends the request's context
	// The deadline is for one write. Left standing, it would pass while the stream is quiet.
	return control.SetWriteDeadline(time.Now().Add(heartbeat + s.Stall))
}
