package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

const maxSandboxAgents = 10_000

type sandboxFlags struct {
	listen, dialect, onReload string
	agents, perWorld          int
	newWorld                  bool
	faultOps                  []string
	options                   sandbox.Options
	faults                    sandbox.Faults
}

func newSandboxCommand() *cobra.Command {
	var f sandboxFlags
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run an offline stand-in for Cradle, for rehearsals",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8301", "address to serve on")
	flags.IntVar(&f.agents, "agents", 6, "sample IDs to create")
	flags.IntVar(&f.perWorld, "per-world", 2, "IDs that share one browser world")
	flags.BoolVar(&f.newWorld, "new-world", false, "make the last world NEW-style, with fewer verbs")
	flags.StringVar(&f.dialect, "dialect", "plain", "guesses at unstated shapes: plain or nested")
	flags.Uint64Var(&f.options.Seed, "seed", 1, "the same seed gives the same IDs and keys")
	flags.DurationVar(&f.options.Tick, "tick", 5*time.Second, "time between a runtime's uploads")
	flags.DurationVar(&f.options.Jitter, "jitter", 0, "each tick comes up to this late")
	flags.DurationVar(&f.options.Skew, "skew", 0, "the sandbox's clock minus this machine's")
	flags.StringVar(&f.onReload, "on-reload", "cancel", "what a reload or session change does to unfinished commands: cancel, forget or hang")
	flags.IntVar(&f.options.SessionCommands, "session-commands", 300, "commands between session changes; -1 for none")
	flags.DurationVar(&f.faults.Latency, "latency", 0, "time added to each call")
	flags.Float64Var(&f.faults.LoseRequest, "lose-request", 0, "chance, 0 to 1, that a request is lost")
	flags.Float64Var(&f.faults.LoseReply, "lose-reply", 0, "chance that a reply is lost")
	flags.Float64Var(&f.faults.ServerError, "server-error", 0, "chance of a 5xx")
	flags.Float64Var(&f.faults.Throttle, "throttle", 0, "chance of a 429 that no limit called for")
	flags.StringSliceVar(&f.faultOps, "fault-ops", nil, "limit the faults to these calls: observe, actions, results, release, me, capabilities, records, save, persona")
	flags.BoolVar(&f.faults.Hang, "hang", false, "a lost message hangs instead of closing the connection")
	flags.BoolVar(&f.faults.EchoKey, "echo-key", false, "errors quote the caller's key")
	return cmd
}

func (f *sandboxFlags) run(cmd *cobra.Command) error {
	box, err := f.build()
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: box.Handler(), ReadHeaderTimeout: 10 * time.Second}
	// Close, not Shutdown: a hanging call never ends, and a sandbox has nothing to save.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if _, err := cmd.OutOrStdout().Write(f.banner(box, "http://"+listener.Addr().String())); err != nil {
		return errors.Join(err, listener.Close())
	}
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (f *sandboxFlags) build() (*sandbox.Sandbox, error) {
	for _, op := range f.faultOps {
		f.faults.Ops = append(f.faults.Ops, cradle.Op(op))
	}
	switch {
	case f.agents < 0 || f.agents > maxSandboxAgents:
		return nil, fmt.Errorf("--agents must be from 0 to %d", maxSandboxAgents)
	case f.perWorld < 1:
		return nil, errors.New("--per-world must be at least 1")
	case f.options.Tick < time.Millisecond:
		return nil, errors.New("--tick must be at least 1ms")
	case f.options.Jitter < 0:
		return nil, errors.New("--jitter must not be negative")
	}
	if err := cmp.Or(
		chooseByName(&f.options.Dialect, "--dialect", f.dialect, sandbox.Dialects),
		chooseByName(&f.options.OnReload, "--on-reload", f.onReload, sandbox.ReloadEffects),
		f.faults.Validate(),
	); err != nil {
		return nil, err
	}
	box := sandbox.New(f.options)
	box.SetFaults("", f.faults)
	worlds := sandbox.SampleWorlds(f.agents, f.perWorld)
	for i, characters := range worlds {
		kind := sandbox.Original
		if f.newWorld && i == len(worlds)-1 {
			kind = sandbox.NewStyle
		}
		box.AddWorld(time.Now(), kind, characters...)
	}
	return box, nil
}

func chooseByName[T fmt.Stringer](chosen *T, flag, name string, choices []T) error {
	for _, choice := range choices {
		if choice.String() == name {
			*chosen = choice
			return nil
		}
	}
	return fmt.Errorf("%s must be one of %v", flag, choices)
}

func (f *sandboxFlags) banner(box *sandbox.Sandbox, url string) []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "Sandbox, not the real Cradle, at %s (dialect %s, tick %s). It keeps nothing.\n\n", url, f.options.Dialect, f.options.Tick)
	// The name goes last, because Korean letters are wider than tabwriter counts them.
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WORLD\tSANDBOX KEY\tNAME")
	for _, account := range box.Accounts() {
		fmt.Fprintf(table, "%d\t%s\t%s\n", account.World, account.Key, account.Name)
	}
	_ = table.Flush() // a buffer takes every write
	fmt.Fprintf(&text, "\nPoint a gateway at it:  gateway serve --cradle %s\nList its switches:      curl %[1]s/\n", url)
	return text.Bytes()
}
