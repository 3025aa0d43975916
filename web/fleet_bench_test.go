package web_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"cradle-gateway/gatewaytest"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// addTeams adds agents in worlds of four, each with two of ten tags.
func (s site) addTeams(n int) {
	var adding errgroup.Group
	adding.SetLimit(32)
	for i := 0; i < n; i += 4 {
		characters := make([]sandbox.Character, min(4, n-i))
		for j := range characters {
			characters[j].Name = fmt.Sprintf("Agent%05d", i+j)
		}
		tags := []string{fmt.Sprint("team", i/4%7), fmt.Sprint("shift", i/4%3)}
		for _, account := range s.Sandbox.AddWorld(time.Now(), sandbox.Original, characters...) {
			adding.Go(func() error {
				_, err := s.Client.AddAgent(s.t.Context(), resource.NewAgent{Name: account.Name, Key: account.Key, Tags: tags})
				return err
			})
		}
	}
	require.NoError(s.t, adding.Wait())
}

// BenchmarkFleetPage serves the page of 10,000 agents, of which 477 are at work on Cradle's own tick.
func BenchmarkFleetPage(b *testing.B) {
	s := site{gatewaytest.Start(b, gatewaytest.Options{Sandbox: sandbox.Options{Tick: 5 * time.Second}}), b}
	s.addTeams(10_000)
	b.Run("first after a start", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			s.Restart()
			b.StartTimer()
			s.page("/")
		}
	})

	for i := 0; i < 10_000; i += 21 {
		s.Submit(fmt.Sprintf("Agent%05d", i), slices.Repeat([]string{hello}, 60)...)
	}
	for _, query := range []string{"", "q=gent01", "tag=team3", "state=parked&page=100", "sort=-backlog", "q=1&tag=shift1&sort=day", "view=worlds"} {
		b.Run("?"+query, func(b *testing.B) {
			s.page("/")
			var times []time.Duration
			for b.Loop() {
				began := time.Now()
				s.page("/?" + query)
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

// BenchmarkViewers times a change on its way to the last of 1,000 viewers of the fleet page.
func BenchmarkViewers(b *testing.B) {
	s := site{gatewaytest.Start(b, gatewaytest.Options{}), b}
	s.addTeams(50)
	viewers := make([]*websocket.Conn, 1000)
	for i := range viewers {
		viewers[i] = s.watch("/live/", s.bearer())
	}
	allSee := func(text string) {
		for _, viewer := range viewers {
			for frame := []byte{}; !bytes.Contains(frame, []byte(text)); {
				var err error
				_, frame, err = viewer.ReadMessage()
				require.NoError(b, err)
			}
		}
	}
	allSee("Agent00000")
	for i := 0; b.Loop(); i++ {
		tag := fmt.Sprint("mark", i)
		s.sendForm("/agents/Agent00000/profile", "name=Agent00000&brain=external&tags="+tag)
		allSee(tag)
	}
}
