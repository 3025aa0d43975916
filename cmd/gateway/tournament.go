package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/pairing"
	"cradle-gateway/resource"
)

var tournamentKind = activityKind[resource.Tournament]{
	singular: "tournament", plural: resource.Tournaments,
	read: (*client.Client).Tournament, cancel: (*client.Client).CancelTournament, draw: display.Tournament, follow: followTournament,
	common:   func(tournament resource.Tournament) resource.Activity { return tournament.Activity },
	drawList: display.Tournaments,
	list: func(ctx context.Context, gateway *client.Client, filter resource.ActivityFilter, page resource.Page) (any, []resource.Tournament, *string, error) {
		list, err := gateway.FindTournaments(ctx, filter, page)
		return list, list.Tournaments, list.NextCursor, err
	},
}

func tournamentCommand() *cobra.Command {
	var request resource.NewTournament
	var start startFlags
	cmd := clientCommand("tournament GAME [PLAYER...]", "Start a tournament among named or tagged agents", 1, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			request.Game, request.Players, request.Staging = args[0], args[1:], start.staging
			if request.DryRun {
				return forecast(ctx, gateway, request)
			}
			return tournamentKind.start(ctx, gateway, start, func(key string) (resource.Tournament, error) {
				return gateway.StartTournament(ctx, request, key)
			})
		})
	cmd.Long = cmd.Short + gameHelp + "\nThe players are seeded in the order given. Tagged agents follow, the highest rated first."
	cmd.Example = "  gateway tournament chess mira juno 하늘 --games 2 --wait\n" +
		"  gateway tournament go --tag club --format swiss --rounds 5 --venue world --dry-run"
	flags := cmd.Flags()
	flags.StringVar(&request.Format, "format", "round_robin", "round_robin, swiss or knockout")
	suggest(cmd, "format", oneOf(pairing.RoundRobin, pairing.Swiss, pairing.Knockout))
	tagFlag(cmd, &request.Tags, "tag", "enter every agent with this tag; repeat it for more")
	flags.StringVar(&request.Name, "name", "", "a name for lists and records")
	flags.Var(optional[int]{&request.Games}, "games", "how many a pair plays in a round robin, or a tie lasts in a knockout (default 1)")
	flags.Var(optional[int]{&request.Rounds}, "rounds", "the length of a Swiss (default: log2 of the entrants, rounded up)")
	flags.Var(optional[int]{&request.Parallel}, "parallel", "the most games that run at once (default: half the entrants)")
	flags.BoolVar(&request.DryRun, "dry-run", false, "start nothing: forecast the finishing time and each ID's spend, and fail unless it fits")
	tournamentKind.declareStart(cmd, &start)
	playFlags(cmd, &request.Play)
	return cmd
}

func forecast(ctx context.Context, gateway remote, request resource.NewTournament) error {
	outlook, err := gateway.Forecast(ctx, request)
	if err != nil {
		return err
	}
	if err := gateway.print(outlook, display.Forecast(outlook, request.Venue)); err != nil || outlook.Fits {
		return err
	}
	return errors.New("the tournament does not fit the day's budget: " + outlook.Detail)
}

func tournamentsCommand() *cobra.Command {
	return tournamentKind.listCommand("List, follow and manage tournaments",
		gamesCommand(),
		tournamentKind.changeCommand("pause", "Let a tournament's running games end, and start no more", (*client.Client).PauseTournament),
		tournamentKind.changeCommand("resume", "Let a paused tournament go on", (*client.Client).ResumeTournament),
		clientCommand("withdraw ID AGENT", "Take an entrant out; it forfeits the games that it has not finished", 2, 2, withdraw),
		recordCommand("Write a tournament's games or standings", "pgn (chess), sgf (go), json, or csv for the standings", recordFormats, (*client.Client).TournamentRecord),
	)
}

func gamesCommand() *cobra.Command {
	var page resource.Page
	cmd := clientCommand("games ID", "List a tournament's pairings and results", 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		list, err := gateway.Games(ctx, args[0], page)
		if err != nil {
			return err
		}
		return gateway.printPage(list, display.Pairings(list.Games), list.NextCursor)
	})
	pageFlags(cmd, &page)
	return cmd
}

func withdraw(ctx context.Context, gateway remote, args []string) error {
	tournament, err := gateway.Withdraw(ctx, args[0], args[1])
	if err != nil {
		return err
	}
	return gateway.print(tournament, display.Tournament(tournament))
}
