package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/a-h/templ"
	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
)

const patience = time.Minute

// rig serves one page, with a part for each of its texts.
type rig struct {
	t   *testing.T
	hub *Hub
	url string

	changed                 chan struct{}
	draws, watches, viewers atomic.Int64
	forbidden               atomic.Bool

	mu   sync.Mutex
	read func() ([]string, error)
}

func newRig(t *testing.T, texts ...string) *rig {
	t.Parallel()
	r := &rig{t: t, changed: make(chan struct{}, 1), hub: NewHub(func() time.Time { return time.UnixMilli(42) })}
	r.hub.pace = pace{leastGap: time.Millisecond, longestGap: 50 * time.Millisecond, recheckEvery: 50 * time.Millisecond}
	r.show(texts...)
	page := Page{
		Key: "page", Draw: r.draw, Explain: func(err error) string { return strings.Split(err.Error(), "\n")[0] },
		Watch: func() (<-chan struct{}, func()) {
			r.watches.Add(1)
			return r.changed, func() { r.watches.Add(-1) }
		},
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.viewers.Add(1)
		defer r.viewers.Add(-1)
		r.hub.Serve(w, request, page, func(context.Context) bool { return !r.forbidden.Load() })
	}))
	// A small buffer is soon full, if its viewer stalls.
	server.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.(*net.TCPConn).SetWriteBuffer(32 << 10) }
	server.Start()
	t.Cleanup(server.Close)
	t.Cleanup(r.hub.Close)
	r.url = "ws" + strings.TrimPrefix(server.URL, "http")
	return r
}

func (r *rig) draw(context.Context) (templ.Component, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.draws.Add(1)
	texts, err := r.read()
	var parts []templ.Component
	for i, text := range texts {
		parts = append(parts, marked(fmt.Sprint("p", i), templ.Raw(text)))
	}
	return element(RootID, parts...), err
}

func (r *rig) use(read func() ([]string, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read = read
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *rig) show(texts ...string) { r.use(func() ([]string, error) { return texts, nil }) }

func (r *rig) dial() *websocket.Conn {
	conn, response, err := websocket.DefaultDialer.Dial(r.url, nil)
	require.NoError(r.t, err)
	require.NoError(r.t, response.Body.Close())
	require.NoError(r.t, conn.SetReadDeadline(time.Now().Add(patience)))
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// next skips heartbeats.
func (r *rig) next(conn *websocket.Conn) (frame Frame) {
	for len(frame.Parts) == 0 && frame.Problem == "" {
		require.NoError(r.t, conn.ReadJSON(&frame))
	}
	return frame
}

func closeCode(t *testing.T, conn *websocket.Conn) int {
	for {
		if _, _, err := conn.ReadMessage(); err != nil {
			closed, ok := errors.AsType[*websocket.CloseError](err)
			require.True(t, ok, "%v", err)
			return closed.Code
		}
	}
}

func TestAViewerGetsThePageAndThenOnlyWhatChanged(t *testing.T) {
	r := newRig(t, "a", "b")
	early := r.dial()
	require.Equal(t, Frame{Now: 42, Parts: []Patch{{ID: "page", HTML: "<page><p0>a</p0><p1>b</p1></page>"}}}, r.next(early))
	r.show("a", "c")
	require.Equal(t, []Patch{{ID: "p1", HTML: "<p1>c</p1>"}}, r.next(early).Parts)
	require.Equal(t, []Patch{{ID: "page", HTML: "<page><p0>a</p0><p1>c</p1></page>"}}, r.next(r.dial()).Parts)
	r.show("a")
	require.Equal(t, []Patch{{ID: "page", HTML: "<page><p0>a</p0></page>"}}, r.next(early).Parts)
}

func TestOneDrawingServesAllViewersAndNoneIsMadeForNobody(t *testing.T) {
	r := newRig(t, "still")
	require.Zero(t, r.draws.Load()+r.watches.Load())
	var conns []*websocket.Conn
	for range 50 {
		conns = append(conns, r.dial())
	}
	for _, conn := range conns {
		r.next(conn)
	}
	require.EqualValues(t, 1, r.watches.Load())

	// The next two drawings differ from every other, and the second comes with no signal.
	drawn := 0
	r.use(func() ([]string, error) { drawn++; return []string{fmt.Sprint(min(drawn, 2))}, nil })
	for _, html := range []string{"<p0>1</p0>", "<p0>2</p0>"} {
		for _, conn := range conns {
			require.Equal(t, []Patch{{ID: "p0", HTML: html}}, r.next(conn).Parts)
		}
	}

	for _, conn := range conns {
		require.NoError(t, conn.Close())
	}
	// The watch ends as the goroutine that draws does.
	require.Eventually(t, func() bool { return r.watches.Load() == 0 }, patience, 10*time.Millisecond)
	require.Len(t, r.next(r.dial()).Parts, 1)
}

func TestAStalledViewerIsDroppedAndHoldsUpNobody(t *testing.T) {
	r := newRig(t, "first")
	stalled, reader := r.dial(), r.dial()
	r.next(stalled) // and never again
	r.next(reader)
	bulk := strings.Repeat("x", 16<<10)
	// The reader is sent nothing new until it has read the last, so it is never the one to fall behind.
	for i := 0; r.viewers.Load() == 2; i++ {
		r.show(fmt.Sprint(i, bulk))
		r.next(reader)
	}
	r.show("after")
	require.Equal(t, "<p0>after</p0>", r.next(reader).Parts[0].HTML)
}

func TestAFullQueueDropsItsViewerWithoutWaiting(t *testing.T) {
	ctx, end := context.WithCancelCause(t.Context())
	v := &viewer{queue: make(chan *websocket.PreparedMessage, 1), end: end}
	v.offer(nil)
	require.NoError(t, ctx.Err())
	v.offer(nil)
	require.ErrorIs(t, context.Cause(ctx), tooSlow)
}

func TestAFailureIsToldAndHeals(t *testing.T) {
	r := newRig(t)
	r.use(func() ([]string, error) { return nil, errors.New("down") })
	conn := r.dial()
	require.Equal(t, Frame{Now: 42, Problem: "down"}, r.next(conn))
	r.show("a")
	require.Equal(t, Frame{Now: 42, Parts: []Patch{{ID: "page", HTML: "<page><p0>a</p0></page>"}}}, r.next(conn))

	r.use(func() ([]string, error) { panic("fault") })
	require.Equal(t, Frame{Now: 42, Problem: "panic: fault"}, r.next(conn))
	r.show("b")
	require.Equal(t, Frame{Now: 42, Parts: []Patch{{ID: "p0", HTML: "<p0>b</p0>"}}}, r.next(conn))
}

func TestASocketEndsWithItsReason(t *testing.T) {
	r := newRig(t, "a")
	r.forbidden.Store(true)
	require.Equal(t, CloseSignedOut, closeCode(t, r.dial()))

	r.forbidden.Store(false)
	open := r.dial()
	r.next(open)
	r.hub.Close()
	require.Zero(t, r.watches.Load())
	require.Equal(t, websocket.CloseGoingAway, closeCode(t, open))
	require.Equal(t, websocket.CloseGoingAway, closeCode(t, r.dial()))
}
