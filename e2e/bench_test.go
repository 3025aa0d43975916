package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"cradle-gateway/cradle"
	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
)

const callers = 64

// bench is the built program on its private Redis, in front of an upstream that completes every command at once.
type bench struct {
	*node
	b       *testing.B
	arrived chan time.Time
	agents  int
	brain   string
}

func newBench(b *testing.B) *bench {
	bn := &bench{b: b, arrived: make(chan time.Time, 1<<20)}
	upstream := httptest.NewServer(http.HandlerFunc(bn.answer))
	b.Cleanup(upstream.Close)
	bn.node = newSiteAt(b, upstream.URL).serve()
	return bn
}

func (bn *bench) answer(w http.ResponseWriter, r *http.Request) {
	var request cradle.Request
	_ = json.NewDecoder(r.Body).Decode(&request)
	results := []map[string]string{}
	for _, c := range request.Commands {
		bn.arrived <- time.Now()
		results = append(results, map[string]string{"id": c.ID, "verb": c.Verb, "phase": "completed"})
	}
	reply := map[string]any{"commands": results}
	if r.URL.Path == cradle.PathMe {
		reply = map[string]any{"authenticated": true, "id": strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer key-")}
	} else if request.Op == cradle.OpObserve {
		reply = map[string]any{"runtime": map[string]any{"online": true, "as_of": time.Now().Truncate(5 * time.Second)}}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

// together shares n calls among the callers.
func (bn *bench) together(n int, call func(i int) error) {
	var group errgroup.Group
	var next atomic.Int64
	for range callers {
		group.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
				err = call(i)
			}
			return err
		})
	}
	require.NoError(bn.b, group.Wait())
}

// enrol adds agents, and returns their names.
func (bn *bench) enrol(n int) []string {
	names := make([]string, n)
	bn.together(n, func(i int) error {
		names[i] = fmt.Sprint("agent-", bn.agents+i)
		_, err := bn.AddAgent(bn.b.Context(), resource.NewAgent{Name: names[i], Key: "key-" + uuid.NewString(), Brain: bn.brain})
		return err
	})
	bn.agents += n
	return names
}

var oneRest = gatewaytest.Submission(`{"verb":"rest"}`)

// BenchmarkThroughput sends each of 1,000 IDs its minute's 12 commands, one a request, and waits until all have arrived.
func BenchmarkThroughput(b *testing.B) {
	const ids, each = 1000, 12
	bn := newBench(b)
	for b.Loop() {
		b.StopTimer()
		names := bn.enrol(ids)
		b.StartTimer()
		bn.together(ids*each, func(i int) error {
			_, err := bn.Submit(b.Context(), names[i%ids], oneRest)
			return err
		})
		for range ids * each {
			<-bn.arrived
		}
	}
	b.ReportMetric(float64(b.N*ids*each)/b.Elapsed().Seconds(), "commands/s")
}

