package census

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"cradle-gateway/resource"
)

// Sort is a column by which agents can be listed.
type Sort string

// The sorts. Each but the first two begins with the most.
const (
	ByState    Sort = "state"
	ByName     Sort = "name"
	ByInFlight Sort = "in_flight"
	ByActions  Sort = "actions"
	ByRequests Sort = "requests"
	ByDay      Sort = "day"
	ByBacklog  Sort = "backlog"
)

// States are in the order of ByState, which puts live sessions first.
var States = []resource.AgentState{resource.Active, resource.Offline, resource.KeyRejected, resource.Paused, resource.Parked}

var ranks = map[Sort]func(*Agent) int{
	ByState:    func(a *Agent) int { return slices.Index(States, a.State) },
	ByName:     func(*Agent) int { return 0 },
	ByInFlight: func(a *Agent) int { return -a.Budget.InFlight },
	ByActions:  func(a *Agent) int { return a.Budget.ActionsLeft - a.Limits.ActionsPerMinute },
	ByRequests: func(a *Agent) int { return a.Budget.RequestsLeft - a.Limits.RequestsPerMinute },
	ByDay:      func(a *Agent) int { return a.Budget.DayLeft * 1000 / max(a.Limits.CommandsPerDay, 1) },
	ByBacklog:  func(a *Agent) int { return -a.Pending },
}

const longestSearch = 64

// Query is what the fleet page's address asks for. Each field is empty by default.
type Query struct {
	Search, Tag, Brain, World string
	State                     resource.AgentState
	Concern                   Concern
	Sort                      Sort
	Reversed                  bool
	// Page counts from 0.
	Page int
	// ByWorld shows worlds in place of the table, and Hour a longer chart.
	ByWorld, Hour bool
}

// ParseQuery reads what Path wrote.
func ParseQuery(values url.Values) (Query, error) {
	sort, reversed := strings.CutPrefix(values.Get("sort"), "-")
	q := Query{
		Search: values.Get("q"), Tag: values.Get("tag"), Brain: values.Get("brain"), World: values.Get("world"),
		State: resource.AgentState(values.Get("state")), Concern: Concern(values.Get("needs")), Sort: Sort(sort), Reversed: reversed,
		ByWorld: values.Get("view") == "worlds", Hour: values.Get("chart") == "hour",
	}
	page, err := strconv.ParseUint(cmp.Or(values.Get("page"), "1"), 10, 24)
	switch {
	case err != nil || page == 0:
		return q, resource.Invalid("page", "must be a whole number from 1")
	case utf8.RuneCountInString(q.Search) > longestSearch || utf8.RuneCountInString(q.Tag) > longestSearch:
		return q, resource.Errorf(resource.ValidationFailed, "a search or a tag has %d characters at most", longestSearch)
	}
	q.Page = int(page) - 1
	return q, cmp.Or(
		resource.CheckChoices("state", given(q.State), States),
		resource.CheckChoices("needs", given(q.Concern), Concerns),
		resource.CheckChoices("sort", given(q.Sort), slices.Sorted(maps.Keys(ranks))),
	)
}

func given[T ~string](value T) []T {
	if value == "" {
		return nil
	}
	return []T{value}
}

// Values are the query's parameters, without those that have their default.
func (q Query) Values() url.Values {
	values := url.Values{}
	set := func(name, value string, wanted bool) {
		if wanted && value != "" {
			values.Set(name, value)
		}
	}
	for name, value := range map[string]string{
		"q": q.Search, "tag": q.Tag, "brain": q.Brain, "world": q.World, "state": string(q.State), "needs": string(q.Concern), "sort": string(q.Sort),
	} {
		set(name, value, true)
	}
	set("sort", "-"+string(q.Sort), q.Reversed)
	set("page", strconv.Itoa(q.Page+1), q.Page > 0)
	set("view", "worlds", q.ByWorld)
	set("chart", "hour", q.Hour)
	return values
}

// Path is the address of the fleet page with this query.
func (q Query) Path() string { return (&url.URL{Path: "/", RawQuery: q.Values().Encode()}).String() }

// Unfiltered is the first page of the whole fleet, shown in the same way.
func (q Query) Unfiltered() Query {
	return Query{Sort: q.Sort, Reversed: q.Reversed, ByWorld: q.ByWorld, Hour: q.Hour}
}

// Filtered reports whether the query leaves any agent out.
func (q Query) Filtered() bool {
	q.Page = 0
	return q != q.Unfiltered()
}

// Select gives all the agents that a query asks for, in its order.
func (c *Count) Select(q Query) []*Agent {
	// These match as resource.AgentFilter does, but fold each text once, not once for each agent.
	search, byID := resource.FoldName(q.Search), resource.AgentFilter{Search: q.Search}
	found := func(a *Agent) bool {
		return strings.Contains(a.folded, search) || strings.HasPrefix(a.PublicID, search) && byID.Matches(a.Agent)
	}
	spellings := slices.DeleteFunc(slices.Clone(c.Tags), func(tag string) bool { return q.Tag == "" || !resource.ShareTag([]string{tag}, []string{q.Tag}) })
	tagged := func(a *Agent) bool {
		return q.Tag == "" || slices.ContainsFunc(a.Tags, func(tag string) bool { return slices.Contains(spellings, tag) })
	}

	var agents []*Agent
	for _, a := range c.Agents {
		if fits(q.State, a.State) && fits(q.Concern, a.Concern) && fits(q.Brain, a.Brain) && fits(q.World, a.World) && tagged(a) && found(a) {
			agents = append(agents, a)
		}
	}
	if agents = ranked(agents, ranks[cmp.Or(q.Sort, ByState)]); q.Reversed {
		slices.Reverse(agents)
	}
	return agents
}

func fits[T ~string](wanted, value T) bool { return wanted == "" || wanted == value }
