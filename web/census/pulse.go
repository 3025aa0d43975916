package census

import (
	"maps"
	"slices"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/store"
)

// The pulse is kept in steps of ShortestStep, for LongestSpan.
const (
	ShortestStep = 10 * time.Second
	LongestSpan  = time.Hour
)

// mostReasons bounds a step's reasons, which are Cradle's words.
const mostReasons = 32

// Beat is the commands that ended in one step.
type Beat struct {
	Start                        clock.Time
	Completed, Failed, Cancelled int
	// Reasons are those of the failures.
	Reasons map[string]int
	// Unknown is set if the step's events were no longer kept.
	Unknown bool
}

// Add counts another beat's commands into this one.
func (b *Beat) Add(other Beat) {
	b.Completed, b.Failed, b.Cancelled = b.Completed+other.Completed, b.Failed+other.Failed, b.Cancelled+other.Cancelled
	for reason, n := range other.Reasons {
		if b.Reasons == nil {
			b.Reasons = map[string]int{}
		}
		b.Reasons[reason] += n
	}
}

// Pulse is the ends of the fleet's commands, on every node, over the last LongestSpan.
type Pulse struct {
	beats []Beat // in order, and only those with commands
	// The events from unknownFrom to unknownUntil were gone before they were read.
	unknownFrom, unknownUntil clock.Time
	now                       clock.Time
}

// restart notes a gap that ends with the first of the events.
func (p *Pulse) restart(events []store.Event, now clock.Time) {
	if p.unknownUntil < now.Add(-LongestSpan) {
		p.unknownFrom = p.now
	}
	if len(events) > 0 && events[0].Type != "start" {
		p.unknownUntil = events[0].Position.At
	}
}

func (p *Pulse) add(event store.Event) {
	phase := cradle.Phase(event.State)
	if event.Type != store.EventCommand || !phase.Ended() {
		return
	}
	if start := floor(event.Position.At, ShortestStep); len(p.beats) == 0 || p.beats[len(p.beats)-1].Start < start {
		p.beats = append(p.beats, Beat{Start: start, Reasons: map[string]int{}})
	}
	switch beat := &p.beats[len(p.beats)-1]; phase {
	case cradle.Completed:
		beat.Completed++
	case cradle.Cancelled:
		beat.Cancelled++
	default:
		beat.Failed++
		if _, reason := event.Gist(); reason != "" && (len(beat.Reasons) < mostReasons || beat.Reasons[reason] > 0) {
			beat.Reasons[reason]++
		}
	}
}

// at forgets what is too old, and returns a copy that later events leave alone.
func (p *Pulse) at(now clock.Time) Pulse {
	p.now, p.beats = now, slices.DeleteFunc(p.beats, func(b Beat) bool { return b.Start < now.Add(-LongestSpan) })
	copied := *p
	if copied.beats = slices.Clone(p.beats); len(p.beats) > 0 {
		open := &copied.beats[len(p.beats)-1]
		open.Reasons = maps.Clone(open.Reasons)
	}
	return copied
}

// Beats gives the last n steps of a length that is a multiple of ShortestStep. The last is still going on.
func (p Pulse) Beats(n int, step time.Duration) []Beat {
	beats, first := make([]Beat, n), floor(p.now, step).Add(-time.Duration(n-1)*step)
	for i := range beats {
		start := first.Add(time.Duration(i) * step)
		beats[i] = Beat{Start: start, Unknown: start < p.unknownUntil && start.Add(step) > p.unknownFrom}
	}
	for _, b := range p.beats {
		if b.Start >= first {
			beats[min(int(b.Start.Sub(first)/step), n-1)].Add(b)
		}
	}
	return beats
}

func floor(t clock.Time, step time.Duration) clock.Time { return t - t%clock.Time(step.Milliseconds()) }
