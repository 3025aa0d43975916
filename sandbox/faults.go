package sandbox

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"cradle-gateway/cradle"
)

// Faults are the troubles of a network, which Handler adds. The chances run
// from 0 to 1 and are tried in the order of the fields; at most one strikes a call.
type Faults struct {
	Latency     time.Duration `json:"-"` // half on the way in, half on the way out
	LoseRequest float64       `json:"lose_request"`
	LoseReply   float64       `json:"lose_reply"`
	ServerError float64       `json:"server_error"` // before or after the request took effect, as JSON or as a proxy's HTML
	Throttle    float64       `json:"throttle"`     // a 429 that no limit called for

	Ops     []cradle.Op `json:"ops"`      // which calls suffer; empty is all
	Count   int         `json:"count"`    // the faults are lifted after this many strikes; 0 is never. With no chance set, each call is one
	Hang    bool        `json:"hang"`     // a lost message hangs until the caller gives up, instead of closing the connection
	EchoKey bool        `json:"echo_key"` // error bodies quote the caller's key
}

// SetFaults replaces the faults of one ID, or with "" those of everyone who has none of their own.
// The zero Faults lifts them.
func (s *Sandbox) SetFaults(id string, f Faults) {
	if id != "" {
		s.with(id, func(*account) {}) // panics for an unknown ID
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.Latency == 0 && !f.chancy() && !f.EchoKey {
		delete(s.faults, id)
		return
	}
	f.Ops = slices.Clone(f.Ops)
	s.faults[id] = &f
}

// Validate reports a setting that makes no sense.
func (f Faults) Validate() error {
	for _, chance := range []float64{f.LoseRequest, f.LoseReply, f.ServerError, f.Throttle} {
		if !(chance >= 0 && chance <= 1) {
			return fmt.Errorf("a fault's chance must be from 0 to 1, not %v", chance)
		}
	}
	known := []cradle.Op{cradle.OpObserve, cradle.OpActions, cradle.OpResults, cradle.OpRelease, OpMe, OpCapabilities, OpRecords, OpSave, OpPersona}
	for _, op := range f.Ops {
		if !slices.Contains(known, op) {
			return fmt.Errorf("a fault's op must be one of %v, not %q", known, op)
		}
	}
	if f.Latency < 0 || f.Count < 0 {
		return errors.New("a fault's latency and count must not be negative")
	}
	return nil
}

func (f Faults) chancy() bool { return f.LoseRequest+f.LoseReply+f.ServerError+f.Throttle > 0 }

type strike int

const (
	spared strike = iota
	requestLost
	replyLost
	errorBefore
	errorAfter
	throttled
)

// fate is what the network does to one call.
type fate struct {
	Faults
	strike  strike
	asProxy bool
}

func (s *Sandbox) drawFate(c *call) fate {
	id := ""
	if c.account != nil && s.faults[c.account.ID] != nil {
		id = c.account.ID
	}
	f := s.faults[id]
	if f == nil || len(f.Ops) > 0 && !slices.Contains(f.Ops, c.op) {
		return fate{}
	}
	drawn := fate{Faults: *f}
	switch {
	case s.dice.Float64() < f.LoseRequest:
		drawn.strike = requestLost
	case s.dice.Float64() < f.LoseReply:
		drawn.strike = replyLost
	case s.dice.Float64() < f.ServerError:
		drawn.strike, drawn.asProxy = oneOf(s.dice, []strike{errorBefore, errorAfter}), s.dice.IntN(3) == 0
	case s.dice.Float64() < f.Throttle && c.account != nil:
		drawn.strike = throttled
	case f.chancy():
		return drawn
	}
	if c.account != nil {
		c.account.book.Strikes++
	}
	if f.Count == 1 {
		delete(s.faults, id)
	}
	f.Count = max(f.Count-1, 0)
	return drawn
}

// serveProtocol is Exchange on the real clock, behind a faulty network.
func (s *Sandbox) serveProtocol(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	c, f := s.intercept(Request{Method: r.Method, Path: r.URL.RequestURI(), Header: r.Header, Body: body})
	if !f.arrives(r.Context(), requestLost) {
		panic(http.ErrAbortHandler) // net/http's way to close a connection unanswered
	}
	response := s.deliver(c, f)
	if !f.arrives(r.Context(), replyLost) {
		s.excuse(c)
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body) // the caller may have gone
}

func (s *Sandbox) intercept(r Request) (*call, fate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.receive(time.Now(), r)
	f := s.drawFate(c)
	c.echoKey, c.ReplyLost = f.EchoKey, f.strike == replyLost || f.strike == errorAfter
	return c, f
}

func (s *Sandbox) deliver(c *call, f fate) Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.now = time.Now()
	switch f.strike {
	case throttled:
		c.account.throttledUntil = later(c.account.throttledUntil, c.now.Add(time.Second))
	case errorBefore:
		return f.serverError(c)
	case errorAfter:
		s.answer(c)
		return f.serverError(c)
	default:
	}
	return s.answer(c)
}

// excuse frees a caller from a Retry-After that it gave up waiting for.
func (s *Sandbox) excuse(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.boundCaller {
		c.account.retryAt = time.Time{}
	}
}

// arrives takes a message along one leg of the trip.
func (f fate) arrives(ctx context.Context, lost strike) bool {
	if f.strike == lost && f.Hang {
		<-ctx.Done()
	}
	if f.Latency > 0 {
		select {
		case <-time.After(f.Latency / 2):
		case <-ctx.Done():
		}
	}
	return f.strike != lost && ctx.Err() == nil
}

func (f fate) serverError(c *call) Response {
	if !f.asProxy {
		return c.refuse(&refusal{problem: serverError, message: "the sandbox was told to fail"})
	}
	page := fmt.Appendf(nil, "<html><body><h1>502 Bad Gateway</h1><p>sandbox %s</p></body></html>", html.EscapeString(c.echo()))
	response := c.respond(http.StatusBadGateway, page)
	response.Header.Set("Content-Type", "text/html; charset=utf-8")
	return response
}
