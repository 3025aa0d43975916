package mind

import "time"

const day = 24 * time.Hour

// Habits are how a brain lives.
type Habits struct {
	Hours Hours
	// Model is set if its decisions count against the caps on calls and tokens.
	Model bool
}

// Hours is the part of each day in which a brain is awake. The zero value is all of it.
type Hours struct {
	// From and To are times on the zone's clocks. A To before From is on the next day.
	From, To time.Duration
	Zone     *time.Location
}

// Length is how long it is awake on a usual day.
func (h Hours) Length() time.Duration { return (h.To-h.From+day-1)%day + 1 }

// Next is the first moment from now on at which it is awake.
func (h Hours) Next(now time.Time) time.Time {
	if h.Length() == day {
		return now
	}
	local := now.In(h.Zone)
	hour, minute, second := local.Clock()
	onTheClock := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(second)*time.Second
	if (onTheClock-h.From+day)%day < h.Length() {
		return now
	}
	for date := local.Day(); ; date++ {
		if opens := time.Date(local.Year(), local.Month(), date, 0, int(h.From.Minutes()), 0, 0, h.Zone); opens.After(now) {
			return opens
		}
	}
}
