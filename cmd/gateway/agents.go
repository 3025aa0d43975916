package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

const brainUsage = "who decides for it: " + resource.BrainExternal + " or " + resource.BrainBot

func agentsCommand() *cobra.Command {
	cmd := clientCommand("agents", "List, add and manage agents", 0, 0, listAgents)
	cmd.AddCommand(
		agentsAddCommand(),
		clientCommand("list", "List every agent", 0, 0, listAgents),
		oneAgentCommand("show", "Show an agent and its budgets", (*client.Client).Agent),
		agentsSetCommand(),
		clientCommand("replace-key AGENT", "Replace an agent's Cradle key, from a prompt or standard input", 1, 1, replaceKey),
		oneAgentCommand("pause", "Hold an agent's queue", (*client.Client).Pause),
		oneAgentCommand("resume", "Let a paused agent's queue go on", (*client.Client).Resume),
		oneAgentCommand("release", "Cancel what waits and hand the character back", (*client.Client).Release),
	)
	return cmd
}

func listAgents(ctx context.Context, gateway remote, _ []string) error {
	all := resource.AgentList{Agents: []resource.Agent{}}
	for page := (resource.Page{Limit: resource.MaxPageSize}); ; {
		list, err := gateway.Agents(ctx, page)
		if err != nil {
			return err
		}
		all.Agents, all.Total = append(all.Agents, list.Agents...), list.Total
		if list.NextCursor == nil {
			return gateway.print(all, display.Agents(all.Agents))
		}
		page.Cursor = *list.NextCursor
	}
}

func oneAgentCommand(name, short string, call func(*client.Client, context.Context, string) (resource.Agent, error)) *cobra.Command {
	return clientCommand(name+" AGENT", short, 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		return gateway.printAgent(call(gateway.Client, ctx, args[0]))
	})
}

func agentsAddCommand() *cobra.Command {
	var agent resource.NewAgent
	cmd := clientCommand("add NAME", "Add a Cradle ID; its key comes from a prompt or standard input", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			key, err := readKey(gateway.cmd)
			if err != nil {
				return err
			}
			agent.Name, agent.Key = args[0], key
			return gateway.printAgent(gateway.AddAgent(ctx, agent))
		})
	cmd.Example = "  gateway agents add mira --brain bot --tag scouts\n  gateway agents add 하늘 < key.txt"
	cmd.Flags().StringSliceVar(&agent.Tags, "tag", nil, "a tag; repeat it for more")
	cmd.Flags().StringVar(&agent.Brain, "brain", "", brainUsage+" (default "+resource.BrainExternal+")")
	return cmd
}

func agentsSetCommand() *cobra.Command {
	var tags []string
	var brain string
	cmd := clientCommand("set AGENT", "Change an agent's brain or tags", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			var change resource.AgentChange
			if gateway.cmd.Flags().Changed("tag") {
				change.Tags = &tags
			}
			if gateway.cmd.Flags().Changed("brain") {
				change.Brain = &brain
			}
			if change.Tags == nil && change.Brain == nil {
				return errors.New("nothing to change: pass --brain or --tag")
			}
			return gateway.printAgent(gateway.ChangeAgent(ctx, args[0], change))
		})
	cmd.Flags().StringSliceVar(&tags, "tag", nil, `a tag, in place of the old ones; repeat it for more, or pass "" for none`)
	cmd.Flags().StringVar(&brain, "brain", "", brainUsage)
	return cmd
}

func replaceKey(ctx context.Context, gateway remote, args []string) error {
	key, err := readKey(gateway.cmd)
	if err != nil {
		return err
	}
	return gateway.printAgent(gateway.ChangeAgent(ctx, args[0], resource.AgentChange{Key: &key}))
}

func (r remote) printAgent(agent resource.Agent, err error) error {
	if err != nil {
		return err
	}
	return r.print(agent, display.Agent(agent))
}
