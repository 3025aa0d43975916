package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"cradle-gateway/display"
	"cradle-gateway/resource"
)

func brainsCommand() *cobra.Command {
	return clientCommand("brains", "List the brains that an agent can be given", 0, 0, func(ctx context.Context, gateway remote, _ []string) error {
		list, err := gateway.Brains(ctx)
		if err != nil {
			return err
		}
		return gateway.print(list, display.Brains(list.Brains))
	})
}

func usageCommand() *cobra.Command {
	return clientCommand("usage", "Show the calls and tokens asked of language models, and the caps", 0, 0, func(ctx context.Context, gateway remote, _ []string) error {
		usage, err := gateway.Usage(ctx)
		if err != nil {
			return err
		}
		return gateway.print(usage, display.Usage(usage))
	})
}

func adviceCommand() *cobra.Command {
	return clientCommand("advice [AGENT]", "Show how often advice was taken, and how often ignored advice proved right", 0, 1,
		func(ctx context.Context, gateway remote, args []string) (err error) {
			var report resource.AdviceReport
			if len(args) == 0 {
				report, err = gateway.FleetAdvice(ctx)
			} else {
				report, err = gateway.Advice(ctx, args[0])
			}
			if err != nil {
				return err
			}
			return gateway.print(report, display.Advice(report))
		})
}

func journalCommand() *cobra.Command {
	var filter resource.JournalFilter
	var page resource.Page
	cmd := clientCommand("journal AGENT [WORDS...]", "List or search what an agent did, heard and played, newest first", 1, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			filter.Search = strings.Join(args[1:], " ")
			journal, err := gateway.Journal(ctx, args[0], filter, page)
			if err != nil {
				return err
			}
			drawn := orNoneFit(display.Journal(journal.Entries), len(journal.Entries), filter.Search != "" || filter.Kinds != nil)
			return gateway.printPage(journal, drawn, journal.NextCursor)
		})
	cmd.Long = cmd.Short + ".\n\nAn entry must have all the words. Verbs, games, goods and places are found by their Korean and their English names."
	cmd.Example = "  gateway journal mira\n  gateway journal mira gather herb\n  gateway journal 하늘 낚시 --kind said,heard"
	choicesFlag(cmd, &filter.Kinds, "kind", resource.JournalKinds, "only entries of these kinds")
	pageFlags(cmd, &page)
	return cmd
}
