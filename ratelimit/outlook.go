package ratelimit

import (
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
)

// Outlook is how the day's budget came to stand as it does, and how it will if the last hour's pace holds.
type Outlook struct {
	// Start is the present, rounded down to a Step.
	Start clock.Time
	Step  time.Duration
	// Spent is the running total of the last 24 hours' commands at each step, and ends with what counts now.
	Spent []int
	// Expected is what will count at the end of each step from Start.
	Expected []int
	// Pace is the last hour's commands.
	Pace int
	// RunsOutAt is when nothing will be left, or 0 if that is beyond the horizon.
	RunsOutAt clock.Time
}

// Outlook forecasts the day's budget up to a horizon. The backlog goes as fast as the limits let it.
func (b *Budget) Outlook(now clock.Time, limits cradle.Limits, unfinished, backlog int, horizon time.Duration) Outlook {
	const stepsInDay, stepsInHour = int(cradle.Memory / dayStep), int(time.Hour / dayStep)
	o := Outlook{Start: now - now%clock.Time(dayStep.Milliseconds()), Step: dayStep, Spent: make([]int, stepsInDay)}

	// What was spent in a step of the last 24 hours lapses in the same step of the next.
	lapsing := make([]int, stepsInDay, stepsInDay+int(horizon/dayStep))
	lapsing[stepsInDay-1] = unfinished
	for _, s := range b.Day.spends {
		if s.until > now {
			lapsing[min(int((s.until.Sub(o.Start)-1)/dayStep), stepsInDay-1)] += s.count
		}
	}
	used := 0
	for i, count := range lapsing {
		used += count
		o.Spent[i] = used
	}
	o.Pace = used - o.Spent[stepsInDay-1-stepsInHour]

	for i := range int(horizon / dayStep) {
		steady := (i+1)*o.Pace/stepsInHour - i*o.Pace/stepsInHour
		wanted := min(max(steady, backlog), limits.ActionsPerMinute*int(dayStep/time.Minute))
		sent := min(wanted, max(limits.CommandsPerDay-used, 0))
		if o.RunsOutAt == 0 && used+sent >= limits.CommandsPerDay {
			o.RunsOutAt = now
			if sent > 0 {
				o.RunsOutAt = o.Start.Add(time.Duration(i+1) * dayStep)
			}
		}
		backlog, used, lapsing = max(backlog-sent, 0), used+sent-lapsing[i], append(lapsing, sent)
		o.Expected = append(o.Expected, used)
	}
	return o
}
