package orchestrator

import (
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// RuntimesTopic changes when any runtime is given an order, or is taken or let go by a node.
var RuntimesTopic = Topic{scope: store.EventRuntime}

// ForEach does something for many agents at once. A refusal is reported as that agent's, and stops no other.
func ForEach(agents []Agent, do func(*Agent) error) (resource.FleetReport, error) {
	return report(agents, func(agent *Agent, _ *resource.AgentReport) error { return do(agent) })
}
