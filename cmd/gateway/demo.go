package main

import (
	"github.com/spf13/cobra"

	"cradle-gateway/demo"
)

func newDemoCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show a busy sample fleet in a sandbox; needs nothing installed and keeps nothing",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), listen, cmd.OutOrStdout()) },
	}
	listenFlag(cmd.Flags(), &listen)
	return cmd
}
