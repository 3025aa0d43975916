package life_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/sandbox"
)

var full = flag.Bool("full", false, "have the twenty residents live seven days, and not two hours")

const day = 24 * time.Hour

var temperaments = map[string]brain.Profile{
	"scholar": {Kind: brain.KindResident, Temperament: "scholar"}, "gatherer": {Kind: brain.KindResident, Temperament: "gatherer"},
	"artisan": {Kind: brain.KindResident, Temperament: "artisan"}, "sociable": {Kind: brain.KindResident, Temperament: "sociable"},
	"adventurer": {Kind: brain.KindResident, Temperament: "adventurer"},
	"owl":        {Kind: brain.KindResident, Hours: "22:00-10:00", Timezone: "Asia/Seoul", Language: "ko"},
}

func TestTwentyResidentsLive(t *testing.T) {
	t.Parallel()
	length := 2 * time.Hour
	if *full {
		length = 7 * day
	}
	for i, world := range []struct {
		kind   sandbox.WorldKind
		brains []string
	}{
		{sandbox.Original, []string{"resident", "sociable", "sociable", "gatherer", "artisan"}},
		{sandbox.Original, []string{"sociable", "sociable", "adventurer", "adventurer", "scholar"}},
		{sandbox.NewStyle, []string{"resident", "sociable", "sociable"}},
		{sandbox.NewStyle, []string{"gatherer"}},
		{sandbox.Original, []string{"resident"}}, {sandbox.Original, []string{"resident"}},
		{sandbox.Original, []string{"gatherer"}}, {sandbox.Original, []string{"artisan"}},
		{sandbox.Original, []string{"adventurer"}}, {sandbox.Original, []string{"owl"}},
	} {
		options := sandbox.Options{Seed: uint64(i), Dialect: sandbox.Dialects[i%2], Jitter: 200 * time.Millisecond}
		t.Run(fmt.Sprint(i, options.Dialect), func(t *testing.T) {
			t.Parallel()
			v := newVillage(t, options, world.kind, temperaments, world.brains...)
			v.runFor(length)
			answers := 0
			for _, in := range v.inhabitants {
				require.Empty(t, in.brokenPromises(), in.agent.Brain)
				answers += in.answers()
				t.Log(in.summary())
				if *full {
					require.True(t, in.invitations > 0 && in.did("talk") && in.did("move"), in.agent.Brain)
					require.True(t, world.kind == sandbox.NewStyle || in.did("read") && in.did("gather") && in.did("craft") && in.did("eat"), in.agent.Brain)
				}
			}
			require.True(t, answers > 0 || !*full || len(v.inhabitants) == 1, "neighbours answer each other")
		})
	}
}

// Only a run of more than a day can show that the pace makes the budget last, or that a night ends.
func TestAResidentKeepsItsHoursAndItsBudgetForMoreThanADay(t *testing.T) {
	t.Parallel()
	const commandsPerDay = 150
	v := newVillage(t, sandbox.Options{Limits: sandbox.Limits{CommandsPerDay: commandsPerDay}}, sandbox.Original, temperaments, "owl", "resident")
	for _, in := range v.inhabitants {
		in.agent.Orders.Limits.CommandsPerDay = commandsPerDay
	}
	v.runFor(30 * time.Hour)
	for _, in := range v.inhabitants {
		require.Empty(t, in.brokenPromises(), in.agent.Brain)
	}
}

func TestNeighboursWhoAlwaysReplyStop(t *testing.T) {
	t.Parallel()
	// With nothing else to do they stay in the lobby, where their bouts overlap.
	chatty := map[string]brain.Profile{"chatty": {Kind: brain.KindResident, Weights: map[string]int{"company": 10, "visit": 0}}}
	for _, dialect := range sandbox.Dialects {
		v := newVillage(t, sandbox.Options{Dialect: dialect}, sandbox.NewStyle, chatty, slices.Repeat([]string{"chatty"}, 4)...)
		v.runFor(20 * time.Minute) // within one cooling-off
		longest := 0
		for _, in := range v.inhabitants {
			require.Empty(t, in.brokenPromises())
			for _, other := range v.inhabitants {
				longest = max(longest, min(len(in.talksTo(other)), len(other.talksTo(in))))
			}
		}
		require.Equal(t, 3, longest, "some two have all their turns")
	}
}

func TestAFailureIsRememberedLongerThanOtherDeeds(t *testing.T) {
	t.Parallel()
	v := newVillage(t, sandbox.Options{Seed: 1}, sandbox.Original, temperaments, "adventurer")
	v.runFor(6 * time.Hour)
	hunts := slices.DeleteFunc(v.inhabitants[0].ended, func(c *session.Command) bool { return c.Verb != "hunt" })
	require.Len(t, hunts, 1)
	require.Equal(t, cradle.CodeNotAFighter, hunts[0].Reason)
}

