package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// envFlag declares a flag that falls back on the variable env, and then on fallback.
// Help shows only the fallback, since the variable may hold a password.
func envFlag(flags *pflag.FlagSet, target *string, name, env, fallback, usage string) {
	flags.StringVar(target, name, fallback, fmt.Sprintf("%s [$%s]", usage, env))
	if value := os.Getenv(env); value != "" {
		*target = value
	}
}

// seconds is a flag that takes a duration such as 10m, or a number of seconds as the API does.
type seconds float64

func (s *seconds) Set(text string) error {
	length, err := time.ParseDuration(text)
	if _, notNumber := strconv.ParseFloat(text, 64); notNumber == nil {
		length, err = time.ParseDuration(text + "s")
	}
	if err != nil || length < 0 {
		return errors.New("must be a length of time, such as 90, 1.5s or 10m")
	}
	*s = seconds(length.Seconds())
	return nil
}

func (s *seconds) String() string { return fmt.Sprint(float64(*s)) }

func (*seconds) Type() string { return "duration" }

// whole rounds up to whole seconds. It is nil unless the flag was given.
func (s *seconds) whole(flag *pflag.Flag) *int {
	if !flag.Changed {
		return nil
	}
	return new(int(math.Ceil(float64(*s))))
}

// choices is a flag that gathers values from a fixed set, given one by one or with commas between.
type choices[T ~string] struct {
	target *[]T
	known  []T
}

func choicesFlag[T ~string](cmd *cobra.Command, target *[]T, name string, known []T, usage string) {
	cmd.Flags().Var(choices[T]{target, known}, name, usage+": "+strings.Join(texts(known), ", "))
	suggest(cmd, name, oneOf(known...))
}

func (c choices[T]) Set(text string) error {
	for choice := range strings.SplitSeq(text, ",") {
		if !slices.Contains(c.known, T(choice)) {
			return errors.New("must be one of: " + strings.Join(texts(c.known), ", "))
		}
		*c.target = append(*c.target, T(choice))
	}
	return nil
}

func (c choices[T]) String() string { return strings.Join(texts(*c.target), ",") }

func (choices[T]) Type() string { return "strings" }

func texts[T ~string](values []T) []string {
	return each(values, func(value T) string { return string(value) })
}

// tagFlag declares a flag for tags that are in use in the fleet.
func tagFlag(cmd *cobra.Command, target *[]string, name, usage string) {
	cmd.Flags().StringSliceVar(target, name, nil, usage)
	suggest(cmd, name, fleetTags)
}

// optional is a flag for a whole number that stays nil unless it is given, so that 0 reaches the gateway as 0.
type optional[T int | uint64] struct{ target **T }

func (o optional[T]) Set(text string) error {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil || T(number) < 0 {
		return errors.New("must be a whole number, and not negative")
	}
	*o.target = new(T(number))
	return nil
}

func (o optional[T]) String() string {
	if *o.target == nil {
		return ""
	}
	return fmt.Sprint(**o.target)
}

func (optional[T]) Type() string { return "int" }
