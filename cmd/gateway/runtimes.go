package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/config"
	"cradle-gateway/display"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// logPollGap is how often a followed log is read. A node stores its lines twice a second.
const logPollGap = 500 * time.Millisecond

func runtimesCommand() *cobra.Command {
	cmd := runtimesListCommand("runtimes", "List, start and stop the agents' browser runtimes, and read their logs")
	cmd.AddCommand(
		runtimesListCommand("list", "List the runtimes with their memory, and the nodes that run them"),
		clientCommand("show AGENT", "Show an agent's runtime", 1, 1, func(ctx context.Context, gateway remote, args []string) error {
			return gateway.printRuntime(gateway.Runtime(ctx, args[0]))
		}),
		runtimeLogCommand(),
		runtimeOrderCommand(resource.StartRuntime, "Keep runtimes running, also for agents that the config file does not choose"),
		runtimeOrderCommand(resource.StopRuntime, "Stop runtimes until they are started again"),
		runtimeOrderCommand(resource.RestartRuntime, "Restart runtimes one at a time, or end their backoff"),
		runtimeMoveCommand(), standInCommand(),
	)
	return cmd
}

func runtimesListCommand(use, short string) *cobra.Command {
	var page resource.Page
	cmd := clientCommand(use, short, 0, 0, func(ctx context.Context, gateway remote, _ []string) error {
		list, err := gateway.Runtimes(ctx, page)
		if err != nil {
			return err
		}
		return gateway.printPage(list, display.Runtimes(list), list.NextCursor)
	})
	pageFlags(cmd, &page)
	return cmd
}

func (r remote) printRuntime(runtime resource.Runtime, err error) error {
	if err != nil {
		return err
	}
	return r.print(runtime, display.Runtime(runtime))
}

func runtimeLogCommand() *cobra.Command {
	var query resource.RuntimeLogQuery
	var following bool
	cmd := clientCommand("log AGENT", "Print the last lines of a runtime's log", 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		runtime, err := gateway.Runtime(ctx, args[0]) // by its ID, the log outlasts a rename
		for err == nil {
			var log resource.RuntimeLog
			log, err = gateway.RuntimeLog(ctx, runtime.PublicID, query)
			for i := 0; i < len(log.Lines) && err == nil; i++ {
				err = gateway.write(log.Lines[i], "", display.RuntimeLine(log.Lines[i]))
			}
			if !following {
				if err == nil && len(log.Lines) == 0 {
					gateway.notice("The log is empty, and the runtime is " + string(runtime.State) + ".")
				}
				return err
			}
			query = resource.RuntimeLogQuery{Limit: resource.MaxPageSize, After: log.Position}
			select {
			case <-time.After(logPollGap):
			case <-ctx.Done():
				return nil
			}
		}
		return err
	})
	cmd.Flags().IntVarP(&query.Limit, "limit", "n", resource.DefaultPageSize, "how many lines to print")
	cmd.Flags().BoolVarP(&following, "follow", "f", false, "go on printing new lines until Ctrl-C")
	cmd.Flag("json").Usage = "print each line as one line of JSON"
	return cmd
}

func runtimeOrderCommand(order resource.RuntimeOrder, short string) *cobra.Command {
	var selection resource.Selection
	var wait bool
	cmd := clientCommand(string(order)+" [AGENT...]", short, 0, anyNumber, func(ctx context.Context, gateway remote, args []string) error {
		if selection.Agents = args; selection.All == (len(args)+len(selection.Tags) > 0) {
			return errors.New("name agents or give a --tag, or else pass --all alone")
		}
		if len(args) == 1 && !selects(gateway.cmd) {
			runtime, err := gateway.OrderRuntime(ctx, args[0], order)
			if err == nil && wait {
				runtime, err = awaitRuntime(ctx, gateway, runtime.PublicID, order)
			}
			return gateway.printRuntime(runtime, err)
		}
		report, err := gateway.OrderRuntimes(ctx, selection, order)
		if err == nil {
			err = gateway.printReport(report, "told to "+string(order))
		}
		for i := 0; wait && i < len(report.Agents) && err == nil; i++ {
			_, err = awaitRuntime(ctx, gateway, report.Agents[i].PublicID, order)
		}
		return err
	})
	cmd.Example = fmt.Sprintf("  gateway runtimes %[1]s mira --wait\n  gateway runtimes %[1]s --tag scouts\n  gateway runtimes %[1]s --all", order)
	selectionFlags(cmd, &selection)
	cmd.Flag("all").Usage = "every runtime in the list"
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until it is done, and fail if the runtime is blocked or fails")
	return cmd
}

