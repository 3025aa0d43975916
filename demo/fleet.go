package demo

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"cradle-gateway/brain/phrasebook"
	"cradle-gateway/client"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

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
			agent := resource.NewAgent{Name: account.Name, Key: account.Key, Tags: []string{tag}, Brain: brains[account.Name][0]}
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
				if err := pause(rest)(ctx); err != nil {
					return err
				}
			}
		})
	}
	repeat(8*time.Second, f.play(tablePlayers))
	repeat(15*time.Second, f.discuss(neighbours, phrasebook.Korean))
	repeat(5*time.Second, f.discuss(penFriends, phrasebook.English), f.play(penFriends), f.discuss(penFriends, phrasebook.English), f.recite(penFriends))
	repeat(5*time.Second, pause(90*time.Second), f.discuss(wanderers, phrasebook.English), f.changeMoods(wanderers))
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

func pause(length time.Duration) func(context.Context) error {
	return func(ctx context.Context) error {
		select {
		case <-time.After(length):
		case <-ctx.Done():
		}
		return ctx.Err()
	}
}

// discuss has some agents talk on a topic that is drawn each time.
func (f *fleet) discuss(agents []string, language string) func(context.Context) error {
	dice := rand.New(rand.NewPCG(rand.Uint64(), 0))
	return func(ctx context.Context) error {
		return f.talk(ctx, resource.NewTalk{Agents: agents, Topic: phrasebook.Topic(language, dice)})
	}
}

func (f *fleet) recite(pair []string) func(context.Context) error {
	return func(ctx context.Context) error {
		return f.talk(ctx, resource.NewTalk{Agents: pair, Lines: pick(dialogues)})
	}
}

func (f *fleet) talk(ctx context.Context, request resource.NewTalk) error {
	request.Staging = staging
	talk, err := f.gateway.StartTalk(ctx, request, "")
	for err == nil && !talk.State.Ended() {
		talk, err = f.gateway.Talk(ctx, talk.PublicID, time.Minute)
	}
	return unlessRefused(err)
}

// changeMoods gives each agent its next brain, which begins a bout at once. To make its budget last
// a day, a resident would otherwise rest for longer than anyone watches. A brain that a visitor chose stays.
func (f *fleet) changeMoods(names []string) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, name := range names {
			moods := brains[name]
			agent, err := f.gateway.Agent(ctx, name)
			if at := slices.Index(moods, agent.Brain); at >= 0 {
				_, err = f.gateway.ChangeAgent(ctx, name, resource.AgentChange{Brain: &moods[(at+1)%len(moods)]})
			}
			if err = unlessRefused(err); err != nil {
				return err
			}
		}
		return nil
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
