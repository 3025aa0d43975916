package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

var missionKind = activityKind[resource.Mission]{
	singular: "mission", plural: resource.Missions,
	read: (*client.Client).Mission, cancel: (*client.Client).CancelMission, draw: display.Mission,
	common:   func(mission resource.Mission) resource.Activity { return mission.Activity },
	drawList: display.Missions,
	list: func(ctx context.Context, gateway *client.Client, filter resource.ActivityFilter, page resource.Page) (any, []resource.Mission, *string, error) {
		list, err := gateway.FindMissions(ctx, filter, page)
		return list, list.Missions, list.NextCursor, err
	},
}

func missionCommand() *cobra.Command {
	var flags startFlags
	var request resource.NewMission
	var gather, hunt string
	cmd := clientCommand("mission A B TITLE BODY", "Have A post a request on its world's board, and B carry it out", 4, 4,
		func(ctx context.Context, gateway remote, args []string) error {
			request.Client, request.Worker, request.Title, request.Body, request.Kind = args[0], args[1], args[2], args[3], cradle.MissionMessage
			if given := gateway.cmd.Flags().Changed; given("gather") {
				request.Kind, request.Target = cradle.MissionGather, gather
			} else if given("hunt") {
				request.Kind, request.Target = cradle.MissionHunt, hunt
			}
			if request.Kind != cradle.MissionMessage && !gateway.cmd.Flags().Changed("quantity") {
				request.Quantity = 1
			}
			return missionKind.start(ctx, gateway, flags, func(key string) (resource.Mission, error) { return gateway.StartMission(ctx, request, key) })
		})
	set := cmd.Flags()
	set.StringVar(&request.Reply, "reply", "", "B's answer to a message (default: its brain answers)")
	set.Var((*seconds)(&request.AnswerTime), "answer-time", "how long B's own program has for that answer (default 2m)")
	set.StringVar(&gather, "gather", "", "ask for this resource, by its Korean name")
	set.StringVar(&hunt, "hunt", "", "ask for this kind of monster to be hunted")
	set.StringVar(&request.Scene, "scene", "", "where to gather or hunt")
	set.IntVar(&request.Quantity, "quantity", 0, "how many, from 1 to 10 (default 1)")
	set.IntVar(&request.Attempts, "attempts", 0, "the most commands that B may spend on that (default 10, and 6 for each)")
	set.StringVar(&flags.idempotencyKey, "idempotency-key", "", "a repeat with the same key starts nothing new (default: a new one)")
	missionKind.waitFlag(cmd, &flags.wait)
	cmd.MarkFlagsMutuallyExclusive("gather", "hunt", "reply")
	cmd.Example = "  gateway mission mira 하늘 'An old book' 'Where is the one on starlight?' --reply 'In the library.' --wait\n" +
		"  gateway mission mira 하늘 Herbs 'Two, please.' --gather 약초 --scene out --quantity 2"
	return cmd
}

func missionsCommand() *cobra.Command {
	reply := clientCommand("reply ID TEXT", "Answer a message for a worker whose own program decides", 2, 2,
		func(ctx context.Context, gateway remote, args []string) error {
			mission, err := gateway.ReplyToMission(ctx, args[0], args[1])
			if err != nil {
				return err
			}
			return gateway.print(mission, display.Mission(mission))
		})
	cmd := missionKind.listCommand("List, show, cancel and delete missions, and show the boards", reply, boardsCommand())
	plain, _, _ := cmd.Find([]string{"cancel"}) // a mission's takes time, and can fail
	cmd.RemoveCommand(plain)
	cmd.AddCommand(
		undoCommand("cancel", "Withdraw a mission's request, and end it", (*client.Client).CancelMission),
		undoCommand("delete", "Remove a mission's request from the board, even after its end", (*client.Client).DeleteMission),
	)
	return cmd
}

// undoCommand makes a subcommand that sends the client to the receptionist, and fails if that is known to have been in vain.
func undoCommand(name, short string, undo func(*client.Client, context.Context, string) (resource.Mission, error)) *cobra.Command {
	var wait bool
	cmd := clientCommand(name+" ID", short, 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		mission, err := undo(gateway.Client, ctx, args[0])
		if err == nil && wait {
			mission, err = awaitEnd(ctx, gateway, "the errand to the receptionist", mission,
				func(m resource.Mission) bool { return m.State.Ended() && (m.Removal == nil || m.Removal.State.Ended()) },
				func() (resource.Mission, error) { return gateway.Mission(ctx, args[0], longPoll) })
		}
		if err == nil {
			err = gateway.print(mission, display.Mission(mission))
		}
		switch removal := mission.Removal; {
		case err != nil:
		case removal != nil && removal.State.Ended() && removal.State != resource.Finished:
			err = fmt.Errorf("the request was not seen to leave the board: %s", removal.Detail)
		case removal == nil && mission.LeftOpen:
			err = errors.New("the mission has ended, but its request may still be open at Cradle")
		}
		return err
	})
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until the board shows it, and fail if it does not")
	return cmd
}

func boardsCommand() *cobra.Command {
	var page resource.Page
	cmd := clientCommand("boards [AGENT]", "Show each world's board as last observed, or that of one agent's world", 0, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			list, err := gateway.Boards(ctx, append(args, "")[0], page)
			if err != nil {
				return err
			}
			return gateway.printPage(list, display.Boards(list.Boards), list.NextCursor)
		})
	pageFlags(cmd, &page)
	return cmd
}
