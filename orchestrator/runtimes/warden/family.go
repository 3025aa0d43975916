package warden

import (
	"cmp"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const (
	pollInterval = 25 * time.Millisecond
	// birthSlack is in milliseconds. A birth is reckoned from the boot time, which is known only to the second.
	birthSlack = 1000
	// killPatience gives up on a process that even a kill does not end, such as one that waits for a dead disk.
	killPatience = 30 * time.Second
	noWarden     = -1
)

// The library would otherwise work out the boot time again for each process.
func init() { process.EnableBootTimeCache(true) }

// member is one process. Its birth tells it from a later one that was given the same PID.
type member struct {
	PID  int32 `json:"pid"`
	Born int64 `json:"born"`
}

func memberAt(pid int32) (m member, exists bool) {
	born, err := (&process.Process{Pid: pid}).CreateTime()
	return member{pid, born}, err == nil
}

func (m member) process() *process.Process { return &process.Process{Pid: m.PID} }

func (m member) exists() bool {
	now, exists := memberAt(m.PID)
	return exists && max(now.Born-m.Born, m.Born-now.Born) <= birthSlack
}

func (m member) ended() bool {
	status, _ := m.process().Status() // Windows has neither a status nor zombies
	return !m.exists() || slices.Contains(status, process.Zombie)
}

// table lists the children of each of the machine's processes.
type table map[int32][]int32

func scan() table {
	children := table{}
	pids, _ := process.Pids() // with none, a family is only those already known
	for _, pid := range pids {
		if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// family lists the known members that still exist, and all that descend from them or from the warden, by PID.
func (t table) family(warden int32, known []member) (family []member) {
	seen := map[int32]bool{}
	var visit func(member)
	visit = func(m member) {
		if seen[m.PID] {
			return
		}
		if seen[m.PID] = true; m.PID != warden {
			family = append(family, m)
		}
		for _, pid := range t[m.PID] {
			// Windows goes on naming a dead parent, whose PID a younger process may have by now.
			if child, exists := memberAt(pid); exists && child.Born >= m.Born-birthSlack {
				visit(child)
			}
		}
	}
	if root, exists := memberAt(warden); exists {
		visit(root)
	}
	for _, m := range known {
		if !seen[m.PID] && m.exists() {
			visit(m)
		}
	}
	slices.SortFunc(family, func(a, b member) int { return cmp.Compare(a.PID, b.PID) })
	return family
}

// end asks a family to end, kills what is left after the grace, and returns when a new look finds nobody.
func end(warden int32, family []member, grace time.Duration) {
	for killAt := time.Now().Add(grace); time.Since(killAt) < killPatience; {
		if family = slices.DeleteFunc(scan().family(warden, family), member.ended); len(family) == 0 {
			return
		}
		signal, until := (*process.Process).Terminate, killAt
		if !time.Now().Before(killAt) {
			signal, until = (*process.Process).Kill, time.Now().Add(time.Second)
		}
		for _, m := range family {
			_ = signal(m.process()) // it may have just ended
		}
		for len(family) > 0 && time.Now().Before(until) {
			time.Sleep(pollInterval)
			family = slices.DeleteFunc(family, member.ended)
		}
	}
}
