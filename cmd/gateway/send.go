package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func sendCommand() *cobra.Command {
	var (
		command    cradle.Command
		argsJSON   string
		expiresIn  seconds
		selection  resource.Selection
		submission resource.Submission
		wait       bool
	)
	cmd := clientCommand("send {AGENT | --tag TAG | --all} VERB [name=value ...]", "Queue a command for an agent, or for many", 1, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			agent, words := splitRecipient(gateway.cmd, args)
			if len(words) == 0 {
				return usageError(gateway.cmd)
			}
			if selects(gateway.cmd) && len(words) > 1 && !strings.Contains(words[1], "=") {
				return errors.New("with --tag or --all, name no agent: the verb comes first, and then each name=value")
			}
			command.Verb = words[0]
			if !gateway.cmd.Flags().Changed("id") {
				command.ID = uuid.NewString()
			}
			raw, err := encodeCommand(command, argsJSON, words[1:])
			if err != nil {
				return err
			}
			submission.Commands, submission.ExpiresIn = []json.RawMessage{raw}, expiresIn.whole(gateway.cmd.Flag("expires-in"))
			if selects(gateway.cmd) {
				return gateway.broadcast(ctx, command.ID, resource.Broadcast{Selection: selection, Submission: submission}, wait)
			}
			return gateway.submit(ctx, agent, command.ID, submission, wait)
		})
	cmd.ValidArgsFunction = completion(sendArguments)
	cmd.Long = cmd.Short + ".\n\n" +
		"A value is text unless the verb takes a number, a boolean or a list there. name:=JSON sends JSON as written."
	cmd.Example = "  gateway send mira say text='Good morning' --wait\n  gateway send mira wait minutes=5\n" +
		"  gateway send mira rest --interrupt\n  gateway send --tag scouts move scene=hall --id muster-1"
	flags := cmd.Flags()
	flags.StringVar(&argsJSON, "args", "", "the arguments as a JSON object")
	flags.StringVar(&command.ID, "id", "", "the command's ID; a repeat with the same one runs once (default: a new one)")
	flags.StringVar(&command.Note, "note", "", "a note that goes with the command")
	flags.BoolVar(&command.Interrupt, "interrupt", false, "cancel what the agent is doing and what waits")
	flags.Var(&expiresIn, "expires-in", "cancel the command if it has not been sent by then")
	flags.BoolVar(&wait, "wait", false, commandWaitUsage)
	flags.BoolVar(&submission.AcrossWorlds, "across-worlds", false, "have the gateway carry a talk or play to an agent of the fleet that is out of sight")
	flags.BoolVar(&submission.HeedAdvice, "heed-advice", false, "withdraw the command, and fail, if the gateway advises against it")
	selectionFlags(cmd, &selection)
	return cmd
}

// splitRecipient takes the agent from the front of send's arguments, unless a flag selects the agents.
func splitRecipient(cmd *cobra.Command, args []string) (agent string, rest []string) {
	if selects(cmd) {
		return "", args
	}
	return args[0], args[1:]
}

// broadcast sends one command, whose ID is id, to each agent of a selection. With wait, only those that complete it succeed.
func (r remote) broadcast(ctx context.Context, id string, broadcast resource.Broadcast, wait bool) error {
	report, err := r.Broadcast(ctx, broadcast)
	if err != nil {
		return unconfirmed(err, "id", id)
	}
	done := "queued"
	if wait {
		r.notice(fmt.Sprintf("Waiting for command %s to end for %d of %d. Ctrl-C stops only the waiting.", id, report.Succeeded, len(report.Agents)))
		if err := r.awaitEach(ctx, id, report.Agents); err != nil {
			return fmt.Errorf("stopped waiting for command %s, which is not cancelled: %w", id, err)
		}
		report, done = tally(report.Agents), string(cradle.Completed)
	}
	if err = r.printReport(report, done); report.Failed > 0 && !wait {
		return fmt.Errorf("%w; a repeat with --id %s adds nothing for the others", err, id)
	}
	return err
}

// awaitEach waits for a command of each agent that took it, and gives an Error to those that did not complete it.
func (r remote) awaitEach(ctx context.Context, id string, agents []resource.AgentReport) error {
	for i, agent := range agents {
		if agent.Error != nil {
			continue
		}
		read := func() (resource.Command, error) { return r.Command(ctx, agent.PublicID, id, longPoll) }
		command, err := read()
		if err == nil {
			command, err = poll(ctx, command, func(c resource.Command) bool { return c.Phase.Ended() }, read)
		}
		switch {
		case client.CodeOf(err) == resource.NotFound:
			agents[i].Error = resource.Errorf(resource.NotFound, "%s", err)
		case err != nil:
			return err
		case command.Phase != cradle.Completed:
			reason := cmp.Or(command.Reason, new(strings.ToUpper(string(command.Phase))))
			agents[i].Error = resource.Errorf(resource.Code(*reason), "%s", cmp.Or(command.Detail, "the command ended as "+string(command.Phase)))
		}
	}
	return nil
}

// submit sends a submission of one command, whose ID is id, and reports that command.
func (r remote) submit(ctx context.Context, agent, id string, submission resource.Submission, wait bool) error {
	receipt, err := r.Submit(ctx, agent, submission)
	if err != nil {
		return unconfirmed(err, "id", id)
	}
	if len(receipt.Commands) != 1 {
		return fmt.Errorf("the gateway's receipt lists %d commands for the one sent", len(receipt.Commands))
	}
	command := receipt.Commands[0]
	switch {
	case command.Advice == nil:
	case submission.HeedAdvice: // the withdrawal follows the receipt
		wait = true
	case wait && !command.Phase.Ended(): // there may still be time to cancel it
		r.notice("Advice: " + display.AdviceOn(*command.Advice))
	}
	return r.reportCommand(ctx, agent, command, wait)
}
