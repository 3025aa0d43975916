package orchestrator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

const maxInviters = 1000

// checkPolicy tidies a policy, with label tidying each piece of text in it.
func checkPolicy(p *resource.Policy, label func(field, text string) (string, error)) (err error) {
	for i, game := range p.Games {
		if _, err := games.Lookup(game); err != nil {
			return resource.Invalid(fmt.Sprintf("policy.games[%d]", i), "%s", err)
		}
	}
	slices.Sort(p.Games)
	p.Games = slices.Compact(p.Games)
	if len(p.From) > maxInviters {
		return resource.Invalid("policy.from", "has %d entries; the most is %d", len(p.From), maxInviters)
	}
	for i := range p.From {
		if p.From[i], err = label(fmt.Sprintf("policy.from[%d]", i), p.From[i]); err != nil {
			return err
		}
	}
	if !slices.Contains([]string{"", resource.AcceptAuto, resource.AcceptAsk}, p.Accept) {
		return resource.Invalid("policy.accept", "must be auto or ask")
	}
	if !slices.Contains([]string{"", resource.AcceptAuto, resource.AcceptAsk, resource.TalksNever}, p.Talks) {
		return resource.Invalid("policy.talks", "must be auto, ask or never")
	}
	return nil
}

// Policy is the agent's policy, with the defaults filled in.
func (a *Agent) Policy() resource.Policy {
	p, accept := a.Profile.Policy, resource.AcceptAuto
	if p.Games == nil {
		p.Games = games.Names()
	}
	if p.From == nil {
		p.From = []string{resource.FromAnyone}
	}
	if a.Brain == resource.BrainExternal {
		accept = resource.AcceptAsk
	}
	p.Accept, p.Talks = cmp.Or(p.Accept, accept), cmp.Or(p.Talks, resource.AcceptAuto)
	return p
}

// MayBeInvitedBy reports whether the policy lets another agent invite this one. A stranger is nil.
func (a *Agent) MayBeInvitedBy(host *Agent) bool {
	return slices.ContainsFunc(a.Policy().From, func(entry string) bool {
		tag, isTag := strings.CutPrefix(entry, resource.TagPrefix)
		switch {
		case entry == resource.FromAnyone:
			return true
		case host == nil:
			return false
		case isTag:
			return host.HasTag(tag)
		default:
			return entry == resource.FromFleet || entry == host.ID || namesAgent(entry, host.Name)
		}
	})
}

// namesAgent reports whether an entry of a policy's list of inviters is this name, and not a word of the list's own.
func namesAgent(entry, name string) bool {
	special := entry == resource.FromAnyone || entry == resource.FromFleet || strings.HasPrefix(entry, resource.TagPrefix)
	return !special && resource.FoldName(entry) == resource.FoldName(name)
}
