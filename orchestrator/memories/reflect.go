package memories

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	maxReflected = 10
	// lineLength keeps ten lines within a summary, and within a body however many of their characters are escaped.
	lineLength = 70
	// lookBack is how much of the history is searched for commands that ended at Cradle.
	lookBack = 200
)

// Reflect drafts a reflection from commands that ended on Cradle's word. It saves nothing, and never calls Cradle.
func (m Memories) Reflect(ctx context.Context, ref string, request resource.NewReflection) (memory resource.Memory, err error) {
	agent, err := m.fleet.IDOf(ctx, ref)
	if err != nil {
		return memory, err
	}
	commands, err := m.experiences(ctx, agent, request.Commands)
	if err != nil {
		return memory, err
	}
	save, err := m.compose(agent, reflectionOn(commands))
	if err != nil {
		return memory, err
	}
	fresh := draft{ID: draftID(""), Save: save, Step: proposed}
	d, err := m.change(ctx, agent, func(d *desk) error { return d.add(&fresh) })
	if err != nil {
		return memory, err
	}
	return d.show(&fresh), nil
}

// reallyEnded leaves out what never reached the game, and what nobody knows the end of.
func reallyEnded(c resource.Command) bool {
	return c.Phase.Ended() && c.SentAt != nil && (c.Reason == nil || *c.Reason != resource.ReasonOutcomeUnknown)
}

// experiences gives the named commands, or else the latest, in the order that they ended.
func (m Memories) experiences(ctx context.Context, agent string, ids []string) ([]resource.Command, error) {
	if len(ids) > maxReflected {
		return nil, resource.Invalid("commands", "has %d entries; the most is %d", len(ids), maxReflected)
	}
	if len(ids) == 0 {
		history, err := m.fleet.History(ctx, agent, resource.CommandFilter{}, resource.Page{Limit: lookBack})
		commands := slices.DeleteFunc(history.Commands, func(c resource.Command) bool { return !reallyEnded(c) })
		if err == nil && len(commands) == 0 {
			err = resource.Errorf(resource.ValidationFailed, "none of the agent's recent commands ended at Cradle, so there is nothing to reflect on")
		}
		commands = commands[:min(len(commands), maxReflected)]
		slices.Reverse(commands)
		return commands, err
	}
	commands, err := m.fleet.Commands(ctx, agent, slices.Compact(slices.Sorted(slices.Values(ids)))...)
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		if !slices.ContainsFunc(commands, func(c resource.Command) bool { return c.ID == id && reallyEnded(c) }) {
			return nil, resource.Invalid(fmt.Sprintf("commands[%d]", i), "is not a command that ended at Cradle in the last 24 hours with a known outcome")
		}
	}
	slices.SortStableFunc(commands, func(a, b resource.Command) int { return a.EndedAt.Compare(*b.EndedAt) })
	return commands, nil
}

func reflectionOn(commands []resource.Command) resource.NewMemory {
	lines := []string{"Commands given through the gateway, not automatic life, as Cradle reported their ends:"}
	for _, c := range commands {
		line := string(c.Phase)
		if c.Reason != nil {
			line += " (" + cradle.Clip(*c.Reason, 24) + ")"
		}
		if line += ": " + c.Verb; string(c.Args) != "{}" {
			line += " " + string(c.Args)
		}
		for limit := lineLength; cradle.Length(line) > lineLength+1; limit-- {
			line = cradle.Clip(line, limit)
		}
		lines = append(lines, line)
	}
	return resource.NewMemory{
		Stage: cradle.StageReflection, Summary: strings.Join(lines, "\n"),
		Title: "What happened up to " + commands[len(commands)-1].EndedAt.Format("2 January 2006, 15:04 MST"),
	}
}
