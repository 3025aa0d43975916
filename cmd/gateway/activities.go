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

// activityKind is what the subcommands for talks, matches and tournaments differ in.
type activityKind[T any] struct {
	singular string
	plural   resource.Kind
	read     func(*client.Client, context.Context, string, time.Duration) (T, error)
	cancel   func(*client.Client, context.Context, string) (T, error)
	// list reads a page, and gives it as the API does and as its parts.
	list     func(context.Context, *client.Client, resource.ActivityFilter, resource.Page) (reply any, entries []T, next *string, err error)
	drawList func([]T) string
	common   func(T) resource.Activity
	draw     func(T) string
	// follow, if it is set, waits for the end in place of a silent long poll.
	follow func(context.Context, remote, T) (T, error)
	// drawEnd, if it is set, stands for draw after follow has printed the rest.
	drawEnd func(T) string
}

// startFlags are the flags of every subcommand that starts an activity.
type startFlags struct {
	staging        resource.Staging
	idempotencyKey string
	wait           bool
}

func (k activityKind[T]) declareStart(cmd *cobra.Command, flags *startFlags) {
	cmd.Flags().StringVar((*string)(&flags.staging.Venue), "venue", "", "world (in Cradle), gateway (not in Cradle) or auto (default auto)")
	suggest(cmd, "venue", oneOf(resource.VenueAuto, resource.VenueWorld, resource.VenueGateway))
	cmd.Flags().Var((*seconds)(&flags.staging.Pace), "pace", "the least time between turns")
	cmd.Flags().StringVar(&flags.idempotencyKey, "idempotency-key", "", "a repeat with the same key starts nothing new (default: a new one)")
	k.waitFlag(cmd, &flags.wait)
}

// start has create start one under an idempotency key, and reports it.
func (k activityKind[T]) start(ctx context.Context, gateway remote, flags startFlags, create func(idempotencyKey string) (T, error)) error {
	key := cmp.Or(flags.idempotencyKey, uuid.NewString())
	activity, err := create(key)
	if err != nil {
		return unconfirmed(err, "idempotency-key", key)
	}
	return k.report(ctx, gateway, activity, flags.wait, true)
}

// listCommand makes the subcommand that lists, shows and cancels them, such as `talks`, with any more that the kind has.
func (k activityKind[T]) listCommand(short string, more ...*cobra.Command) *cobra.Command {
	var wait bool
	show := clientCommand("show ID", "Show a "+k.singular, 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		activity, err := k.read(gateway.Client, ctx, args[0], 0)
		if err != nil {
			return err
		}
		return k.report(ctx, gateway, activity, wait, wait)
	})
	k.waitFlag(show, &wait)

	plural := string(k.plural)
	cmd := k.lister(plural, short)
	cmd.AddCommand(k.lister("list", "List "+plural+", newest first"), show, k.changeCommand("cancel", "End a "+k.singular+" early", k.cancel))
	cmd.AddCommand(more...)
	return cmd
}

func (k activityKind[T]) lister(use, short string) *cobra.Command {
	var filter resource.ActivityFilter
	var page resource.Page
	cmd := clientCommand(use, short, 0, 0, func(ctx context.Context, gateway remote, _ []string) error {
		reply, entries, next, err := k.list(ctx, gateway.Client, filter, page)
		if err != nil {
			return err
		}
		return gateway.printPage(reply, orNoneFit(k.drawList(entries), len(entries), filter.States != nil || filter.Agent != ""), next)
	})
	choicesFlag(cmd, &filter.States, "state", resource.ActivityStates, "only those in one of these states")
	cmd.Flags().StringVar(&filter.Agent, "agent", "", "only those that this agent takes part in")
	suggest(cmd, "agent", agentNames)
	pageFlags(cmd, &page)
	return cmd
}

// changeCommand makes a subcommand that does something to one, and prints it.
func (k activityKind[T]) changeCommand(name, short string, change func(*client.Client, context.Context, string) (T, error)) *cobra.Command {
	return clientCommand(name+" ID", short, 1, 1, func(ctx context.Context, gateway remote, args []string) error {
		activity, err := change(gateway.Client, ctx, args[0])
		if err != nil {
			return err
		}
		return gateway.print(activity, k.draw(activity))
	})
}

// answerCommand makes a subcommand that gives one agent's answer.
func (k activityKind[T]) answerCommand(name, short string, tell func(*client.Client, context.Context, string, resource.Answer) (T, error)) *cobra.Command {
	var reason string
	cmd := clientCommand(name+" ID AGENT", short, 2, 2, func(ctx context.Context, gateway remote, args []string) error {
		activity, err := tell(gateway.Client, ctx, args[0], resource.Answer{Agent: args[1], Reason: reason})
		if err != nil {
			return err
		}
		return gateway.print(activity, k.draw(activity))
	})
	cmd.Flags().StringVar(&reason, "reason", "", "why; the "+k.singular+" keeps it if an invitation is turned down")
	return cmd
}

func (k activityKind[T]) waitFlag(cmd *cobra.Command, wait *bool) {
	cmd.Flags().BoolVar(wait, "wait", false, "wait until the "+k.singular+" ends, and fail unless it finished")
}

// report prints an activity, after its end if wait is set. With judge, a bad end is an error.
func (k activityKind[T]) report(ctx context.Context, gateway remote, activity T, wait, judge bool) error {
	id, draw := k.common(activity).PublicID, k.draw
	if wait && k.drawEnd != nil {
		draw = k.drawEnd
	}
	if wait {
		var err error
		if k.follow != nil {
			activity, err = k.follow(ctx, gateway, activity)
		} else {
			activity, err = awaitEnd(ctx, gateway, k.singular+" "+id, activity,
				func(a T) bool { return k.common(a).State.Ended() },
				func() (T, error) { return k.read(gateway.Client, ctx, id, longPoll) })
		}
		if err != nil {
			return err
		}
	}
	if err := gateway.print(activity, draw(activity)); err != nil {
		return err
	}
	if end := k.common(activity); judge && end.State.Ended() && end.State != resource.Finished {
		return fmt.Errorf("%s %s ended as %s", k.singular, id, display.State(end))
	}
	return nil
}
