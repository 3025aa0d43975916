package pairing

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	playedResults = []Result{FirstWins, FirstWins, SecondWins, SecondWins, Draw}
	anyResults    = slices.Concat(playedResults, playedResults, []Result{FirstWinsByForfeit, SecondWinsByForfeit, DoubleForfeit, Void})
)

// run is a tournament with its journal, played by chance.
type run struct {
	*Tournament
	tb          testing.TB
	journal     []Event
	random      *rand.Rand
	results     []Result
	room        int // games at once
	withdrawals int // at most
}

func newRun(tb testing.TB, config Config, seed int) *run {
	tournament, err := New(config)
	require.NoError(tb, err)
	random := rand.New(rand.NewPCG(uint64(seed), uint64(config.Entrants)))
	return &run{Tournament: tournament, tb: tb, random: random, results: playedResults, room: MaxEntrants}
}

func (r *run) apply(e Event) {
	if err := r.Apply(e); err != nil {
		r.tb.Fatalf("%+v: %v", e, err)
	}
	r.journal = append(r.journal, e)
}

func (r *run) advance(room int) []Event {
	events := r.Advance(room)
	r.journal = append(r.journal, events...)
	return events
}

// finish plays to the end, with results in any order.
func (r *run) finish() *run {
	running := r.Running()
	for {
		for _, e := range r.advance(r.room - len(running)) {
			if e.Kind == KindStarted {
				running = append(running, r.Game(e.Game))
			}
		}
		if len(running) == 0 {
			require.True(r.tb, r.Done(), "stuck: %+v", r.Config())
			return r
		}
		if r.withdrawals > 0 && r.random.IntN(r.Outlook().Games) <= r.withdrawals {
			if entrant := r.random.IntN(len(r.entrants)); !r.entrants[entrant].Withdrawn {
				r.apply(Withdrew(entrant))
				r.withdrawals--
			}
		}
		i := r.random.IntN(len(running))
		r.apply(Ended(running[i].Number, r.results[r.random.IntN(len(r.results))]))
		running = slices.Delete(running, i, i+1)
	}
}

// play gives the games these results, one game at a time.
func (r *run) play(results ...Result) *run {
	for _, result := range results {
		r.advance(1)
		require.Len(r.tb, r.Running(), 1)
		r.apply(Ended(r.Running()[0].Number, result))
	}
	r.advance(0)
	return r
}

// rebuilt is a new run from a journal that has been through JSON.
func (r *run) rebuilt(journal []Event) *run {
	stored, err := json.Marshal(journal)
	require.NoError(r.tb, err)
	var events []Event
	require.NoError(r.tb, json.Unmarshal(stored, &events))
	again := newRun(r.tb, r.Config(), len(journal))
	again.results, again.room = r.results, r.room
	for _, e := range events {
		again.apply(e)
	}
	return again
}

// view is all that a caller can see.
func (r *run) view() []any {
	ended, total := r.Progress()
	return []any{r.Games(), r.Running(), r.Standings(), r.Round(), r.Done(), ended, total}
}

func (r *run) pairs(round int) []Pair {
	var pairs []Pair
	for _, g := range r.Games() {
		if g.Round == round {
			pairs = append(pairs, Pair{g.First, g.Second})
		}
	}
	return pairs
}

// ranks is each entrant's rank.
func (r *run) ranks() []int {
	ranks := make([]int, len(r.entrants))
	for _, line := range r.Standings() {
		ranks[line.Entrant] = line.Rank
	}
	return ranks
}