// BenchmarkSubmitToArrival times one command for a parked ID, among 10,000, from the request until Cradle has it.
func BenchmarkSubmitToArrival(b *testing.B) {
	bn := newBench(b)
	names := bn.enrol(10000)
	var delays []time.Duration
	for b.Loop() {
		sent := time.Now()
		_, err := bn.Submit(b.Context(), names[len(delays)%len(names)], oneRest)
		require.NoError(b, err)
		delays = append(delays, (<-bn.arrived).Sub(sent))
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
}

func BenchmarkRequests(b *testing.B) {
	for _, size := range []int{100, 10000} {
		b.Run(fmt.Sprint(size, " agents"), func(b *testing.B) {
			bn, ctx := newBench(b), b.Context()
			names := bn.enrol(size)
			_, err := bn.Pause(ctx, names[0])
			require.NoError(b, err)
			for batch := range 10 {
				_, err := bn.Submit(ctx, names[0], says(fmt.Sprint(batch, "-"), 100))
				require.NoError(b, err)
			}
			for _, request := range []struct {
				name string
				call func() (any, error)
			}{
				{"one agent", func() (any, error) { return bn.Agent(ctx, names[size/2]) }},
				{"100 agents", func() (any, error) { return bn.Agents(ctx, resource.Page{}) }},
				{"one command of 1,000", func() (any, error) { return bn.Command(ctx, names[0], "5-50", 0) }},
				{"a queue of 1,000", func() (any, error) { return bn.Queue(ctx, names[0], resource.Page{Limit: 1000}) }},
				{"100 commands again", func() (any, error) { return bn.Submit(ctx, names[0], says("5-", 100)) }},
				{"the fleet page", func() (any, error) { return fetch(b, bn.url+"/", bn.token), nil }},
				{"an agent page", func() (any, error) { return fetch(b, bn.url+"/agents/"+names[0], bn.token), nil }},
				{"agents list", func() (any, error) { return bn.site.run("", "agents", "list") }},
			} {
				b.Run(request.name, func(b *testing.B) {
					for b.Loop() {
						_, err := request.call()
						require.NoError(b, err)
					}
				})
			}
		})
	}
}

// BenchmarkJournal fills a journal with talks, and times both.
func BenchmarkJournal(b *testing.B) {
	bn, ctx := newBench(b), b.Context()
	bn.brain = "bot"
	names := bn.enrol(2)
	for range 25 {
		talk, err := bn.StartTalk(ctx, resource.NewTalk{Agents: names, Topic: "books", Turns: 200, Staging: resource.Staging{Venue: resource.VenueGateway}}, "")
		require.NoError(b, err)
		_, err = bn.Talk(ctx, talk.PublicID, time.Minute)
		require.NoError(b, err)
	}
	search := func(words string) func() (any, error) {
		return func() (any, error) {
			return bn.Journal(ctx, names[0], resource.JournalFilter{Search: words}, resource.Page{})
		}
	}
	for name, call := range map[string]func() (any, error){
		"a page of the journal": search(""), "a search that reads it all": search("약초 gathered"),
		"a talk of 200 turns": func() (any, error) {
			talk, err := bn.StartTalk(ctx, resource.NewTalk{Agents: names, Topic: "별", Turns: 200, Staging: resource.Staging{Venue: resource.VenueGateway}}, "")
			require.NoError(b, err)
			return bn.Talk(ctx, talk.PublicID, time.Minute)
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := call()
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkTournament plays quick games at the gateway, so that it measures the running of a tournament and not the thinking.
func BenchmarkTournament(b *testing.B) {
	for _, c := range []struct {
		format   string
		entrants int
	}{{"round_robin", 20}, {"round_robin", 200}, {"swiss", 100}, {"swiss", 1000}, {"knockout", 1000}} {
		b.Run(fmt.Sprint(c.format, " of ", c.entrants), func(b *testing.B) {
			bn, ctx := newBench(b), b.Context()
			bn.brain = "bot-random"
			request := resource.NewTournament{Format: c.format, Players: bn.enrol(c.entrants)}
			request.Game, request.Venue = "connect4", resource.VenueGateway
			started, games := time.Now(), 0
			var tournament resource.Tournament
			for b.Loop() {
				var err error
				for tournament, err = bn.StartTournament(ctx, request, ""); err == nil && !tournament.State.Ended(); {
					tournament, err = bn.Tournament(ctx, tournament.PublicID, time.Minute)
				}
				require.NoError(b, err)
				games += tournament.Progress.Ended
			}
			b.ReportMetric(float64(games)/time.Since(started).Seconds(), "games/s")
			for unit, call := range map[string]func() error{
				"forecast-ms":  func() error { _, err := bn.Forecast(ctx, request); return err },
				"standings-ms": func() error { _, err := bn.Tournament(ctx, tournament.PublicID, 0); return err },
				"record-ms":    func() error { return bn.TournamentRecord(ctx, io.Discard, tournament.PublicID, "json") },
				"ladder-ms":    func() error { _, err := bn.Leaderboard(ctx, "connect4", resource.Page{}); return err },
			} {
				asked := time.Now()
				require.NoError(b, call())
				b.ReportMetric(time.Since(asked).Seconds()*1000, unit)
			}
		})
	}
}
