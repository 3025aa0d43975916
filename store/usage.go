package store

import (
	"context"
	"errors"
	"strings"

	"cradle-gateway/resource"
)

// UsageDays is how many days of model use are kept.
const UsageDays = 7

// Errors of Charge.
var (
	ErrAgentCap = errors.New("the agent's cap would be passed")
	ErrFleetCap = errors.New("the fleet's cap would be passed")
)

// Charge adds to an agent's and the fleet's model use on a day, unless that would pass a cap. With no calls, it is a correction, and always stands.
func (s *Store) Charge(ctx context.Context, day, agent string, cost resource.Cost, caps resource.ModelCaps) error {
	r, err := s.run(ctx, chargeScript, []string{usageKey(day)},
		agent, cost.Calls, cost.Tokens, caps.Agent.Calls, caps.Agent.Tokens, caps.Fleet.Calls, caps.Fleet.Tokens, UsageDays+1)
	switch {
	case err != nil:
		return err
	case r.status == "agent_cap":
		return ErrAgentCap
	case r.status == "fleet_cap":
		return ErrFleetCap
	default:
		return nil
	}
}

// Used reads an agent's model use on a day, or with "" the fleet's.
func (s *Store) Used(ctx context.Context, day, agent string) (resource.Cost, error) {
	values, err := s.shared.HMGet(ctx, usageKey(day), "calls:"+agent, "tokens:"+agent).Result()
	r := reply{values: values}
	return resource.Cost{Calls: int(r.number()), Tokens: int(r.number())}, unavailable(err)
}

// UsedByAgent reads each agent's model use on a day.
func (s *Store) UsedByAgent(ctx context.Context, day string) (map[string]resource.Cost, error) {
	counts, err := s.counters(ctx, usageKey(day))
	used := map[string]resource.Cost{}
	for name, calls := range counts {
		if agent, isCalls := strings.CutPrefix(name, "calls:"); isCalls && agent != "" {
			used[agent] = resource.Cost{Calls: calls, Tokens: counts["tokens:"+agent]}
		}
	}
	return used, err
}
