package cradle

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Limits are what Cradle allows each ID.
type Limits struct {
	Batch             int // commands in one request
	InFlight          int // unfinished commands
	ActionsPerMinute  int
	RequestsPerMinute int
	CommandsPerDay    int
}

// ManualLimits are the limits that the manual states.
var ManualLimits = Limits{Batch: 5, InFlight: 5, ActionsPerMinute: 12, RequestsPerMinute: 90, CommandsPerDay: 1000}

// Capabilities is what the gateway could read in the capability document.
type Capabilities struct {
	// Limits are the document's where recognised, and otherwise the manual's.
	Limits Limits
	// Recognised names the fields that the limits came from.
	Recognised []string
	// Sandbox is set if the server says that it is a stand-in.
	Sandbox bool
}

// The document's shape is not stated, so a limit is recognised by the words in its path.
// The first pattern that matches decides, and one with no field sets a name aside.
var limitNames = []struct {
	words *regexp.Regexp
	field func(*Limits) *int
}{
	{regexp.MustCompile(`record|save|session|verbs|ttl|retention|window|second|timeout|expir|interval|poll|(hours|days|minutes|[^e]ms|agems|bytes|chars)$|(batch|request)min$`), nil},
	{regexp.MustCompile(`(action|command).*(permin|minute)|(permin|minute).*(action|command)`), func(l *Limits) *int { return &l.ActionsPerMinute }},
	{regexp.MustCompile(`request.*(permin|minute)|(permin|minute).*request`), func(l *Limits) *int { return &l.RequestsPerMinute }},
	{regexp.MustCompile(`history|(action|command).*(perday|daily)|daily.*(action|command)`), func(l *Limits) *int { return &l.CommandsPerDay }},
	{regexp.MustCompile(`batch|commandsperrequest`), func(l *Limits) *int { return &l.Batch }},
	{regexp.MustCompile(`pending|unfinished|inflight|outstanding|queue`), func(l *Limits) *int { return &l.InFlight }},
}

// ParseCapabilities reads the limits out of a capability document.
func ParseCapabilities(document []byte) Capabilities {
	var root map[string]any
	_ = json.Unmarshal(document, &root) // what cannot be read leaves the manual's limits
	found := map[*int]bool{}
	c := &Capabilities{Limits: ManualLimits, Sandbox: root["sandbox"] == true}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				visit(strings.TrimPrefix(path+"."+key, "."), v[key])
			}
		case float64:
			// Of two readings of one limit, the lower is the safe one.
			if limit := c.Limits.named(path); limit != nil && v >= 1 && v <= 1e6 && (!found[limit] || int(v) < *limit) {
				*limit, found[limit] = int(v), true
				c.Recognised = append(c.Recognised, path)
			}
		}
	}
	visit("", root)
	return *c
}

func (l *Limits) named(path string) *int {
	words := strings.NewReplacer("_", "", "-", "", ".", "", " ", "").Replace(strings.ToLower(path))
	for _, name := range limitNames {
		if name.words.MatchString(words) {
			if name.field == nil {
				return nil
			}
			return name.field(l)
		}
	}
	return nil
}
