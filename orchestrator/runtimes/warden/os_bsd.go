//go:build unix && !linux

package warden

import "syscall"

// adoptOrphans has no means here. An orphan is known by the family that Survey recorded.
func adoptOrphans() error { return nil }

func programAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
