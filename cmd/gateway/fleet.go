package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func selectionFlags(cmd *cobra.Command, selection *resource.Selection) {
	tagFlag(cmd, &selection.Tags, "tag", "every agent with this tag; repeat it for more")
	cmd.Flags().BoolVar(&selection.All, "all", false, "every agent")
	cmd.MarkFlagsMutuallyExclusive("tag", "all")
}

// selects reports whether either of the selectionFlags is in use.
func selects(cmd *cobra.Command) bool {
	all, _ := cmd.Flags().GetBool("all") // it is declared
	return all || cmd.Flags().Changed("tag")
}

// orderCommand makes pause, resume or release. A single agent goes by its own route, which its own token may use.
func orderCommand(name, short string,
	one func(*client.Client, context.Context, string) (resource.Agent, error),
	many func(*client.Client, context.Context, resource.Selection) (resource.FleetReport, error),
) *cobra.Command {
	var selection resource.Selection
	cmd := clientCommand(name+" [AGENT...]", short, 0, anyNumber, func(ctx context.Context, gateway remote, args []string) error {
		if selection.Agents = args; selection.All == (len(args)+len(selection.Tags) > 0) {
			return errors.New("name agents or give a --tag, or else pass --all alone")
		}
		if len(args) == 1 && !selects(gateway.cmd) {
			return gateway.printAgent(one(gateway.Client, ctx, args[0]))
		}
		report, err := many(gateway.Client, ctx, selection)
		if err != nil {
			return err
		}
		return gateway.printReport(report, name+"d")
	})
	cmd.Example = fmt.Sprintf("  gateway agents %[1]s mira 하늘\n  gateway agents %[1]s --tag scouts\n  gateway agents %[1]s --all", name)
	selectionFlags(cmd, &selection)
	return cmd
}

// printReport prints what came of an operation on many agents, which is an error if it failed for any.
func (r remote) printReport(report resource.FleetReport, done string) error {
	if err := r.print(report, display.Report(report, done)); err != nil || report.Failed == 0 {
		return err
	}
	return fmt.Errorf("it failed for %d of %d agents", report.Failed, len(report.Agents))
}

func tally(agents []resource.AgentReport) resource.FleetReport {
	report := resource.FleetReport{Agents: agents}
	for _, agent := range agents {
		if agent.Error == nil {
			report.Succeeded++
		} else {
			report.Failed++
		}
	}
	return report
}

func removeCommand() *cobra.Command {
	var yes bool
	cmd := clientCommand("remove AGENT...", "Release agents, and remove them with their keys and tokens", 1, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			if _, ok := terminal(gateway.cmd.InOrStdin()); !ok && !yes {
				return errors.New("there is no terminal to ask at: pass --yes to remove")
			}
			agents, err := findEach(ctx, gateway, args)
			if err == nil && !yes {
				names := each(agents, func(a resource.AgentReport) string { return a.Name })
				err = confirm(gateway.cmd, "Remove "+strings.Join(names, ", ")+"? Keys and tokens go for good; results and ratings stay.")
			}
			if err != nil {
				return err
			}
			for i, agent := range agents {
				if _, err := gateway.RemoveAgent(ctx, agent.PublicID); err != nil && !errors.As(err, &agents[i].Error) {
					return fmt.Errorf("stopped at %s, with %d before it dealt with: %w", agent.Name, i, err)
				}
			}
			return gateway.printReport(tally(agents), "removed")
		})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

// findEach pins names to IDs, each once, so that a mistyped name stops the whole and a rename cannot change who is meant.
func findEach(ctx context.Context, gateway remote, refs []string) (agents []resource.AgentReport, _ error) {
	for _, ref := range refs {
		agent, err := gateway.Agent(ctx, ref)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(agents, func(a resource.AgentReport) bool { return a.PublicID == agent.PublicID }) {
			agents = append(agents, resource.AgentReport{PublicID: agent.PublicID, Name: agent.Name})
		}
	}
	return agents, nil
}

// confirm asks a question, and fails unless the answer is yes.
func confirm(cmd *cobra.Command, question string) error {
	cmd.PrintErr(display.Safe(question) + " [y/N] ")
	answer, err := interruptibly(cmd.Context(), func() ([]byte, error) { return bufio.NewReader(cmd.InOrStdin()).ReadBytes('\n') })
	if err != nil || !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(string(answer)))) {
		return errors.New("not confirmed, so nothing was changed")
	}
	return nil
}
