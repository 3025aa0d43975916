package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

// nameLength is more than a usual name has, and less than a key or a token, which must stay out of a URL.
const nameLength = 20

var talkKind = activityKind[resource.Talk]{
	singular: "talk", plural: resource.Talks,
	read: (*client.Client).Talk, cancel: (*client.Client).CancelTalk, draw: display.Talk,
	common:   func(talk resource.Talk) resource.Activity { return talk.Activity },
	drawList: display.Talks,
	follow:   followTalk, drawEnd: display.TalkSummary,
	list: func(ctx context.Context, gateway *client.Client, filter resource.ActivityFilter, page resource.Page) (any, []resource.Talk, *string, error) {
		list, err := gateway.FindTalks(ctx, filter, page)
		return list, list.Talks, list.NextCursor, err
	},
}

func talkCommand() *cobra.Command {
	var request resource.NewTalk
	var flags startFlags
	var others []string
	cmd := clientCommand("talk A B {LINE... | [AGENT...] --topic TEXT}", "Have agents speak in turn, A first: your lines, or their own on a topic", 2, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			agents := args
			if !gateway.cmd.Flags().Changed("topic") {
				agents, request.Lines = args[:2], args[2:]
				if err := checkScript(ctx, gateway, request.Lines); err != nil {
					return err
				}
			}
			request.Agents, request.Staging = slices.Concat(agents, others), flags.staging
			return talkKind.start(ctx, gateway, flags, func(key string) (resource.Talk, error) { return gateway.StartTalk(ctx, request, key) })
		})
	cmd.ValidArgsFunction = completion(talkArguments)
	cmd.Long = cmd.Short + ".\n\nA talk has 2 to 8 agents. With --topic, every argument is an agent.\n" +
		"Without it, all that follows A and B is lines, and each further agent is named with --with."
	cmd.Example = "  gateway talk mira 하늘 'Any luck fishing?' '두 마리 잡았어.' --wait\n" +
		"  gateway talk mira 하늘 --with bo 'Tea?' '좋아.' 'Me too.'\n  gateway talk mira 하늘 bo --topic 'the harvest' --turns 9 --wait"
	cmd.Flags().StringVar(&request.Topic, "topic", "", "what their brains talk about, in place of lines")
	cmd.Flags().StringArrayVar(&others, "with", nil, "one more agent, who speaks after those before; repeat it for more")
	suggest(cmd, "with", otherAgents)
	cmd.Flags().IntVar(&request.Turns, "turns", 0, "the most turns of a talk on a topic, in all (default four for each agent)")
	cmd.Flags().BoolVar(&request.Aloud, "aloud", false, "have each relayed line also said in its speaker's world, for one command")
	cmd.Flags().Var((*seconds)(&request.AnswerTime), "answer-time", "how long an agent's own program has to accept, and for each turn (default 2m)")
	talkKind.declareStart(cmd, &flags)
	cmd.Flag("wait").Usage = "print each line as it is spoken, and fail unless the talk finished"
	return cmd
}

// checkScript keeps a third agent's name from being spoken in public as the first line.
func checkScript(ctx context.Context, gateway remote, lines []string) error {
	if len(lines) == 0 {
		return errors.New("give the lines to speak, or a --topic")
	}
	if cradle.Length(lines[0]) > nameLength {
		return nil
	}
	if agent, err := gateway.Agent(ctx, lines[0]); err == nil {
		return fmt.Errorf("the first line is the name of the agent %s: to have it take part, pass --with or --topic; to have the name spoken, add punctuation", agent.Name)
	}
	return nil // any other trouble shows when the talk is started
}

func talkArguments(p prompt) []string {
	if len(p.args) < 2 || p.cmd.Flags().Changed("topic") {
		return otherAgents(p)
	}
	return nil
}

// followTalk prints each line as it is spoken, and returns the talk at its end.
func followTalk(ctx context.Context, gateway remote, talk resource.Talk) (resource.Talk, error) {
	if !talk.State.Ended() {
		gateway.notice("Following talk " + talk.PublicID + ". Ctrl-C stops only the following.")
	}
	gap := ""
	show := func(text string) {
		if !gateway.json {
			_, _ = io.WriteString(gateway.cmd.OutOrStdout(), text) // a failure comes again when the end is printed
		}
	}
	ended, err := gateway.FollowTalk(ctx, talk.PublicID,
		func(line resource.Line) { show(display.TalkLine(line, talk.Agents)); gap = "\n" }, gateway.noticeLoss)
	if err != nil {
		return ended, fmt.Errorf("stopped following talk %s, which is not cancelled: %w", talk.PublicID, err)
	}
	show(gap)
	return ended, nil
}

func talksCommand() *cobra.Command {
	return talkKind.listCommand("List, show, answer and speak in talks",
		talkKind.answerCommand("accept", "Accept an invitation for an agent", (*client.Client).AcceptTalk),
		talkKind.answerCommand("decline", "Decline or leave a talk for an agent, which ends it", (*client.Client).DeclineTalk),
		turnCommand("say ID AGENT TEXT", "Take the turn of an agent whose brain is external", 3),
		turnCommand("pass ID AGENT", "Pass the turn of an agent whose brain is external", 2),
	)
}

// turnCommand makes a subcommand that speaks its third argument, or passes if it takes none.
func turnCommand(use, short string, arguments int) *cobra.Command {
	var line resource.NewLine
	cmd := clientCommand(use, short, arguments, arguments, func(ctx context.Context, gateway remote, args []string) error {
		if line.Agent, line.Pass = args[1], len(args) == 2; !line.Pass {
			line.Text = args[2]
		}
		talk, err := gateway.Speak(ctx, args[0], line)
		if err != nil {
			return err
		}
		return gateway.print(talk, display.Talk(talk))
	})
	cmd.Flags().IntVar(&line.Turn, "turn", 0, "the number of the turn, from 1; a repeat with it speaks once (default: the next)")
	return cmd
}
