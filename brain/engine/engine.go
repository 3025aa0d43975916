// Package engine runs chess and go programs that speak UCI or GTP.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// The protocols.
const (
	UCI = "uci"
	GTP = "gtp"
)

// ErrResigns is the answer of an engine that gives up the game.
var ErrResigns = errors.New("the engine resigns")

// refusal is a fault that a fresh process would repeat.
type refusal struct{ error }

// Settings say how to run an engine.
type Settings struct {
	Command []string
	Options map[string]string // UCI only
	Think   time.Duration
	Grace   time.Duration // how far past Think a move, start-up included, counts as a hang; 0 is ten seconds
	Idle    time.Duration // how long an unused process is kept; 0 is a minute
}

// Query asks for a move in one protocol. An Engine must be given only one kind.
type Query interface {
	// greet prepares a new process.
	greet(*process, Settings) error
	// ask sets up the whole position, so that any process can serve any game.
	ask(*process, Settings) (string, error)
}

// Engine keeps a program's processes for reuse: at most as many as there were calls to Move at once.
type Engine struct {
	settings Settings

	mu      sync.Mutex
	resting []*rest
}

type rest struct {
	process *process
	timer   *time.Timer
}

// New starts nothing until a move is wanted.
func New(settings Settings) *Engine {
	settings.Grace = cmp.Or(settings.Grace, 10*time.Second)
	settings.Idle = cmp.Or(settings.Idle, time.Minute)
	return &Engine{settings: settings}
}

// Move returns the engine's answer in lower case, unchecked. A process that
// crashes, hangs or floods is killed, and a fresh one gets one more try.
func (e *Engine) Move(ctx context.Context, query Query) (string, error) {
	answer, err := e.try(ctx, e.wake(), query)
	if _, refused := errors.AsType[refusal](err); err != nil && !refused && ctx.Err() == nil {
		answer, err = e.try(ctx, nil, query)
	}
	if answer == "resign" {
		return "", ErrResigns
	}
	return answer, err
}

// try puts the query to p, or to a new process if p is nil.
func (e *Engine) try(ctx context.Context, p *process, query Query) (answer string, err error) {
	limit := e.settings.Think + e.settings.Grace
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the engine gave no move within %s", limit))
	defer cancel()

	fresh := p == nil
	if fresh {
		if p, err = start(e.settings.Command); err != nil {
			return "", fmt.Errorf("the engine did not start: %w", err)
		}
	}
	disarm := context.AfterFunc(ctx, p.kill)
	p.allowance = maxOutputBytes
	if fresh {
		err = query.greet(p, e.settings)
	}
	if err == nil {
		answer, err = query.ask(p, e.settings)
	}
	if !disarm() {
		err = context.Cause(ctx)
	}
	if err != nil {
		p.kill()
		if errors.Is(err, errGone) {
			err = fmt.Errorf("%w (%s)", errGone, p.cmd.ProcessState)
		}
		return "", err
	}
	e.keep(p)
	return answer, nil
}

// wake takes the process that was used last, so that the others can go idle. It is nil if none rests.
func (e *Engine) wake() *process {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.resting) == 0 {
		return nil
	}
	last := e.resting[len(e.resting)-1]
	e.resting = e.resting[:len(e.resting)-1]
	last.timer.Stop()
	return last.process
}

func (e *Engine) keep(p *process) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := &rest{process: p}
	r.timer = time.AfterFunc(e.settings.Idle, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		if i := slices.Index(e.resting, r); i >= 0 {
			e.resting = slices.Delete(e.resting, i, i+1)
			p.kill()
		}
	})
	e.resting = append(e.resting, r)
}

// Close ends every process. No call to Move may be under way.
func (e *Engine) Close() {
	for p := e.wake(); p != nil; p = e.wake() {
		p.kill()
	}
}
