//go:build unix && !linux

package engine

import "syscall"

// processAttributes give the engine a process group of its own. If the gateway is killed, the engine's input ends.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
