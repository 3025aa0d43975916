package templates

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cradle-gateway/ratelimit"
	"cradle-gateway/web/census"
)

const (
	barsInChart   = 60
	reasonsInList = 3
)

// pulseChart is the throughput chart. Failures hang below the axis, so that their place tells them apart.
type pulseChart struct {
	beats []census.Beat
	step  time.Duration
	total census.Beat
	// unit is how many commands make one of the chart's five bands: four above the axis, and one below.
	unit int
}

func pulseChartOf(pulse census.Pulse, hour bool) pulseChart {
	c := pulseChart{step: census.ShortestStep}
	if hour {
		c.step = census.LongestSpan / barsInChart
	}
	c.beats = pulse.Beats(barsInChart, c.step)
	for _, b := range c.beats {
		c.total.Add(b)
		c.unit = max(c.unit, (b.Completed+bandsAbove-1)/bandsAbove, b.Failed)
	}
	c.unit = roundScale(c.unit)
	return c
}

// roundScale gives the first round number that is n or more.
func roundScale(n int) int {
	for unit := 1; ; unit *= 10 {
		for _, multiple := range []int{1, 2, 3, 5} {
			if multiple*unit >= n {
				return multiple * unit
			}
		}
	}
}

func (c pulseChart) stepName() string {
	if c.step == time.Minute {
		return "minute"
	}
	return fmt.Sprintf("%.0f seconds", c.step.Seconds())
}

// ago is how long before the present a bar began.
func (c pulseChart) ago(bar int) string {
	before := time.Duration(barsInChart-bar) * c.step
	if before%time.Minute == 0 {
		return fmt.Sprintf("%.0f min ago", before.Minutes())
	}
	return fmt.Sprintf("%d:%02d ago", before/time.Minute, before%time.Minute/time.Second)
}

func (c pulseChart) tip(bar int) string {
	b := c.beats[bar]
	if b.Unknown {
		return c.ago(bar) + ": no longer kept"
	}
	return fmt.Sprintf("%s: %d completed, %d failed, %d cancelled", c.ago(bar), b.Completed, b.Failed, b.Cancelled)
}

func (c pulseChart) partial() bool {
	return slices.ContainsFunc(c.beats, func(b census.Beat) bool { return b.Unknown })
}

// commonest are the reasons that most failures had.
func (c pulseChart) commonest() []string {
	counts := c.total.Reasons
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return reasons[:min(len(reasons), reasonsInList)]
}

// The throughput chart is 100 high.
const (
	band       = 20
	bandsAbove = 4
	axisAt     = band * bandsAbove
)

// height keeps the smallest bar in sight.
func (c pulseChart) height(n int) float64 { return max(float64(n*band*10/c.unit)/10, 1.5) }

// The day's chart has an x of one for each step, and a y of 100 at nothing spent and 0 at the limit.
func dayPoints(counts []int, firstX, limit int) string {
	var points strings.Builder
	for i, n := range counts {
		// A level stretch needs only its ends.
		if i == 0 || i == len(counts)-1 || n != counts[i-1] || n != counts[i+1] {
			fmt.Fprintf(&points, "%d,%.1f ", firstX+i, 100-100*float64(min(n, limit))/float64(max(limit, 1)))
		}
	}
	return points.String()
}

func spentLine(o ratelimit.Outlook, limit int) string { return dayPoints(o.Spent, 1, limit) }

func expectedLine(o ratelimit.Outlook, limit int) string {
	if len(o.Spent) == 0 {
		return ""
	}
	return dayPoints(slices.Concat(o.Spent[len(o.Spent)-1:], o.Expected), len(o.Spent), limit)
}
