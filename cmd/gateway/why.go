package main

import (
	"context"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func whyCommand() *cobra.Command {
	cmd := clientCommand("why {AGENT [COMMAND_ID] | ACTIVITY_ID}", "Say why an agent is idle and what its brain decided, or what the gateway decided in a command, talk, match, tournament or mission", 1, 2,
		func(ctx context.Context, gateway remote, args []string) error {
			if len(args) == 2 {
				return gateway.printInspection(gateway.InspectCommand(ctx, args[0], args[1]))
			}
			idleness, err := gateway.InspectAgent(ctx, args[0])
			if client.CodeOf(err) == resource.NotFound {
				return gateway.printInspection(inspectActivity(ctx, gateway, args[0]))
			} else if err != nil {
				return err
			}
			return gateway.print(idleness, display.Idleness(idleness))
		})
	cmd.ValidArgsFunction = completion(whyArguments)
	cmd.Example = "  gateway why mira\n  gateway why mira muster-1"
	return cmd
}

// inspectActivity tries each kind, since a public ID does not tell which it is.
func inspectActivity(ctx context.Context, gateway remote, id string) (resource.Inspection, error) {
	for _, kind := range []resource.Kind{resource.Matches, resource.Talks, resource.Tournaments, resource.Missions} {
		if inspection, err := gateway.InspectActivity(ctx, kind, id); client.CodeOf(err) != resource.NotFound {
			return inspection, err
		}
	}
	return resource.Inspection{}, resource.Errorf(resource.NotFound, "no agent, talk, match, tournament or mission has this name or ID")
}

func (r remote) printInspection(inspection resource.Inspection, err error) error {
	if err != nil {
		return err
	}
	return r.print(inspection, display.Inspection(inspection))
}