// awaitRuntime waits until a runtime's node has done as it was told, or has shown that it cannot.
func awaitRuntime(ctx context.Context, gateway remote, id string, order resource.RuntimeOrder) (resource.Runtime, error) {
	told, began := "", time.Now()
	read := func() (resource.Runtime, error) { return gateway.Runtime(ctx, id) }
	runtime, err := read()
	if err != nil {
		return runtime, err
	}
	runtime, err = poll(ctx, runtime, func(r resource.Runtime) bool {
		switch r.State {
		case resource.RuntimeRunning:
			return !r.OrderPending && r.PID != 0
		case resource.RuntimeWaiting, resource.RuntimeStopping:
			if r.Detail != told && time.Since(began) > time.Second {
				told = r.Detail
				gateway.notice("Waiting for " + r.Agent + ": " + told + ".")
			}
			return false
		default:
			return true
		}
	}, read)
	down := runtime.State == resource.RuntimeStopped || runtime.State == resource.RuntimeOff
	if done := order == resource.StopRuntime && down || order != resource.StopRuntime && runtime.State == resource.RuntimeRunning; err == nil && !done {
		err = fmt.Errorf("the runtime of %s did not %s (%s): %s", runtime.Agent, order, runtime.State, runtime.Detail)
	}
	return runtime, err
}

func runtimeMoveCommand() *cobra.Command {
	var move resource.RuntimeMove
	cmd := clientCommand("move AGENT NODE", "Stop a runtime, and give it to another node", 2, 2, func(ctx context.Context, gateway remote, args []string) error {
		before, err := gateway.Runtime(ctx, args[0])
		if err != nil {
			return err
		}
		move.Node = args[1]
		runtime, err := gateway.MoveRuntime(ctx, before.PublicID, move)
		if err != nil || before.Node == "" || before.Node == runtime.Node {
			return gateway.printRuntime(runtime, err)
		}
		if err := gateway.printRuntime(awaitRuntime(ctx, gateway, runtime.PublicID, resource.StopRuntime)); err != nil {
			return err
		}
		gateway.notice("Its game save is still on " + before.NodeName + ", in " + before.Profile + ".")
		gateway.notice("Copy that folder to its profile on " + runtime.NodeName + ", and then start it. Without the copy it begins a new game.")
		return nil
	})
	cmd.Flags().BoolVar(&move.Force, "force", false, "vouch that its old node, which is silent, no longer has the browser open")
	cmd.ValidArgsFunction = completion(func(p prompt) []string {
		if len(p.args) != 1 {
			return byPlaceholder(p)
		}
		return asking(func(p prompt, gateway *client.Client) []string {
			list, _ := gateway.Runtimes(p, resource.Page{Limit: 1})
			return each(list.Nodes, func(n resource.RuntimeNode) string { return described(n.PublicID, n.Name) })
		})(p)
	})
	return cmd
}

func standInCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stand-in SANDBOX_URL", Short: "Play a browser runtime for a sandbox, to rehearse with", Args: countArgs(1, 1),
		Long: "Keep the sandbox world of the key in " + config.RuntimeKeyVariable + " online, for as long as this program runs.\n" +
			"Name it in the config file in place of Cradle's runtime tool, which would connect to the real Cradle.",
		Example: "  runtimes:\n    command: [gateway, runtimes, stand-in, \"http://127.0.0.1:8301\"]\n    all: true",
		RunE: func(cmd *cobra.Command, args []string) error {
			return sandbox.Attach(cmd.Context(), args[0], os.Getenv(config.RuntimeKeyVariable), func() {
				fmt.Fprintln(cmd.OutOrStdout(), "Attached to the sandbox.")
			})
		},
	}
}
