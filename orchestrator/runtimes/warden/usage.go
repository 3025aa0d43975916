package warden

import (
	"errors"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// memoryInterval spaces out the weighing of a family that is no longer young or changing: the kernel walks its every page.
const memoryInterval = 15 * time.Second

// Usage is what a family takes of the machine.
type Usage struct {
	Processes int
	// Memory is in bytes, and includes the warden's.
	Memory uint64
}

// Usage is as of the last Survey.
func (p *Process) Usage() Usage { return *p.usage.Load() }

// Survey finds, records and weighs the family of each process, with one look at the machine. Only one may run at a time.
func Survey(processes []*Process) (err error) {
	if len(processes) == 0 {
		return nil
	}
	children := scan()
	for _, p := range processes {
		family := children.family(p.warden, p.family)
		changed := !slices.Equal(family, p.family)
		if p.Ending() != "" || !changed && time.Since(p.measuredAt) < min(memoryInterval, time.Since(p.began)/3) {
			continue
		}
		if changed {
			err = errors.Join(err, p.profile.remember(family))
		}
		usage := Usage{Processes: len(family), Memory: memoryOf(&process.Process{Pid: p.warden})}
		for _, m := range family {
			usage.Memory += memoryOf(m.process())
		}
		p.family, p.measuredAt = family, time.Now()
		p.usage.Store(&usage)
	}
	return err
}

func residentMemory(p *process.Process) uint64 {
	memory, err := p.MemoryInfo()
	if err != nil {
		return 0 // it has just ended
	}
	return memory.RSS
}
