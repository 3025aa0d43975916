//go:build unix

package warden

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// wardenAttributes keep the terminal's signals, and a kill of the gateway's process group, from the warden.
func wardenAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// askToEnd signals the program's group, so that it passes through a wrapper script.
func askToEnd(program *os.Process) { _ = syscall.Kill(-program.Pid, syscall.SIGTERM) }

// awaitExit says how the program ended. It also reaps the orphans that the warden adopts.
func awaitExit(program *os.Process, exited chan<- string) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return
		case pid != program.Pid:
		case status.Signaled():
			exited <- fmt.Sprintf("was ended by signal %d (%v)", status.Signal(), status.Signal())
		default:
			exited <- fmt.Sprintf("exited with status %d", status.ExitStatus())
		}
	}
}
