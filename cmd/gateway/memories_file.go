package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/orchestrator/memories"
	"cradle-gateway/resource"
)

func revisionArguments(args []string) ([]int, error) {
	return memories.ParseRevisions("each revision", args)
}

func exportMemoriesCommand() *cobra.Command {
	var asText bool
	var path string
	cmd := clientCommand("export AGENT REVISION...", "Export one to six memories as a "+cradle.ReturnFormat+" file, or as text", 2, anyNumber,
		func(ctx context.Context, gateway remote, args []string) error {
			revisions, err := revisionArguments(args[1:])
			if err != nil {
				return err
			}
			format := resource.ExportFile
			if asText || !gateway.json && strings.EqualFold(filepath.Ext(path), ".txt") {
				format = resource.ExportText
			}
			write := func(w io.Writer) error { return gateway.ExportMemories(ctx, w, args[0], format, revisions...) }
			if path != "" {
				return writeWhole(path, write)
			}
			return writeOut(gateway.cmd.OutOrStdout(), write)
		})
	cmd.Example = "  gateway memories export mira 3 5 8 -o mira.json\n  gateway memories export mira 8 --text"
	cmd.Flags().BoolVar(&asText, "text", false, "write text to paste into a conversation (default: only for a .txt file)")
	cmd.Flags().StringVarP(&path, "output", "o", "", "the file to write, whole or not at all (default: standard output)")
	cmd.MarkFlagsMutuallyExclusive("text", "json")
	return cmd
}

// fileReport is what verify tells a script.
type fileReport struct {
	AgentID  string            `json:"agent_id"`
	Verified bool              `json:"verified"`
	Memories []resource.Memory `json:"memories"`
}

func verifyMemoriesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "verify [FILE]", Short: "Check an exported file, or standard input, without a gateway or a network", Args: countArgs(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			return explain(verifyFile(remote{cmd: cmd, json: asJSON}, args), "")
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func verifyFile(out remote, args []string) error {
	name, source := "the input", out.cmd.InOrStdin()
	if _, typed := terminal(source); len(args) == 0 && typed {
		return usageError(out.cmd)
	} else if len(args) == 1 && args[0] != "-" {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		name, source = args[0], file
	}
	records, err := cradle.ReadReturnFile(source)
	if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	report := fileReport{AgentID: records[0].AgentID, Verified: true}
	var problems []string
	for _, record := range records {
		if report.Memories = append(report.Memories, memories.Show(record)); record.Verdict != cradle.Verified {
			report.Verified, problems = false, append(problems, fmt.Sprintf("revision %d: %s", record.Revision, record.Problem))
		}
	}
	if err := out.print(report, display.Memories(report.Memories, "")); err != nil {
		return err
	} else if !report.Verified {
		return errors.New(name + " failed verification: " + strings.Join(problems, "; "))
	}
	out.notice("The file is consistent, and of the one ID " + report.AgentID + ". That does not prove who wrote it.")
	return nil
}
