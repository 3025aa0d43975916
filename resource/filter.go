package resource

import (
	"slices"
	"strings"

	"cradle-gateway/cradle"
)

// AgentFilter picks agents. One must fit every field that is given, and any entry of a list.
type AgentFilter struct {
	// Search is part of a name, or the start of a public_id.
	Search string       `query:"q"`
	Tags   []string     `query:"tag"`
	States []AgentState `query:"state"`
	Brains []string     `query:"brain"`
}

// Check refuses a filter that no agent could fit.
func (f AgentFilter) Check() error { return CheckChoices("state", f.States, AgentStates) }

// Matches reports whether the agent fits.
func (f AgentFilter) Matches(a Agent) bool {
	search := FoldName(f.Search)
	return allows(f.States, a.State) && allows(f.Brains, a.Brain) && (len(f.Tags) == 0 || ShareTag(a.Tags, f.Tags)) &&
		(search == "" || strings.Contains(FoldName(a.Name), search) || len(search) >= shortestIDSearch && strings.HasPrefix(a.PublicID, search))
}

// shortestIDSearch keeps a search for "abe" from finding a UUID.
const shortestIDSearch = 8

// ShareTag reports whether two lists have a tag in common. Tags are compared as names are.
func ShareTag(some, others []string) bool {
	return slices.ContainsFunc(some, func(tag string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return tag == other || FoldName(tag) == FoldName(other) })
	})
}

// CommandFilter picks commands, in the way of an AgentFilter.
type CommandFilter struct {
	Phases []cradle.Phase `query:"phase"`
	Verbs  []string       `query:"verb"`
}

// Check refuses a filter that no command could fit.
func (f CommandFilter) Check() error { return CheckChoices("phase", f.Phases, cradle.Phases) }

// Matches reports whether the command fits.
func (f CommandFilter) Matches(c Command) bool {
	return allows(f.Phases, c.Phase) && allows(f.Verbs, c.Verb)
}

// ActivityFilter picks talks, matches or tournaments, in the way of an AgentFilter.
type ActivityFilter struct {
	States []ActivityState `query:"state"`
	// Agent is the name or public_id of one who takes part.
	Agent string `query:"agent"`
}

// Check refuses a filter that no activity could fit.
func (f ActivityFilter) Check() error { return CheckChoices("state", f.States, ActivityStates) }

// AllowsState reports whether an activity in this state can fit.
func (f ActivityFilter) AllowsState(state ActivityState) bool { return allows(f.States, state) }

func allows[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// CheckChoices refuses a field that has a value outside the known ones.
func CheckChoices[T ~string](field string, given, known []T) error {
	if !slices.ContainsFunc(given, func(value T) bool { return !slices.Contains(known, value) }) {
		return nil
	}
	names := make([]string, len(known))
	for i, value := range known {
		names[i] = string(value)
	}
	return Invalid(field, "must be one of: %s", strings.Join(names, ", "))
}

// mostSifted bounds the entries that one request looks through.
const mostSifted = 20 * MaxPageSize

// Sift gives a page of the entries that keep accepts, from a list that read gives page by page.
// If they are rare, the page may be short, or empty, and still have a next one.
func Sift[T any](page Page, keep func(T) bool, read func(Page) ([]T, *string, error)) (kept []T, next *string, err error) {
	kept = []T{}
	for part, seen := (Page{Limit: page.Size(), Cursor: page.Cursor}), 0; ; {
		var entries []T
		if entries, next, err = read(part); err != nil {
			return nil, nil, err
		}
		before, excess := len(kept), -1
		for i := 0; i < len(entries) && excess < 0; i++ {
			if !keep(entries[i]) {
				continue
			}
			if kept = append(kept, entries[i]); len(kept) > page.Size() {
				excess = i
			}
		}
		if excess > 0 { // a cursor exists only at the end of a read, so read again up to there
			kept, part.Limit = kept[:before], excess
			continue
		}
		if seen += len(entries); next == nil || len(kept) == page.Size() || seen >= mostSifted {
			return kept, next, nil
		}
		part = Page{Limit: MaxPageSize, Cursor: *next}
	}
}
