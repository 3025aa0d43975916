package display

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"cradle-gateway/resource"
)

func memory(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return humanize.IBytes(uint64(bytes))
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func runtimeDetail(r resource.Runtime) string {
	switch {
	case r.RetryAt != nil:
		return r.Detail + "; it starts again at " + moment(r.RetryAt)
	case r.OrderPending && r.Detail == "":
		return "its node has yet to take up the last order"
	default:
		return r.Detail
	}
}

// Runtimes draws a runtime a row, and then a node a row.
func Runtimes(l resource.RuntimeList) string {
	if len(l.Runtimes)+len(l.Nodes) == 0 {
		return "No node runs runtimes. Add a runtimes section to the config file of `gateway serve`.\n"
	}
	heading := []string{"AGENT", "STATE", "NODE", "PID", "MEMORY", "SINCE", "FAILURES", "DETAIL"}
	runtimes := list(l.Runtimes, "No runtimes yet. Start one with `gateway runtimes start AGENT`.", heading, func(r resource.Runtime) []string {
		return []string{
			r.Agent, string(r.State), r.NodeName, unlessZero(r.PID), memory(r.MemoryBytes), moment(r.StartedAt), unlessZero(r.Failures), runtimeDetail(r),
		}
	})
	heading = []string{"NODE", "ID", "STATE", "RUNNING", "THEIR MEMORY", "MACHINE"}
	return runtimes + "\n" + list(l.Nodes, "No node is running runtimes.", heading, func(n resource.RuntimeNode) []string {
		if !n.Online {
			return []string{n.Name, n.PublicID, "away since " + moment(&n.SeenAt), "", "", ""}
		}
		return []string{
			n.Name, n.PublicID, "online", fmt.Sprintf("%d of %d", n.Running, n.Max), memory(n.MemoryBytes),
			memory(n.AvailableBytes) + " free of " + memory(n.MachineBytes),
		}
	})
}

// Runtime draws all that is known of one runtime.
func Runtime(r resource.Runtime) string {
	var t table
	t.field("Agent", r.Agent)
	t.field("State", string(r.State))
	t.field("Detail", runtimeDetail(r))
	if r.Node != "" {
		t.field("Node", r.NodeName+" ("+r.Node+")")
	}
	t.field("Profile", r.Profile)
	t.field("Started", moment(r.StartedAt))
	t.field("PID", unlessZero(r.PID))
	t.field("Processes", unlessZero(r.Processes))
	t.field("Memory", memory(r.MemoryBytes))
	t.field("Failures", unlessZero(r.Failures))
	t.field("Last failure", r.LastFailure)
	return t.String()
}

// RuntimeLine draws one line of a runtime's log.
func RuntimeLine(line resource.RuntimeLine) string {
	return fmt.Sprintf("%s  %-7s  %s\n", moment(&line.At), Safe(line.Source), Safe(strings.ReplaceAll(line.Text, "\t", "    ")))
}
