package main

import (
	"context"

	"github.com/spf13/cobra"

	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func leaderboardCommand() *cobra.Command {
	var page resource.Page
	cmd := clientCommand("leaderboard GAME", "Rank the agents by their ratings at a game", 1, 1,
		func(ctx context.Context, gateway remote, args []string) error {
			board, err := gateway.Leaderboard(ctx, args[0], page)
			if err != nil {
				return err
			}
			return gateway.printPage(board, display.Leaderboard(board), board.NextCursor)
		})
	cmd.Long = cmd.Short + gameHelp + "\nThe true strength is within the ± (two deviations) 95 times in 100. The order goes by the low end."
	pageFlags(cmd, &page)
	return cmd
}
