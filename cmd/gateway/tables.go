package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func tablesCommand() *cobra.Command {
	var wait bool
	cmd := clientCommand("tables AGENT", "Show an agent's invitations and games as it sees them, with its legal moves", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			list, err := gateway.Tables(ctx, args[0], 0)
			if err == nil && wait {
				list, err = awaitTables(ctx, gateway, args[0], list)
			}
			if err != nil {
				return err
			}
			return gateway.print(list, display.Tables(list.Tables))
		})
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until a table wants the agent's answer or move, or ends")
	return cmd
}

// awaitTables waits for a table that wants the agent's answer, or that has ended since the first reading.
func awaitTables(ctx context.Context, gateway remote, agent string, first resource.TableList) (resource.TableList, error) {
	wasOver := map[string]bool{}
	for _, table := range first.Tables {
		wasOver[table.ID] = table.Over
	}
	hasNews := func(list resource.TableList) bool {
		return slices.ContainsFunc(list.Tables, func(t resource.Table) bool { return t.Invited || len(t.Legal) > 0 || t.Over && !wasOver[t.ID] })
	}
	if !hasNews(first) {
		gateway.notice("Waiting until " + agent + " is invited or is to move, or one of its games ends.")
	}
	return poll(ctx, first, hasNews, func() (resource.TableList, error) { return gateway.Tables(ctx, agent, longPoll) })
}

func moveCommand() *cobra.Command {
	command := cradle.Command{Verb: cradle.VerbGameMove}
	cmd := clientCommand("move ID AGENT name=value...", "Make a move for an agent whose brain is external", 3, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			if !gateway.cmd.Flags().Changed("id") {
				command.ID = uuid.NewString()
			}
			match, _ := json.Marshal(map[string]string{"match": args[0]}) // strings always encode
			raw, err := encodeCommand(command, string(match), numberSquares(args[2:]))
			if err != nil {
				return err
			}
			// A move for a match that the gateway does not know would go to Cradle, at the agent's expense.
			if _, err := gateway.Match(ctx, args[0], 0); err != nil {
				return err
			}
			return gateway.submit(ctx, args[1], command.ID, resource.Submission{Commands: []json.RawMessage{raw}}, true)
		})
	cmd.ValidArgsFunction = completion(moveArguments)
	cmd.Long = cmd.Short + ", and wait for the verdict.\n\n`gateway tables AGENT` lists the legal moves."
	cmd.Example = "  gateway matches move ID mira from=e7 to=e8 promotion=q\n  gateway matches move ID mira at=40\n" +
		"  gateway matches move ID mira pass=true\n  gateway matches move ID mira column=3\n  gateway matches move ID mira 'discard=[0,3]'"
	cmd.Flags().StringVar(&command.ID, "id", "", "the command's ID; a repeat with the same one moves once (default: a new one)")
	return cmd
}

var namedSquare = regexp.MustCompile(`^(from|to)=([a-h])([1-8])$`)

// numberSquares turns a chess square's name, as in from=e2, into Cradle's number for it: a8 is 0 and h1 is 63.
func numberSquares(pairs []string) []string {
	numbered := slices.Clone(pairs)
	for i, pair := range pairs {
		if parts := namedSquare.FindStringSubmatch(pair); parts != nil {
			numbered[i] = fmt.Sprintf("%s=%d", parts[1], 8*('8'-parts[3][0])+parts[2][0]-'a')
		}
	}
	return numbered
}
