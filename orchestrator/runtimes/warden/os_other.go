//go:build !linux

package warden

import (
	"os"

	"github.com/shirou/gopsutil/v4/process"
)

func executable() (string, error) { return os.Executable() }

func memoryOf(p *process.Process) uint64 { return residentMemory(p) }
