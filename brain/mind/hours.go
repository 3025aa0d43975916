package mind

import (
	"regexp"
	"strconv"
	"time"
)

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
	for h.Length() < day {
		local := now.In(h.Zone)
		_, offset := local.Zone()
		onTheClock := time.Duration(local.UnixNano())%day + time.Duration(offset)*time.Second
		sinceWaking := (onTheClock - h.From + 2*day) % day
		if sinceWaking < h.Length() {
			break
		}
		// If the clocks change before then, the wait is worked out again from that moment.
		wait := day - sinceWaking
		if _, change := local.ZoneBounds(); change.After(now) {
			wait = min(wait, change.Sub(now))
		}
		now = now.Add(wait)
	}
	return now
}

var hoursPattern = regexp.MustCompile(`^\s*(\d\d?)(?::([0-5]\d))?\s*[-–~]\s*(\d\d?)(?::([0-5]\d))?\s*$`)

// ParseHours reads two different times of day, such as 08:00-23:00, 22:30-6:00 or 9-24.
func ParseHours(text string, zone *time.Location) (Hours, bool) {
	parts := hoursPattern.FindStringSubmatch(text)
	if parts == nil {
		return Hours{}, false
	}
	clock := func(hour, minute string) time.Duration {
		h, _ := strconv.Atoi(hour)
		m, _ := strconv.Atoi(minute) // it may be missing
		return time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
	}
	from, to := clock(parts[1], parts[2]), clock(parts[3], parts[4])
	return Hours{from, to, zone}, from < day && to <= day && from != to
}
