package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

// activityKind is what the subcommands for talks and for matches differ in.
type activityKind[T any] struct {
	singular string
	plural   resource.Kind
	read     func(*client.Client, context.Context, string, time.Duration) (T, error)
	cancel   func(*client.Client, context.Context, string) (T, error)
	list     func(context.Context, remote, resource.Page) error
	common   func(T) resource.Activity
	draw     func(T) string
}

// activityStart starts an activity from a subcommand's arguments.
type activityStart[T any] func(ctx context.Context, gateway remote, args []string, staging resource.Staging, idempotencyKey string) (T, error)

// startCommand makes the subcommand that starts one, such as `talk`.
func (k activityKind[T]) startCommand(use, short string, least, most int, start activityStart[T]) *cobra.Command {
	var (
		venue, key string
		pace       seconds
		wait       bool
	)
	cmd := clientCommand(use, short, least, most, func(ctx context.Context, gateway remote, args []string) error {
		key = cmp.Or(key, uuid.NewString())
		activity, err := start(ctx, gateway, args, resource.Staging{Venue: resource.Venue(venue), Pace: float64(pace)}, key)
		if err != nil {
			return unconfirmed(err, "idempotency-key", key)
		}
		return k.report(ctx, gateway, activity, wait, true)
	})
	cmd.Flags().StringVar(&venue, "venue", "", "world (in Cradle), gateway (not in Cradle) or auto (default auto)")
	cmd.Flags().Var(&pace, "pace", "the least time between turns")
	cmd.Flags().StringVar(&key, "idempotency-key", "", "a repeat with the same key starts nothing new (default: a new one)")
	k.waitFlag(cmd, &wait)
	return cmd
}

// listCommand makes the subcommand that lists, shows and cancels them, such as `talks`.
func (k activityKind[T]) listCommand() *cobra.Command {
	lister := func(use, short string) *cobra.Command {
		var page resource.Page
		cmd := clientCommand(use, short, 0, 0, func(ctx context.Context, gateway remote, _ []string) error {
			return k.list(ctx, gateway, page)
		})
		pageFlags(cmd, &page)
		return cmd
	}
	var wait bool
	show := clientCommand("show ID", "Show a "+k.singular, 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		activity, err := k.read(gateway.Client, ctx, args[0], 0)
		if err != nil {
			return err
		}
		return k.report(ctx, gateway, activity, wait, wait)
	})
	k.waitFlag(show, &wait)
	cancel := clientCommand("cancel ID", "End a "+k.singular+" early", 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		activity, err := k.cancel(gateway.Client, ctx, args[0])
		if err != nil {
			return err
		}
		return gateway.print(activity, k.draw(activity))
	})

	plural := string(k.plural)
	cmd := lister(plural, "List, show and cancel "+plural)
	cmd.AddCommand(lister("list", "List "+plural+", newest first"), show, cancel)
	return cmd
}

func (k activityKind[T]) waitFlag(cmd *cobra.Command, wait *bool) {
	cmd.Flags().BoolVar(wait, "wait", false, "wait until the "+k.singular+" ends, and fail unless it finished")
}

// report prints an activity, after its end if wait is set. With judge, a bad end is an error.
func (k activityKind[T]) report(ctx context.Context, gateway remote, activity T, wait, judge bool) error {
	id := k.common(activity).PublicID
	if wait {
		var err error
		activity, err = awaitEnd(ctx, gateway, k.singular+" "+id, activity,
			func(a T) bool { return k.common(a).State.Ended() },
			func() (T, error) { return k.read(gateway.Client, ctx, id, longPoll) })
		if err != nil {
			return err
		}
	}
	if err := gateway.print(activity, k.draw(activity)); err != nil {
		return err
	}
	if end := k.common(activity); judge && end.State.Ended() && end.State != resource.Finished {
		return fmt.Errorf("%s %s ended as %s", k.singular, id, display.State(end))
	}
	return nil
}
