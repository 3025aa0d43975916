package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

const brainUsage = "who decides for it: " + resource.BrainExternal + " (your own program), " + resource.BrainBot +
	", bot-random, bot-easy, bot-hard or a profile in the config file"

func agentsCommand() *cobra.Command {
	cmd := clientCommand("agents", "List, add and manage agents", 0, 0, listAgents)
	cmd.AddCommand(
		agentsAddCommand(),
		clientCommand("list", "List every agent", 0, 0, listAgents),
		oneAgentCommand("show", "Show an agent, its policy and its budgets", (*client.Client).Agent),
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
	var policy policyFlags
	cmd := clientCommand("add NAME", "Add a Cradle ID; its key comes from a prompt or standard input", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			key, err := readKey(gateway.cmd)
			if err != nil {
				return err
			}
			agent.Name, agent.Key, agent.Policy = args[0], key, policy.applyTo(resource.Policy{})
			return gateway.printAgent(gateway.AddAgent(ctx, agent))
		})
	cmd.Example = "  gateway agents add mira --brain bot --tag scouts\n  gateway agents add 하늘 < key.txt"
	cmd.Flags().StringSliceVar(&agent.Tags, "tag", nil, "a tag; repeat it for more")
	cmd.Flags().StringVar(&agent.Brain, "brain", "", brainUsage+" (default "+resource.BrainExternal+")")
	policy.declare(cmd.Flags())
	return cmd
}

func agentsSetCommand() *cobra.Command {
	var tags []string
	var brain string
	var policy policyFlags
	cmd := clientCommand("set AGENT", "Change an agent's brain, tags or policy", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			var change resource.AgentChange
			if gateway.cmd.Flags().Changed("tag") {
				change.Tags = &tags
			}
			if gateway.cmd.Flags().Changed("brain") {
				change.Brain = &brain
			}
			if policy.given() {
				agent, err := gateway.Agent(ctx, args[0])
				if err != nil {
					return err
				}
				change.Policy = new(policy.applyTo(withoutDefaults(agent)))
			}
			if change == (resource.AgentChange{}) {
				return errors.New("nothing to change: pass --brain, --tag, --games, --from or --accept")
			}
			return gateway.printAgent(gateway.ChangeAgent(ctx, args[0], change))
		})
	cmd.Flags().StringSliceVar(&tags, "tag", nil, `a tag, in place of the old ones; repeat it for more, or pass "" for none`)
	cmd.Flags().StringVar(&brain, "brain", "", brainUsage)
	policy.declare(cmd.Flags())
	cmd.Example = "  gateway agents set mira --brain bot-hard\n  gateway agents set mira --games chess,go --from tag:club --accept ask"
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