// The checks are only worth something if they can fail.
func TestTheChecksCatchABadResident(t *testing.T) {
	t.Parallel()
	for broken, command := range map[string]cradle.Command{
		"a need fell to zero":  {Verb: "fish"},
		"failed three times":   {Verb: "craft", Args: []byte(`{"recipe":"none"}`)},
		"did nothing in hour":  {},
		"its first command is": {},
	} {
		v := newVillage(t, sandbox.Options{}, sandbox.Original, nil, "resident")
		v.meddle = func(plan *mind.Plan) { *plan = mind.Plan{Command: command} }
		v.runFor(2 * time.Hour)
		require.Contains(t, fmt.Sprint(v.inhabitants[0].brokenPromises()), broken)
	}
}

type report func(format string, values ...any)

func (in *inhabitant) brokenPromises() (broken []string) {
	report := func(format string, values ...any) { broken = append(broken, fmt.Sprintf(format, values...)) }
	ledger := in.cradle.Ledger(in.now.UTC(), in.account.ID)
	for _, offence := range ledger.Offences {
		report("offence at %s: %s: %s", offence.At, offence.Kind, offence.Detail)
	}
	if ledger.Lapses > 0 {
		report("control lapsed %d times, and was not handed back", ledger.Lapses)
	}
	if len(ledger.Commands) == 0 || ledger.Commands[0].ReceivedAt.Sub(in.habits.Hours.Next(epoch.UTC())) > 30*time.Second {
		report("its first command is late")
	}
	if in.lowestNeed <= 0 {
		report("a need fell to zero")
	}
	if 3*in.dayLeft < in.agent.Orders.Limits.CommandsPerDay {
		report("only %d of a day's commands were left", in.dayLeft)
	}
	checkBouts(ledger, report)
	in.checkHours(ledger, report)
	in.checkFailures(report)
	in.checkTalks(report)
	return broken
}

func checkBouts(ledger sandbox.Ledger, report report) {
	sent := 0
	for _, call := range ledger.Calls {
		if call.Code != "" {
			report("a call at %s was refused with %s", call.At, call.Code)
		}
		switch call.Op {
		case cradle.OpRelease:
			sent = 0
		case cradle.OpActions:
			if sent += len(call.Commands); sent > 10 {
				report("%d commands with no release, at %s", sent, call.At)
			}
		}
	}
}

func (in *inhabitant) checkHours(ledger sandbox.Ledger, report report) {
	// A command that is chosen at the last moment arrives a little after it.
	const grace = 5 * time.Second
	awake := func(at time.Time) bool { return in.habits.Hours.Next(at).Equal(at) }
	active := map[time.Time]bool{}
	for _, c := range ledger.Commands {
		if c.Phase == cradle.Completed {
			active[c.ReceivedAt.UTC().Truncate(time.Hour)] = true
		}
		if !awake(c.ReceivedAt) && !awake(c.ReceivedAt.Add(-grace)) {
			report("a command outside its hours, at %s", c.ReceivedAt)
		}
	}
	for hour := epoch.UTC(); !hour.Add(time.Hour).After(in.now.UTC()); hour = hour.Add(time.Hour) {
		if awake(hour) && !active[hour] {
			report("it did nothing in hour %s", hour)
		}
	}
}

// checkFailures allows no three failures running of one verb, nor of one command within six hours, whatever else comes between.
func (in *inhabitant) checkFailures(report report) {
	running, failedAt := 0, map[string][]clock.Time{}
	for i, c := range in.ended {
		command := c.Verb + string(c.Args)
		if c.Phase != cradle.Failed {
			running, failedAt[command] = 0, nil
			continue
		}
		if running++; running > 1 && in.ended[i-1].Verb != c.Verb {
			running = 1
		}
		times := append(failedAt[command], c.EndedAt)
		if failedAt[command] = times; running > 2 || len(times) > 2 && c.EndedAt.Sub(times[len(times)-3]) < 6*time.Hour {
			report("%s failed three times running, at %s", command, c.EndedAt.UTC())
		}
	}
}

// checkTalks allows three turns to one neighbour, and then wants a silence.
func (in *inhabitant) checkTalks(report report) {
	for _, other := range in.inhabitants {
		times := in.talksTo(other)
		for i := 3; i < len(times); i++ {
			if times[i].Sub(times[i-3]) < 30*time.Minute {
				report("it talked on and on to %s, at %s", other.agent.Name, times[i].UTC())
			}
		}
	}
}

// answers counts the lines that followed a neighbour's within a minute.
func (in *inhabitant) answers() (count int) {
	for _, other := range in.inhabitants {
		heard := other.talksTo(in)
		for _, at := range in.talksTo(other) {
			if slices.ContainsFunc(heard, func(before clock.Time) bool { return before < at && at.Sub(before) < time.Minute }) {
				count++
			}
		}
	}
	return count
}

func (in *inhabitant) summary() string {
	failed := slices.DeleteFunc(slices.Clone(in.ended), func(c *session.Command) bool { return c.Phase == cradle.Completed })
	return fmt.Sprintf("%s: %d commands, %d not completed, %d answers, %d invitations; lowest need %d, fewest commands left %d",
		in.agent.Brain, len(in.ended), len(failed), in.answers(), in.invitations, in.lowestNeed, in.dayLeft)
}
