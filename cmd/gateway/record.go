package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
)

var (
	matchFormats  = []string{"pgn", "sgf", "json"}
	recordFormats = append(matchFormats, "csv")
)

// recordCommand makes the subcommand that downloads a record in one of the formats.
func recordCommand(short, formatUsage string, formats []string, download func(*client.Client, context.Context, io.Writer, string, string) error) *cobra.Command {
	var format, path string
	cmd := clientCommand("record ID", short, 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		if gateway.json {
			format = "json"
		}
		if extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); slices.Contains(recordFormats, extension) {
			format = cmp.Or(format, extension)
		}
		write := func(w io.Writer) error { return download(gateway.Client, ctx, w, args[0], format) }
		if path != "" {
			return writeWhole(path, write)
		}
		return writeOut(gateway.cmd.OutOrStdout(), write)
	})
	cmd.Flags().StringVar(&format, "format", "", formatUsage+" (default: the file's extension, or else the game's own)")
	cmd.Flags().StringVarP(&path, "output", "o", "", "the file to write, whole or not at all (default: standard output)")
	suggest(cmd, "format", oneOf(formats...))
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}

// writeWhole replaces a file with all that write gives, or leaves it as it was.
func writeWhole(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a rename would replace the link or device itself
		return fmt.Errorf("%s is not a regular file; name one, or leave out -o and redirect the output", path)
	}
	reader, writer := io.Pipe()
	saved := make(chan error)
	go func() {
		err := atomic.WriteFile(path, reader)
		reader.Close()
		saved <- err
	}()
	err := write(writer)
	writer.CloseWithError(err)
	if unsaved := <-saved; unsaved != nil && (err == nil || errors.Is(err, io.ErrClosedPipe)) {
		return fmt.Errorf("write %s: %w", path, unsaved)
	}
	return err
}

// writeOut passes a record on byte for byte, except to a terminal, which its names must not steer.
func writeOut(out io.Writer, write func(io.Writer) error) error {
	if _, ok := terminal(out); !ok {
		return write(out)
	}
	var record strings.Builder
	err := write(&record)
	for line := range strings.Lines(record.String()) {
		fmt.Fprintln(out, display.Safe(strings.TrimSuffix(line, "\n")))
	}
	return err
}
