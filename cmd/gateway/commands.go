package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

const commandWaitUsage = "wait until the command ends, and fail unless it completed"

func commandsCommand() *cobra.Command {
	var history, wait bool
	var page resource.Page
	cmd := clientCommand("commands AGENT [ID]", "Show an agent's queue, its history, or one command", 1, 2,
		func(ctx context.Context, gateway remote, args []string) error {
			agent := args[0]
			if len(args) == 2 {
				command, err := gateway.Command(ctx, agent, args[1], 0)
				if err != nil {
					return err
				}
				return gateway.reportCommand(ctx, agent, command, wait)
			}
			if wait {
				return errors.New("--wait needs a command's ID")
			}
			read, draw := gateway.Queue, display.Queue
			if history {
				read, draw = gateway.History, display.History
			}
			list, err := read(ctx, agent, page)
			if err != nil {
				return err
			}
			return gateway.printPage(list, draw(list.Commands), list.NextCursor)
		})
	cmd.Flags().BoolVar(&history, "history", false, "list the commands that have ended, newest first")
	cmd.Flags().BoolVar(&wait, "wait", false, commandWaitUsage)
	pageFlags(cmd, &page)
	return cmd
}

// reportCommand prints a command. With wait it prints its end, which is an error unless it completed.
func (r remote) reportCommand(ctx context.Context, agent string, command resource.Command, wait bool) error {
	if !wait {
		return r.print(command, display.Command(command))
	}
	id := command.ID
	command, err := awaitEnd(ctx, r, "command "+id, command,
		func(c resource.Command) bool { return c.Phase.Ended() },
		func() (resource.Command, error) { return r.Command(ctx, agent, id, longPoll) })
	if err != nil {
		return err
	}
	if err := r.print(command, display.Command(command)); err != nil || command.Phase == cradle.Completed {
		return err
	}
	if command.Detail != "" {
		return fmt.Errorf("command %s ended as %s: %s", id, display.Phase(command), command.Detail)
	}
	return fmt.Errorf("command %s ended as %s", id, display.Phase(command))
}
