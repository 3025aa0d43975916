package pilot

import (
	"context"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// MayControl refuses a token that has no verbs, and so may only read. To observe is to take control.
func (c Caller) MayControl() error {
	if c.Verbs != nil && len(c.Verbs) == 0 {
		return resource.Errorf(resource.Forbidden, "this token has no verbs, so it may neither take control of the character nor hand it back")
	}
	return nil
}

// Release is the fleet's Release, for an agent that Own has given. An operator's calls a
// game off, but a player that walks away from one has resigned, or it would never have to lose.
func (p *Pilots) Release(ctx context.Context, caller Caller, id string) (resource.Agent, error) {
	if err := caller.MayControl(); err != nil {
		return resource.Agent{}, err
	}
	if !caller.Operator {
		if err := p.resign(ctx, caller, id); err != nil {
			return resource.Agent{}, err
		}
	}
	return p.Fleet.Release(ctx, id)
}

func (p *Pilots) resign(ctx context.Context, caller Caller, id string) error {
	agent, err := p.Fleet.Agent(ctx, id)
	if err != nil || agent.Activity == nil || agent.Activity.Kind != resource.Matches {
		return err
	}
	if refusal := caller.terms().Refuse(cradle.VerbPlay); refusal != nil {
		refusal.Message = "a release would end the agent's match, and " + refusal.Message
		return refusal
	}
	return p.Matches.WalkAway(ctx, agent.Activity.PublicID, id)
}

// CancelCommand is the fleet's CancelCommand, for a command that the caller could have given.
func (p *Pilots) CancelCommand(ctx context.Context, caller Caller, agent, id string) (resource.Command, error) {
	command, err := p.Fleet.Command(ctx, agent, id, 0)
	if err != nil {
		return command, err
	} else if refusal := caller.terms().Refuse(command.Verb); refusal != nil {
		return resource.Command{}, refusal
	}
	return p.Fleet.CancelCommand(ctx, agent, id)
}
