package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/games"
	"cradle-gateway/resource"
)

var matchKind = activityKind[resource.Match]{
	singular: "match", plural: resource.Matches,
	read: (*client.Client).Match, cancel: (*client.Client).CancelMatch, draw: display.Match,
	common:   func(match resource.Match) resource.Activity { return match.Activity },
	drawList: display.Matches,
	list: func(ctx context.Context, gateway *client.Client, filter resource.ActivityFilter, page resource.Page) (any, []resource.Match, *string, error) {
		list, err := gateway.FindMatches(ctx, filter, page)
		return list, list.Matches, list.NextCursor, err
	},
}

// gameHelp ends the help of a subcommand that takes a GAME.
var gameHelp = ".\n\nGAME is one of: " + strings.Join(games.Names(), ", ") + "."

func matchCommand() *cobra.Command {
	var request resource.NewMatch
	var flags startFlags
	cmd := clientCommand("match GAME A [B]", "Have A invite B, or one of the game's own characters, to a game", 2, 3,
		func(ctx context.Context, gateway remote, args []string) error {
			request.Game, request.Players, request.Staging = args[0], args[1:], flags.staging
			if (len(request.Players) == 2) == (request.Character != "") {
				return errors.New("name two players, or one player and a --character")
			}
			return matchKind.start(ctx, gateway, flags, func(key string) (resource.Match, error) { return gateway.StartMatch(ctx, request, key) })
		})
	cmd.Long = cmd.Short + gameHelp
	cmd.Example = "  gateway match chess mira 하늘 --pace 1s --wait\n  gateway match go mira --character any"
	cmd.Flags().StringVar(&request.Character, "character", "", "in place of B, a character in A's world: its ID, or "+resource.AnyCharacter)
	suggest(cmd, "character", oneOf(resource.AnyCharacter))
	matchKind.declareStart(cmd, &flags)
	playFlags(cmd, &request.Play)
	return cmd
}

// playFlags declares the flags that matches and tournaments share.
func playFlags(cmd *cobra.Command, play *resource.Play) {
	cmd.Flags().Var((*seconds)(&play.MoveTime), "move-time", "how long an external brain has for each move (default 2m)")
	cmd.Flags().Var((*seconds)(&play.InvitationTime), "invitation-time", "how long a player that is asked has to accept (default 2m)")
	cmd.Flags().Var(optional[uint64]{&play.Seed}, "seed", "makes the bots' choices repeatable (default: a random one)")
}

func matchesCommand() *cobra.Command {
	return matchKind.listCommand("List, show, answer and play matches",
		matchKind.answerCommand("accept", "Accept an invitation for an agent", (*client.Client).Accept),
		matchKind.answerCommand("decline", "Decline an invitation for an agent", (*client.Client).Decline),
		matchKind.answerCommand("resign", "Give a match up for an agent", (*client.Client).Resign),
		moveCommand(),
		recordCommand("Write a match's record", "pgn (chess), sgf (go) or json", matchFormats, (*client.Client).MatchRecord),
	)
}
