package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

// The words that put a part of a policy back to its default.
const (
	allGames      = "all"
	defaultAccept = "default"
)

// policyFlags are the parts of a policy that a command line gives. A list that is not given is nil.
type policyFlags resource.Policy

func (f *policyFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.Games, "games", nil, `the games that it plays: a list such as chess,go, or all (the default), or "" for none`)
	flags.StringSliceVar(&f.From, "from", nil, `who may invite it: a list of names, tag:TAG, fleet or anyone (the default), or "" for nobody`)
	flags.StringVar(&f.Accept, "accept", "", "auto, ask, or default: ask for an external brain, and auto for any other")
	flags.StringVar(&f.Talks, "talks", "", "how it answers an invitation to a talk: auto (the default), ask or never")
	suggest(cmd, "talks", oneOf(resource.AcceptAuto, resource.AcceptAsk, resource.TalksNever))
	suggest(cmd, "games", oneOf(append(games.Names(), allGames)...))
	suggest(cmd, "from", inviters)
	suggest(cmd, "accept", oneOf(resource.AcceptAuto, resource.AcceptAsk, defaultAccept))
}

func (f *policyFlags) given() bool {
	return f.Games != nil || f.From != nil || f.Accept != "" || f.Talks != ""
}

func (f *policyFlags) applyTo(policy resource.Policy) resource.Policy {
	if slices.Equal(f.Games, []string{allGames}) {
		policy.Games = nil
	} else if f.Games != nil {
		policy.Games = f.Games
	}
	if f.From != nil {
		policy.From = f.From
	}
	if f.Accept == defaultAccept {
		policy.Accept = ""
	} else if f.Accept != "" {
		policy.Accept = f.Accept
	}
	policy.Talks = cmp.Or(f.Talks, policy.Talks)
	return policy
}

// withoutDefaults empties the parts of an agent's policy whose defaults can move. Sent back
// as shown, they would be pinned: an external agent that became a bot would still wait to be asked.
func withoutDefaults(agent resource.Agent) resource.Policy {
	policy := agent.Policy
	if slices.Equal(policy.Games, games.Names()) {
		policy.Games = nil
	}
	if (policy.Accept == resource.AcceptAsk) == (agent.Brain == resource.BrainExternal) {
		policy.Accept = ""
	}
	return policy
}
