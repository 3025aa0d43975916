//go:build unix

package engine

import (
	"os"
	"syscall"
)

// killFamily also ends what a wrapper script started.
func killFamily(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	_ = p.Kill() // in case it left its group
}
