// This example is an agent that greets, answers and plays. It never polls: the event stream wakes it.
//
// GATEWAY_URL is the gateway, and GATEWAY_TOKEN an agent's token.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/google/uuid"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const answer = "Good to hear from you. A game, perhaps?"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type agent struct {
	gateway *client.Client
	id      string
}

func run(ctx context.Context) error {
	gateway, err := client.New(os.Getenv("GATEWAY_URL"), os.Getenv("GATEWAY_TOKEN"))
	if err != nil {
		return fmt.Errorf("GATEWAY_URL: %w", err)
	}
	me, err := gateway.Me(ctx)
	if err != nil {
		return err
	}
	if err = (agent{gateway, me.ID}).live(ctx); ctx.Err() != nil {
		err = nil // it was asked to stop
	}
	_, unreleased := gateway.Release(context.WithoutCancel(ctx), me.ID)
	return errors.Join(err, unreleased)
}

func (a agent) live(ctx context.Context) error {
	// Listen first, so that nothing that follows is missed.
	stream, err := a.gateway.Listen(ctx, resource.EventFilter{}, "")
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := errors.Join(a.send(ctx, uuid.NewString(), cradle.VerbSay, map[string]any{"text": "Hello, tower."}), a.play(ctx)); err != nil {
		return err
	}
	for event, err := range stream.Events() {
		if err != nil {
			return err
		}
		for err = a.react(ctx, event); err != nil && client.MayPass(err) && ctx.Err() == nil; err = a.react(ctx, event) {
			time.Sleep(time.Second) // the gateway is away
		}
		if err != nil {
			slog.Warn("could not react", "event", event.Type, "error", err)
		}
	}
	return nil
}

// react decides what to do. Your own ideas go here.
func (a agent) react(ctx context.Context, event resource.Event) error {
	switch event.Type {
	case resource.EventCommand: // to be accepted is not yet to succeed: the true result comes here
		if c := event.Command; c.Phase.Ended() {
			slog.Info("ended", "verb", c.Verb, "phase", c.Phase, "reason", c.Reason)
		}
	case resource.EventSpeech:
		return a.hear(ctx, event)
	case resource.EventInvitation, resource.EventTurn, resource.EventGap:
		return a.play(ctx)
	case resource.EventResult:
		slog.Info("played", "game", event.Match.Game, "against", event.Match.Opponent, "outcome", event.Match.Outcome)
	}
	return nil
}

// hear answers a line that is addressed to the agent. The stream brings each only once.
func (a agent) hear(ctx context.Context, event resource.Event) error {
	line, me := event.Speech, a.id
	// To answer the game's own chatter, or another copy of this agent, would never end.
	if line.Own || line.Target == "" || line.Source == "simulation" || line.Text == answer {
		return nil
	}
	if line.Source != resource.SourceRelay { // in its world, a character may go by another ID
		seen, err := a.gateway.Observation(ctx, a.id)
		sight := cradle.ParseObservation(seen.Observation)
		if sight == nil {
			return err
		}
		me = string(sight.Agent.ID)
	}
	if line.Target != me {
		return nil
	}
	// With an ID made from the event's, a second try cannot answer twice.
	return a.send(ctx, "answer-"+event.ID, cradle.VerbTalk, map[string]any{"target": line.SpeakerID, "text": answer})
}

// play accepts each invitation, and makes a legal move wherever it is the agent's turn.
func (a agent) play(ctx context.Context) error {
	list, err := a.gateway.Tables(ctx, a.id, 0)
	for i := 0; i < len(list.Tables) && err == nil; i++ {
		switch table := list.Tables[i]; {
		case table.Invited:
			_, err = a.gateway.Accept(ctx, table.ID, resource.Answer{})
		case len(table.Legal) > 0:
			move := map[string]any{"match": table.ID}
			for field, value := range table.Legal[rand.N(len(table.Legal))] {
				move[field] = value
			}
			// The turn's deadline tells it from any other, so a turn that is seen twice is taken once.
			turn := uuid.NewSHA1(uuid.Nil, fmt.Append(nil, table.ID, table.AnswerBy, table.Board))
			if err = a.send(ctx, turn.String(), cradle.VerbGameMove, move); client.CodeOf(err) == resource.CommandIDConflict {
				err = nil
			}
		}
	}
	return err
}

// send queues a command, which the gateway holds until Cradle's limits allow it.
func (a agent) send(ctx context.Context, id, verb string, args map[string]any) error {
	command, err := json.Marshal(map[string]any{"id": id, "verb": verb, "args": args})
	if err == nil {
		_, err = a.gateway.Submit(ctx, a.id, resource.Submission{Commands: []json.RawMessage{command}, AcrossWorlds: true})
	}
	return err
}
