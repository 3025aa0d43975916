package census

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/clock"
	"cradle-gateway/store"
)

var noon = clock.At(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))

func ended(after time.Duration, phase, reason string) store.Event {
	return store.Event{Position: store.Position{At: noon.Add(after)}, Type: store.EventCommand, State: phase, Data: "say\x00" + reason}
}

func TestThePulseCountsEndsInTheirSteps(t *testing.T) {
	var p Pulse
	for _, event := range []store.Event{
		ended(-2*time.Hour, "completed", ""), ended(-time.Second, "completed", ""), ended(0, "started", ""), ended(0, "completed", ""),
		ended(15*time.Second, "cancelled", "EXPIRED"), ended(59*time.Second, "failed", "NO_TARGET"),
	} {
		p.add(event)
	}
	seen := p.at(noon.Add(59 * time.Second))
	p.add(ended(59*time.Second, "failed", "NO_TARGET"))
	require.Equal(t, []Beat{
		{Start: noon.Add(-time.Minute), Completed: 1},
		{Start: noon, Completed: 1, Cancelled: 1, Failed: 1, Reasons: map[string]int{"NO_TARGET": 1}},
	}, seen.Beats(2, time.Minute))
	require.Len(t, p.beats, 4, "what is older than the chart is forgotten")
}

func TestAGapIsUnknownAndNotQuiet(t *testing.T) {
	var p Pulse
	p.at(noon)
	p.restart([]store.Event{ended(2*time.Minute, "completed", "")}, noon.Add(3*time.Minute))
	var unknown []bool
	for _, b := range p.at(noon.Add(3*time.Minute)).Beats(5, time.Minute) {
		unknown = append(unknown, b.Unknown)
	}
	require.Equal(t, []bool{false, true, true, false, false}, unknown)
}
