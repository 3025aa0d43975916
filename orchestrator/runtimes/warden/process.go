// Package warden runs a program so that nothing it starts outlives the gateway, or shares its profile folder.
//
// No signal can be caught after kill -9, and a browser leaves its parent's process group. So the gateway runs
// its own executable again, as a warden, which locks the folder and starts the program. The warden reads a pipe
// from the gateway, and the kernel closes that pipe however the gateway ends. The warden then ends the program's
// whole family, and only after that lets go of the folder.
package warden

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// Spec says what to run. It reaches the warden through the pipe, so no part of it is in the warden's arguments or environment.
type Spec struct {
	// Path is the program, and Args begins with its name.
	Path      string
	Args, Env []string
	Dir       string
	Profile   Profile
	// Grace is how long the family has to end by itself, once asked.
	Grace time.Duration
}

// message is what a warden tells the gateway: the program's PID, a line that it printed, or how it ended.
type message struct {
	PID    int    `json:",omitempty"`
	Stream string `json:",omitempty"`
	Line   []byte `json:",omitempty"`
	Ending string `json:",omitempty"`
}

// Process is a program under a warden. It is safe for concurrent use.
type Process struct {
	profile  Profile
	warden   int32
	lifeline io.Closer
	pid      atomic.Int64
	usage    atomic.Pointer[Usage]
	began    time.Time
	done     chan struct{}
	ending   string

	// Only Survey touches these.
	family     []member
	measuredAt time.Time
}

// Start runs a program, and hands each line of its "stdout" and "stderr" to print, cut to MaxLine bytes.
func Start(spec Spec, print func(stream string, line []byte)) (*Process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: self, Args: []string{title}, Env: []string{"GOMAXPROCS=1"}, Stderr: os.Stderr, SysProcAttr: wardenAttributes()}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	messages, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_ = json.NewEncoder(lifeline).Encode(spec) // if the warden has died, its ending says so
	p := &Process{profile: spec.Profile, warden: int32(cmd.Process.Pid), lifeline: lifeline, began: time.Now(), done: make(chan struct{})}
	p.usage.Store(&Usage{})
	go func() {
		defer close(p.done)
		p.follow(messages, print)
		p.Stop()
		if err := cmd.Wait(); err != nil {
			p.ending = fmt.Sprintf("lost its warden (%v)", err)
			spec.Profile.Clear(spec.Grace)
		}
	}()
	return p, nil
}

func (p *Process) follow(messages io.Reader, print func(string, []byte)) {
	for decoder := json.NewDecoder(messages); ; {
		var m message
		switch err := decoder.Decode(&m); {
		case err != nil:
			return
		case m.PID != 0:
			p.pid.Store(int64(m.PID))
		case m.Ending != "":
			p.ending = m.Ending
		default:
			print(m.Stream, m.Line)
		}
	}
}

// PID is the program's own, or 0 until it has started.
func (p *Process) PID() int { return int(p.pid.Load()) }

// Stop begins to end the family, exactly as the gateway's death would.
func (p *Process) Stop() { _ = p.lifeline.Close() }

// Done is closed once the whole family has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ending completes "it …" once Done is closed, and until then is "".
func (p *Process) Ending() string {
	select {
	case <-p.done:
		return p.ending
	default:
		return ""
	}
}
