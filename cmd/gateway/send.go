package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

func sendCommand() *cobra.Command {
	var (
		command   cradle.Command
		argsJSON  string
		expiresIn seconds
		wait      bool
	)
	cmd := clientCommand("send AGENT VERB [name=value ...]", "Queue a command for an agent", 2, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			agent, flags := args[0], gateway.cmd.Flags()
			command.Verb = args[1]
			if !flags.Changed("id") {
				command.ID = uuid.NewString()
			}
			raw, err := encodeCommand(command, argsJSON, args[2:])
			if err != nil {
				return err
			}
			submission := resource.Submission{Commands: []json.RawMessage{raw}}
			if flags.Changed("expires-in") {
				submission.ExpiresIn = new(int(math.Ceil(float64(expiresIn))))
			}
			return gateway.submit(ctx, agent, command.ID, submission, wait)
		})
	cmd.Long = "Queue a command for an agent.\n\n" +
		"A value is text unless the verb takes a number, a boolean or a list there. name:=JSON sends JSON as written."
	cmd.Example = "  gateway send mira say text='Good morning' --wait\n  gateway send mira wait minutes=5\n" +
		"  gateway send mira rest --interrupt"
	flags := cmd.Flags()
	flags.StringVar(&argsJSON, "args", "", "the arguments as a JSON object")
	flags.StringVar(&command.ID, "id", "", "the command's ID; a repeat with the same one runs once (default: a new one)")
	flags.StringVar(&command.Note, "note", "", "a note that goes with the command")
	flags.BoolVar(&command.Interrupt, "interrupt", false, "cancel what the agent is doing and what waits")
	flags.Var(&expiresIn, "expires-in", "cancel the command if it has not been sent by then")
	flags.BoolVar(&wait, "wait", false, commandWaitUsage)
	return cmd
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
	return r.reportCommand(ctx, agent, receipt.Commands[0], wait)
}
