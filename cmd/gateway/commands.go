package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

const commandWaitUsage = "wait until the command ends, and fail unless it completed"

func commandsCommand() *cobra.Command {
	var history, wait bool
	var filter resource.CommandFilter
	var page resource.Page
	cmd := clientCommand("commands AGENT [COMMAND_ID]", "Show an agent's queue, its history, or one command", 1, 2,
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
			return listCommands(ctx, gateway, agent, history, filter, page)
		})
	cmd.Flags().BoolVar(&history, "history", false, "list the commands that have ended, newest first")
	cmd.Flags().BoolVar(&wait, "wait", false, commandWaitUsage)
	choicesFlag(cmd, &filter.Phases, "phase", cradle.Phases, "only those in one of these phases, of which the last three imply --history")
	cmd.Flags().StringSliceVar(&filter.Verbs, "verb", nil, "only those with one of these verbs")
	suggest(cmd, "verb", oneOf(cradle.Verbs()...))
	pageFlags(cmd, &page)
	return cmd
}

func listCommands(ctx context.Context, gateway remote, agent string, history bool, filter resource.CommandFilter, page resource.Page) error {
	read, draw := gateway.FindInQueue, display.Queue
	if history || slices.ContainsFunc(filter.Phases, cradle.Phase.Ended) {
		if slices.ContainsFunc(filter.Phases, func(phase cradle.Phase) bool { return !phase.Ended() }) {
			return errors.New("the history has only completed, failed and cancelled commands, and the queue only the others: list one at a time")
		}
		read, draw = gateway.FindInHistory, display.History
	}
	list, err := read(ctx, agent, filter, page)
	if err != nil {
		return err
	}
	return gateway.printPage(list, orNoneFit(draw(list.Commands), len(list.Commands), len(filter.Phases)+len(filter.Verbs) > 0), list.NextCursor)
}

func cancelCommand() *cobra.Command {
	return clientCommand("cancel AGENT PENDING_ID", "Cancel a command that the gateway has not yet sent", 2, 2,
		func(ctx context.Context, gateway remote, args []string) error {
			command, err := gateway.CancelCommand(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			return gateway.print(command, display.Command(command))
		})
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
