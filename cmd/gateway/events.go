package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func eventsCommand() *cobra.Command {
	var filter resource.EventFilter
	var after string
	var limit uint
	cmd := clientCommand("events", "Follow what happens, a line an event, through lost connections and restarts", 0, 0,
		func(ctx context.Context, gateway remote, _ []string) error {
			stream, err := gateway.Listen(ctx, filter, after)
			if refusal, ok := errors.AsType[*resource.Error](err); ok && refusal.Detail != nil && refusal.Detail.Field == "Last-Event-ID" {
				return errors.New("--after must be the ID of an earlier event, or 0")
			} else if err != nil {
				return err
			}
			defer stream.Close()
			return follow(ctx, gateway, stream, limit)
		})
	cmd.Example = "  gateway events --agent mira --type speech,invitation\n  gateway events --tag club --type result --after 0 --json"
	flags := cmd.Flags()
	flags.StringArrayVar(&filter.Agents, "agent", nil, "only this agent's; repeat it for more")
	suggest(cmd, "agent", agentNames)
	tagFlag(cmd, &filter.Tags, "tag", "only those of agents with one of these tags")
	choicesFlag(cmd, &filter.Types, "type", resource.EventTypes, "only those of these types")
	flags.StringVar(&filter.Activity, "activity", "", "only those of this talk, match, or tournament with its matches")
	suggest(cmd, "activity", activityIDs)
	flags.StringVar(&after, "after", "", "begin after the event with this ID, or with 0 at the oldest that is kept (default: now)")
	flags.UintVar(&limit, "limit", 0, "stop after so many events (default: never)")
	flags.Lookup("json").Usage = "print each event as one line of JSON"
	return cmd
}

// follow prints events until there have been so many, or with 0 until Ctrl-C, which is then no failure.
func follow(ctx context.Context, gateway remote, stream *client.Stream, limit uint) error {
	stream.OnLost = gateway.noticeLoss
	stream.OnResumed = func() { gateway.notice("Resumed the stream.") }
	gateway.notice("Following events after " + stream.Position() + ". Ctrl-C stops.")
	defer func() { gateway.notice("To go on from here, add --after " + stream.Position()) }()
	var printed uint
	for event, err := range stream.Events() {
		switch {
		case err == nil:
			err = gateway.write(event, "", display.Event(event))
		case ctx.Err() != nil && limit == 0:
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("stopped after %d of %d events", printed, limit)
		}
		if printed++; err != nil || printed == limit {
			return err
		}
	}
	return nil
}
