package main

import (
	"context"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

var talkKind = activityKind[resource.Talk]{
	singular: "talk", plural: resource.Talks,
	read: (*client.Client).Talk, cancel: (*client.Client).CancelTalk, draw: display.Talk,
	common:   func(talk resource.Talk) resource.Activity { return talk.Activity },
	drawList: display.Talks,
	list: func(ctx context.Context, gateway *client.Client, filter resource.ActivityFilter, page resource.Page) (any, []resource.Talk, *string, error) {
		list, err := gateway.FindTalks(ctx, filter, page)
		return list, list.Talks, list.NextCursor, err
	},
}

func talkCommand() *cobra.Command {
	var flags startFlags
	cmd := clientCommand("talk A B LINE...", "Have two agents speak lines in turn, A first", 3, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			return talkKind.start(ctx, gateway, flags, func(key string) (resource.Talk, error) {
				return gateway.StartTalk(ctx, resource.NewTalk{Agents: args[:2], Lines: args[2:], Staging: flags.staging}, key)
			})
		})
	talkKind.declareStart(cmd, &flags)
	cmd.Example = "  gateway talk mira 하늘 'Any luck fishing?' '두 마리 잡았어.' --wait"
	return cmd
}
