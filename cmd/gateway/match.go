package main

import (
	"context"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

var matchKind = activityKind[resource.Match]{
	singular: "match", plural: resource.Matches,
	read: (*client.Client).Match, cancel: (*client.Client).CancelMatch, draw: display.Match,
	common: func(match resource.Match) resource.Activity { return match.Activity },
	list: func(ctx context.Context, gateway remote, page resource.Page) error {
		list, err := gateway.Matches(ctx, page)
		if err != nil {
			return err
		}
		return gateway.printPage(list, display.Matches(list.Matches), list.NextCursor)
	},
}

func matchCommand() *cobra.Command {
	cmd := matchKind.startCommand("match GAME A B", "Have A invite B to a game", 3, 3,
		func(ctx context.Context, gateway remote, args []string, staging resource.Staging, key string) (resource.Match, error) {
			return gateway.StartMatch(ctx, resource.NewMatch{Players: args[1:], Play: resource.Play{Game: args[0], Staging: staging}}, key)
		})
	cmd.Example = "  gateway match connect4 mira 하늘 --pace 1s --wait"
	return cmd
}
