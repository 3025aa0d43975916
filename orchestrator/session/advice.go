package session

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	// failureLife is how long a failure says anything about the next try.
	failureLife = 5 * time.Minute
	// SightLife is how long an observation says anything about a scene.
	SightLife    = time.Minute
	keptFailures = 4
	// lastShare is the part of the day's budget that counts as its end.
	lastShare = 20
)

// failure is a command that the game could not run.
type failure struct {
	_      struct{} `cbor:",toarray"`
	Sum    uint32
	At     clock.Time
	Reason string
}

func (c *Command) sum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(c.Verb)), crc32.IEEETable, c.Args)
}

// passive reports whether the command leaves the character's place and means as they were.
func (c *Command) passive() bool {
	return c.Verb == cradle.VerbSay || c.Verb == cradle.VerbTalk || c.RelayTo != "" || c.Answer
}

// HasTarget reports whether an observation could speak against the command.
func (c *Command) HasTarget() bool {
	return !c.Answer && c.RelayTo == "" && slices.Contains([]string{cradle.VerbTalk, cradle.VerbPlay, cradle.VerbGoto, cradle.VerbMove, "gather", "hunt"}, c.Verb)
}

// learn notes how a command ended, for later advice, and settles the advice that it had itself.
func (m *Machine) learn(now clock.Time, c *Command) {
	failed := c.Phase == cradle.Failed && c.Reason != resource.ReasonOutcomeUnknown
	switch {
	case failed && c.Verb != cradle.VerbGameMove && c.Reason != cradle.CodeRuntimeOffline && c.Reason != cradle.CodeIDConflict:
		m.Failures = append(m.Failures[max(len(m.Failures)-keptFailures+1, 0):], failure{Sum: c.sum(), At: now, Reason: cradle.Clip(c.Reason, 40)})
	case c.Phase == cradle.Completed && c.passive():
		m.Failures = slices.DeleteFunc(m.Failures, func(f failure) bool { return f.Sum == c.sum() || now.Sub(f.At) > failureLife })
	case c.Phase == cradle.Completed:
		m.Failures, m.ActedAt = nil, now
	}
	switch advice := c.Advice; {
	case advice == nil, c.SentAt == 0 && c.Reason == resource.ReasonExpired:
	case c.SentAt == 0 && c.Phase == cradle.Cancelled:
		advice.Response = resource.AdviceAccepted
	case advice.Code == resource.AdviceDayIsSpent:
		waited := slices.ContainsFunc(c.Trail, func(k mark) bool { return k.Kind == markHeld && k.Text == string(resource.WaitDayBudget) })
		advice.Response, advice.ProvedRight = resource.AdviceIgnored, new(waited || m.Remaining(now, m.orders).DayLeft <= len(m.held))
	case failed || c.Phase == cradle.Completed:
		advice.Response, advice.ProvedRight = resource.AdviceIgnored, &failed
	default:
		advice.Response = resource.AdviceIgnored
	}
}

// AdviceRoom is how much of a day's budget can be spent without advice.
func AdviceRoom(limits cradle.Limits) int {
	return limits.CommandsPerDay - max(limits.CommandsPerDay/lastShare, 1)
}

// AdviceLoad is what is spent of that room, or all of it while a failure is remembered. With these two, the store can tell
// which submissions need no advice, and those are spared a read.
func (m *Machine) AdviceLoad(now clock.Time) int {
	if len(m.Failures) > 0 {
		return m.orders.Limits.CommandsPerDay
	}
	return m.Budget.Day.Used(now)
}

// Advise gives advice to those of some new commands that are likely to waste budget. open counts the unended ones before them.
func (s *State) Advise(now clock.Time, orders Orders, observation json.RawMessage, open int, commands []*Command) {
	// What was seen, and what failed, hold only until the character has done something else.
	unchanged, spent := open == 0, s.Budget.Day.Used(now)+open
	for _, c := range commands {
		if c.Answer || c.RelayTo != "" {
			continue
		}
		spent++
		failed := slices.IndexFunc(s.Failures, func(f failure) bool { return f.Sum == c.sum() && now.Sub(f.At) <= failureLife })
		missing := ""
		if unchanged && c.HasTarget() && now.Sub(s.Sight.At) <= SightLife && s.Sight.At > s.ActedAt {
			missing = missingTarget(observation, c)
		}
		switch limit := orders.Limits.CommandsPerDay; {
		case unchanged && failed >= 0:
			f := s.Failures[failed]
			c.advise(resource.AdviceJustFailed, "the same command failed %.0f s ago (%s), and nothing has been done since", now.Sub(f.At).Seconds(), f.Reason)
		case missing != "":
			c.advise(resource.AdviceNotInScene, "the observation of %.0f s ago does not show %s", now.Sub(s.Sight.At).Seconds(), missing)
		case spent > limit:
			c.advise(resource.AdviceDayIsSpent, "the day's %d commands will have been spent before its turn, so it will wait", limit)
		case spent > AdviceRoom(orders.Limits):
			c.advise(resource.AdviceDayIsSpent, "it would leave %d of the day's %d commands", limit-spent, limit)
		}
		unchanged = unchanged && (c.passive() || c.Advice != nil && c.Advice.Code != resource.AdviceDayIsSpent)
	}
}

func (c *Command) advise(code resource.AdviceCode, format string, values ...any) {
	c.Advice = &resource.Advice{Code: code, Reason: fmt.Sprintf(format, values...)}
}

// missingTarget names what a command needs and an observation lacks, or "". A list that is full may have been cut, and
// one that is missing or unreadable proves nothing either.
func missingTarget(observation json.RawMessage, c *Command) string {
	const mostPeople, mostThings, mostPlaces = 8, 12, 40
	var args struct {
		Target, Thing, Scene string
		UID                  cradle.ID
	}
	sight, scenery := cradle.ParseObservation(observation), cradle.ParseScenery(observation)
	if sight == nil || json.Unmarshal(c.Args, &args) != nil {
		return ""
	}
	people, things := sight.Here.People, scenery.Here.Things
	switch {
	case args.Target != "" && people != nil && len(people) < mostPeople && !sight.Shows(args.Target):
		return "this target among the people in " + cradle.Clip(sight.PlaceName(), cradle.MaxLine)
	case c.Verb == cradle.VerbGoto && things != nil && len(things) < mostThings && !slices.ContainsFunc(things, func(t cradle.Sighting) bool {
		return args.UID != "" && t.UID == args.UID || args.Thing != "" && (t.Thing == args.Thing || t.Name == args.Thing)
	}):
		return "this thing in " + cradle.Clip(sight.PlaceName(), cradle.MaxLine)
	case args.Scene != "" && len(sight.Places) > 0 && len(sight.Places) < mostPlaces && !sight.CanEnter(args.Scene):
		return "this scene among the places that can be entered"
	default:
		return ""
	}
}
