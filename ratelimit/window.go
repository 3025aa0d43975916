package ratelimit

import (
	"encoding/binary"
	"errors"
	"time"

	"cradle-gateway/clock"
)

type spend struct {
	until clock.Time
	count int
}

// Window is a rolling window: what was spent, and until when each part counts.
type Window struct {
	spends []spend // in the order that they lapse
}

// Add records a spend, and forgets those that have lapsed.
func (w *Window) Add(now, until clock.Time, count int) {
	for len(w.spends) > 0 && w.spends[0].until <= now {
		w.spends = w.spends[1:]
	}
	// Joining a spend that lapses later errs on the safe side, and keeps the order.
	if last := len(w.spends) - 1; last >= 0 && w.spends[last].until >= until {
		w.spends[last].count += count
	} else if count > 0 {
		w.spends = append(w.spends, spend{until, count})
	}
}

// IsZero reports whether nothing is recorded.
func (w Window) IsZero() bool { return len(w.spends) == 0 }

// Used is how much still counts.
func (w *Window) Used(now clock.Time) int {
	used := 0
	for _, s := range w.spends {
		if s.until > now {
			used += s.count
		}
	}
	return used
}

// Turn is the earliest that the nth unit from now (the first is 1) fits under the limit,
// if those before it go as soon as they may and then count for the span.
func (w *Window) Turn(now clock.Time, limit, nth int, span time.Duration) clock.Time {
	rounds, place := (nth-1)/limit, (nth-1)%limit+1
	at, excess := now, w.Used(now)+place-limit
	for _, s := range w.spends {
		if excess > 0 && s.until > now {
			at, excess = s.until, excess-s.count
		}
	}
	return at.Add(time.Duration(rounds) * span)
}

// MarshalBinary writes each spend as two varints: the time since the one before, and the count.
func (w Window) MarshalBinary() ([]byte, error) {
	data := make([]byte, 0, 8+4*len(w.spends))
	var previous clock.Time
	for _, s := range w.spends {
		data = binary.AppendVarint(binary.AppendVarint(data, int64(s.until-previous)), int64(s.count))
		previous = s.until
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (w *Window) UnmarshalBinary(data []byte) error {
	w.spends = nil
	var until clock.Time
	for len(data) > 0 {
		var pair [2]int64
		for i := range pair {
			value, size := binary.Varint(data)
			if size <= 0 {
				return errors.New("a stored budget is damaged")
			}
			pair[i], data = value, data[size:]
		}
		until += clock.Time(pair[0])
		w.spends = append(w.spends, spend{until, int(pair[1])})
	}
	return nil
}
