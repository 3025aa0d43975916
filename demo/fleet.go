package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"cradle-gateway/client"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

// The cast. Those in one inner list share a browser, and so can meet in Cradle's own world.
var (
	tablePlayers = []string{"하늘", "Bramble"}
	neighbours   = []string{"소라", "Juniper"}
	penFriends   = []string{"Marlow", "은하"}
	entrants     = []string{"Cobalt", "나루", thrifty, "도토리"} // the strongest first

	chatterbox = "Pip"   // always has more to say than the minute allows
	thrifty    = "Wren"  // shares its ID with another client, so its day is short
	flaky      = "Basil" // its runtime comes and goes

	worlds = [][]string{
		tablePlayers, neighbours, penFriends[:1], penFriends[1:], entrants[:1], entrants[1:2], entrants[2:3], entrants[3:], {chatterbox}, {flaky},
	}
	// Everyone else has the plain bot.
	brains = map[string]string{entrants[0]: "bot-hard", entrants[2]: "bot-easy", entrants[3]: "bot-random"}
)

func limitsFor(name, _ string) resource.Limits {
	if name == thrifty {
		return resource.Limits{CommandsPerDay: 6}
	}
	return resource.Limits{}
}

// fleet keeps the sample agents busy, through the same API that an operator would use.
type fleet struct {
	gateway *client.Client
	world   *sandbox.Sandbox
	ids     map[string]string // by name
}

func enrol(ctx context.Context, gateway *client.Client, world *sandbox.Sandbox) (*fleet, error) {
	f := &fleet{gateway: gateway, world: world, ids: map[string]string{}}
	for _, names := range worlds {
		characters, tag := make([]sandbox.Character, len(names)), "own-browser"
		for i, name := range names {
			characters[i].Name = name
		}
		if len(names) > 1 {
			tag = "shared-browser"
		}
		for _, account := range world.AddWorld(time.Now(), sandbox.Original, characters...) {
			f.ids[account.Name] = account.ID
			agent := resource.NewAgent{Name: account.Name, Key: account.Key, Tags: []string{tag}, Brain: cmp.Or(brains[account.Name], resource.BrainBot)}
			if _, err := gateway.AddAgent(ctx, agent); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func (f *fleet) live(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	repeat := func(rest time.Duration, rounds ...func(context.Context) error) {
		group.Go(func() error {
			for i := 0; ; i++ {
				if err := rounds[i%len(rounds)](ctx); err != nil {
					return err
				}
				select {
				case <-time.After(rest):
				case <-ctx.Done():
					return nil
				}
			}
		})
	}
	repeat(8*time.Second, f.play(tablePlayers))
	repeat(15*time.Second, f.talk(neighbours))
	repeat(3*time.Second, f.talk(penFriends), f.play(penFriends))
	repeat(20*time.Second, f.season()...)
	repeat(10*time.Second, f.keepBusy(chatterbox, 30, remarks))
	repeat(time.Minute, f.keepBusy(thrifty, 9, chores))
	repeat(20*time.Second, f.keepBusy(flaky, 6, chores))
	online := false
	repeat(50*time.Second, func(context.Context) error {
		online = !online
		f.world.SetOnline(time.Now(), f.ids[flaky], online)
		return nil
	})
	return group.Wait()
}

// staging leaves the venue to the gateway, and slows its own tables to a pace that can be followed.
var staging = resource.Staging{Pace: 2}

func (f *fleet) play(pair []string) func(context.Context) error {
	return func(ctx context.Context) error {
		host := rand.IntN(2)
		match, err := f.gateway.StartMatch(ctx, resource.NewMatch{Players: []string{pair[host], pair[1-host]}, Play: resource.Play{Game: "connect4", Staging: staging}}, "")
		for err == nil && !match.State.Ended() {
			match, err = f.gateway.Match(ctx, match.PublicID, time.Minute)
		}
		return unlessRefused(err)
	}
}

func (f *fleet) talk(pair []string) func(context.Context) error {
	return func(ctx context.Context) error {
		talk, err := f.gateway.StartTalk(ctx, resource.NewTalk{Agents: pair, Lines: pick(dialogues), Staging: staging}, "")
		for err == nil && !talk.State.Ended() {
			talk, err = f.gateway.Talk(ctx, talk.PublicID, time.Minute)
		}
		return unlessRefused(err)
	}
}

// keepBusy tops an agent's backlog up to a length.
func (f *fleet) keepBusy(name string, backlog int, choices []string) func(context.Context) error {
	return func(ctx context.Context) error {
		agent, err := f.gateway.Agent(ctx, name)
		var submission resource.Submission
		for range backlog - agent.Pending {
			submission.Commands = append(submission.Commands, json.RawMessage(pick(choices)))
		}
		if err == nil && len(submission.Commands) > 0 {
			_, err = f.gateway.Submit(ctx, name, submission)
		}
		return unlessRefused(err)
	}
}

// unlessRefused lets the demo go on when a visitor's changes make the gateway refuse a round.
func unlessRefused(err error) error {
	if _, refused := errors.AsType[*resource.Error](err); refused {
		return nil
	}
	return err
}

func pick[T any](choices []T) T { return choices[rand.IntN(len(choices))] }
