package pairing

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var largest = []Config{
	{Format: RoundRobin, Entrants: 447},
	{Format: RoundRobin, Entrants: 4, Games: 16_666},
	{Format: Swiss, Entrants: 447, Rounds: 447},
	{Format: Knockout, Entrants: 1000, Games: 98},
}

func (c Config) name() string { return fmt.Sprintf("%s-%d", c.Format, c.Entrants) }

// BenchmarkResult reports the mean cost of a result and the Advance after it, over a whole tournament.
func BenchmarkResult(b *testing.B) {
	for _, config := range largest {
		for _, room := range []int{8, MaxEntrants} {
			b.Run(fmt.Sprintf("%s/room-%d", config.name(), room), func(b *testing.B) {
				results := 0
				for b.Loop() {
					r := newRun(b, config, 0)
					r.room = room
					results += r.finish().ended
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(results), "ns/result")
			})
		}
	}
}

func BenchmarkRebuildWithStandings(b *testing.B) {
	for _, config := range largest {
		b.Run(config.name(), func(b *testing.B) {
			journal := newRun(b, config, 0).finish().journal
			for b.Loop() {
				t := newRun(b, config, 0).Tournament
				for _, e := range journal {
					if err := t.Apply(e); err != nil {
						b.Fatal(err)
					}
				}
				t.Standings()
			}
		})
	}
}

func BenchmarkDecodeJournal(b *testing.B) {
	stored, err := json.Marshal(newRun(b, largest[0], 0).finish().journal)
	require.NoError(b, err)
	for b.Loop() {
		require.NoError(b, json.Unmarshal(stored, new([]Event)))
	}
	b.ReportMetric(float64(len(stored))/1e6, "MB")
}

// BenchmarkSwissRound pairs the first, the middle and the last round.
func BenchmarkSwissRound(b *testing.B) {
	for _, size := range [][2]int{{1000, 20}, {447, 447}, {100, 50}, {40, 39}, {20, 19}} {
		whole := newRun(b, Config{Format: Swiss, Entrants: size[0], Rounds: size[1]}, 0).finish()
		for _, round := range []int{1, size[1] / 2, size[1]} {
			b.Run(fmt.Sprintf("%d/round-%d-of-%d", size[0], round, size[1]), func(b *testing.B) {
				cut := slices.IndexFunc(whole.journal, func(e Event) bool { return e.Round == round })
				r := whole.rebuilt(whole.journal[:cut])
				for b.Loop() {
					r.pairSwissRound()
				}
			})
		}
	}
}
