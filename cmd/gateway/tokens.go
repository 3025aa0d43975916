package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func tokensCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "tokens", Short: "Add, list and revoke the tokens that let a program act as one agent", Args: countArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		tokensAddCommand(),
		clientCommand("list AGENT", "List an agent's tokens", 1, 1, listTokens),
		clientCommand("revoke AGENT TOKEN_ID", "Revoke a token on every node, with its open streams", 2, 2, revokeToken),
	)
	return cmd
}

func tokensAddCommand() *cobra.Command {
	var request resource.NewToken
	var expiresIn seconds
	cmd := clientCommand("add AGENT", "Make a token for one agent, and print its secret, which is shown only once", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			request.ExpiresIn = expiresIn.whole(gateway.cmd.Flag("expires-in"))
			token, err := gateway.IssueToken(ctx, args[0], request)
			if err != nil {
				return err
			}
			if err := gateway.print(token, display.Safe(token.Secret)+"\n"); err != nil {
				return err
			}
			gateway.notice("Made token " + token.PublicID + " for " + args[0] + ". Its secret is shown only this once.")
			gateway.notice("Give a program the secret in place of the Cradle key, and " + strings.TrimRight(gatewayURL(gateway.cmd), "/") + " in place of Cradle's URL.")
			gateway.notice("For this command line and `gateway mcp`, put it in GATEWAY_TOKEN.")
			return nil
		})
	cmd.Example = "  TOKEN=$(gateway tokens add mira)\n  gateway tokens add mira --name chess-bot --verb play,gameMove --expires-in 720h"
	cmd.Flags().StringVar(&request.Name, "name", "", "what it is for")
	cmd.Flags().StringSliceVar(&request.Verbs, "verb", nil, `a verb that it may send; repeat it for more, or pass "" for none (default: all)`)
	suggest(cmd, "verb", oneOf(cradle.Verbs()...))
	cmd.Flags().StringVar((*string)(&request.Memories), "memories", "", "grant it the agent's private memories: read, or write (default: neither)")
	suggest(cmd, "memories", oneOf(resource.MemoryAccesses...))
	cmd.Flags().Var(&expiresIn, "expires-in", "how long it lasts (default: until it is revoked)")
	return cmd
}

func listTokens(ctx context.Context, gateway remote, args []string) error {
	list, err := gateway.Tokens(ctx, args[0])
	if err != nil {
		return err
	}
	return gateway.print(list, display.Tokens(list.Tokens))
}

func revokeToken(ctx context.Context, gateway remote, args []string) error {
	token, err := gateway.RevokeToken(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	return gateway.print(token, "Revoked token "+display.Safe(token.PublicID)+".\n")
}

func whoamiCommand() *cobra.Command {
	return clientCommand("whoami", "Say whose token is in use: an operator's, or which agent's", 0, 0,
		func(ctx context.Context, gateway remote, _ []string) error {
			agent, err := tokenAgent(ctx, gateway.Client)
			if err != nil {
				return err
			}
			text := "An operator, who may act for the whole fleet.\n"
			if agent != nil {
				text = "The agent " + display.Safe(agent.Name+" ("+agent.PublicID+")") + ".\n"
			}
			return gateway.print(map[string]any{"operator": agent == nil, "agent": agent}, text)
		})
}

// tokenAgent reads the agent that the token is for. That is nil for an operator's.
func tokenAgent(ctx context.Context, gateway *client.Client) (*resource.Agent, error) {
	me, err := gateway.Me(ctx)
	if client.CodeOf(err) == resource.Forbidden {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	agent, err := gateway.Agent(ctx, me.ID)
	return &agent, err
}
