package sandbox

import (
	"cmp"
	"fmt"
	"time"

	"cradle-gateway/cradle"
)

// Limits bind each ID. A zero field takes the manual's value.
type Limits struct {
	Batch             int
	InFlight          int
	ActionsPerMinute  int
	RequestsPerMinute int
	CommandsPerDay    int
}

// maxResultIDs is a guess: the manuals give no limit for one results call.
const maxResultIDs = 5

func (l Limits) orManual() Limits {
	return Limits{
		Batch:             cmp.Or(l.Batch, 5),
		InFlight:          cmp.Or(l.InFlight, 5),
		ActionsPerMinute:  cmp.Or(l.ActionsPerMinute, 12),
		RequestsPerMinute: cmp.Or(l.RequestsPerMinute, 90),
		CommandsPerDay:    cmp.Or(l.CommandsPerDay, 1000),
	}
}

// window lists when something was spent, oldest first.
type window []time.Time

// slide drops what is at least span old, and counts the rest.
func (w *window) slide(now time.Time, span time.Duration) int {
	for len(*w) > 0 && now.Sub((*w)[0]) >= span {
		*w = (*w)[1:]
	}
	return len(*w)
}

// reopens is when n more will fit under a limit that they break now, or the
// zero time if this dialect's server does not notice the breach.
func (c *call) reopens(spent window, n, limit int) time.Time {
	if c.opts.Dialect == Plain {
		if n > limit {
			return c.now.Add(time.Minute)
		}
		return spent[len(spent)+n-limit-1].Add(time.Minute)
	}
	// Nested counts by the minutes of its own clock, and so lets a burst across the edge through.
	intoMinute := c.clock().Sub(c.clock().Truncate(time.Minute))
	if spent.slide(c.now, intoMinute+1)+n <= limit {
		return time.Time{}
	}
	return c.now.Add(time.Minute - intoMinute)
}

// admitRequest counts the call, refused or not, against the ID's requests.
func (c *call) admitRequest() *refusal {
	a, limit := c.account, c.opts.Limits.RequestsPerMinute
	earlier := a.requests.slide(c.now, time.Minute)
	a.requests = append(a.requests, c.now)

	var until time.Time
	if c.now.Before(a.retryAt) {
		c.offend(OffenceRetryAfter, fmt.Sprintf("called %s before Retry-After", a.retryAt.Sub(c.now)))
		until = a.retryAt
	}
	if earlier >= limit {
		c.offend(OffenceRequestRate, fmt.Sprintf("%d requests in 60 s; the limit is %d", earlier+1, limit))
		if !c.reopens(a.requests[:earlier], 1, limit).IsZero() {
			// This call has taken a place too, so the wait is that of the next one.
			until = later(until, c.reopens(a.requests, 1, limit))
		}
	}
	if until = later(until, a.throttledUntil); until.After(c.now) {
		return c.tooFast(until)
	}
	return nil
}

// admitCommands spends n new commands if they fit. Every limit that they break is an offence.
func (c *call) admitCommands(n int) *refusal {
	a, limits := c.account, c.opts.Limits
	var refused *refusal
	if total := a.daily.slide(c.now, cradle.Memory) + n; total > limits.CommandsPerDay {
		refused = c.breach(OffenceHistoryFull, historyFull, "%d commands in 24 h; the limit is %d", total, limits.CommandsPerDay)
	}
	if total := len(a.unfinished) + n; total > limits.InFlight {
		refused = c.breach(OffenceQueueFull, queueFull, "%d unfinished commands; the limit is %d", total, limits.InFlight)
	}
	if total := a.actions.slide(c.now, time.Minute) + n; total > limits.ActionsPerMinute {
		c.offend(OffenceActionRate, fmt.Sprintf("%d actions in 60 s; the limit is %d", total, limits.ActionsPerMinute))
		if until := c.reopens(a.actions, n, limits.ActionsPerMinute); !until.IsZero() {
			refused = c.tooFast(until)
		}
	}
	if refused != nil {
		return refused
	}
	for range n {
		a.actions, a.daily = append(a.actions, c.now), append(a.daily, c.now)
	}
	return nil
}

// tooFast is a 429. From here on the caller is held to its Retry-After.
func (c *call) tooFast(until time.Time) *refusal {
	header, told := c.retryAfter(until)
	// Repeating a wait must not lengthen it by rounding it up again.
	if !c.ReplyLost && until.After(c.account.retryAt) {
		c.account.retryAt, c.boundCaller = told, true
	}
	return &refusal{problem: rateLimited, message: "too many requests", retryAfter: header}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
