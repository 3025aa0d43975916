package engine

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
)

// maxOutputBytes is what an engine may print over one move. A line may have bufio.MaxScanTokenSize.
const maxOutputBytes = 8 << 20

var (
	errGone  = errors.New("the engine exited without a move")
	errFlood = errors.New("the engine printed too much")
)

// inherited are the only variables that reach an engine: any other may hold a secret.
var inherited = []string{"PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH"}

// process is a running engine. One goroutine talks to it; any may kill it.
type process struct {
	cmd       *exec.Cmd
	input     io.Writer
	lines     *bufio.Scanner
	allowance int    // bytes that it may still print over this move
	kill      func() // returns once it has ended
}

func start(command []string) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = []string{} // nil would pass on everything
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = processAttributes()
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}

	started, doomed, ended := make(chan error), make(chan struct{}), make(chan struct{})
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so that thread is kept.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		// Reaping only after the kill means that the process ID cannot have passed to another.
		<-doomed
		killFamily(cmd.Process)
		_ = cmd.Wait() // closes both pipes, which frees a blocked send or read
		close(ended)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	kill := sync.OnceFunc(func() {
		close(doomed)
		<-ended
	})
	return &process{cmd: cmd, input: input, lines: bufio.NewScanner(output), kill: kill}, nil
}

func (p *process) send(lines ...string) error {
	if _, err := fmt.Fprintln(p.input, strings.Join(lines, "\n")); err != nil {
		return errGone
	}
	return nil
}

func (p *process) readLine() (string, error) {
	if !p.lines.Scan() {
		if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
			return "", errFlood
		}
		return "", errGone
	}
	if p.allowance -= len(p.lines.Bytes()) + 1; p.allowance < 0 {
		return "", errFlood
	}
	return strings.TrimSpace(p.lines.Text()), nil
}
