package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/display"
	"cradle-gateway/games"
)

// completionPatience is how long a press of Tab may wait for the gateway.
var completionPatience = 2 * time.Second

// prompt is a command line that is being typed.
type prompt struct {
	context.Context
	cmd *cobra.Command
	// args are the arguments before word, which is the one to complete.
	args []string
	word string
}

// completer gives the values that may stand at a prompt, each with an optional tab and description.
// They need not begin with the word. If the gateway cannot be asked, there are none, and no complaint.
type completer func(prompt) []string

// asking makes a completer of one that needs the gateway.
func asking(ask func(prompt, *client.Client) []string) completer {
	return func(p prompt) []string {
		gateway, _, err := connect(p.cmd)
		if err != nil {
			return nil
		}
		return ask(p, gateway)
	}
}

func oneOf[T ~string](values ...T) completer { return func(prompt) []string { return texts(values) } }

func described(value, description string) string {
	return cobra.CompletionWithDesc(value, display.Safe(description))
}

func each[T any](items []T, text func(T) string) (all []string) {
	for _, item := range items {
		all = append(all, text(item))
	}
	return all
}

func completion(complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
		defer cancel()
		var offers []cobra.Completion
		directive := cobra.ShellCompDirectiveNoFileComp
		for _, offer := range complete(prompt{ctx, cmd, args, word}) {
			value, _, _ := strings.Cut(offer, "\t")
			if !strings.HasPrefix(value, word) || display.Safe(value) != value {
				continue
			}
			if offers = append(offers, offer); strings.HasSuffix(value, "=") {
				directive |= cobra.ShellCompDirectiveNoSpace
			}
		}
		return offers, directive
	}
}

// suggest has the shell complete a flag's value, or in a list with commas its last entry.
func suggest(cmd *cobra.Command, flag string, complete completer) {
	listed := slices.Contains([]string{"stringSlice", "strings"}, cmd.Flag(flag).Value.Type())
	_ = cmd.RegisterFlagCompletionFunc(flag, completion(func(p prompt) []string { // the flag is there, as just read
		before := ""
		if listed {
			last := strings.LastIndex(p.word, ",") + 1
			before, p.word = p.word[:last], p.word[last:]
		}
		return each(complete(p), func(offer string) string { return before + offer })
	}))
}

// completePaths has the shell offer files and folders for the flags that take one, and nowhere else.
func completePaths(cmd *cobra.Command) {
	cmd.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for flag, directive := range map[string]cobra.ShellCompDirective{
		"config": cobra.ShellCompDirectiveDefault, "output": cobra.ShellCompDirectiveDefault, "data-dir": cobra.ShellCompDirectiveFilterDirs,
	} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(nil, directive)) // most have no such flag
	}
	for _, child := range cmd.Commands() {
		completePaths(child)
	}
}

// byPlaceholder completes an argument by what stands in its place in the subcommand's usage line.
func byPlaceholder(p prompt) []string {
	placeholders := strings.Fields(p.cmd.Use)[1:]
	at := min(len(p.args), len(placeholders)-1)
	if at < 0 || at < len(p.args) && !strings.Contains(placeholders[at], "...") {
		return nil
	}
	switch strings.Trim(placeholders[at], "[].") {
	case "AGENT", "PLAYER", "A", "B":
		return otherAgents(p)
	case "TAG":
		return fleetTags(p)
	case "GAME":
		return games.Names()
	case "COMMAND_ID":
		return commandIDs(p)
	case "PENDING_ID":
		return pendingIDs(p)
	case "TOKEN_ID":
		return tokenIDs(p)
	case "ID":
		return idsOfKind(p, p.cmd.Parent().Name())
	default:
		return nil
	}
}

// otherAgents leaves out those that are among the arguments.
func otherAgents(p prompt) []string {
	return slices.DeleteFunc(agentNames(p), func(name string) bool { return slices.Contains(p.args, name) })
}

func whyArguments(p prompt) []string {
	switch {
	case len(p.args) == 0 && p.word == "": // IDs would bury the names
		return agentNames(p)
	case len(p.args) == 0:
		return append(agentNames(p), activityIDs(p)...)
	case len(p.args) == 1:
		return commandIDs(p)
	default:
		return nil
	}
}

func sendArguments(p prompt) []string {
	if len(p.args) == 0 && !selects(p.cmd) {
		return agentNames(p)
	}
	_, words := splitRecipient(p.cmd, p.args)
	if len(words) == 0 {
		return cradle.Verbs()
	}
	return verbArguments(p, words[0], words[1:])
}

func moveArguments(p prompt) []string {
	if len(p.args) < 2 {
		return byPlaceholder(p)
	}
	return verbArguments(p, cradle.VerbGameMove, append([]string{"match="}, p.args[2:]...))
}

// verbArguments gives name= for each of a verb's arguments that is not among the pairs, or after name= its values.
func verbArguments(p prompt, verb string, pairs []string) (offers []string) {
	for _, arg := range cradle.ArgumentsOf(verb) {
		lead := arg.Name + "="
		switch {
		case slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, lead) }):
		case !strings.HasPrefix(p.word, lead):
			offers = append(offers, lead)
		default:
			offers = append(offers, each(arg.Choices(), func(choice string) string { return lead + choice })...)
		}
	}
	return offers
}
