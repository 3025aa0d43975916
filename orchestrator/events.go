package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// maxFilterEntries bounds each list of a filter.
const maxFilterEntries = 1000

var eventTypes = map[store.EventType]resource.EventType{
	store.EventCommand: resource.EventCommand, store.EventSession: resource.EventSession, store.EventSpeech: resource.EventSpeech,
	store.EventInvitation: resource.EventInvitation, store.EventTurn: resource.EventTurn, store.EventResult: resource.EventResult,
	store.EventProgress: resource.EventActivity, store.EventAgent: resource.EventAgent, store.EventTalk: resource.EventTalk,
}

// typeOf gives the type that listeners know an event by, or "" for one that only wakes the gateway's own parts.
func typeOf(event store.Event) resource.EventType {
	if event.Type == store.EventSession && event.State == "" {
		return ""
	}
	return eventTypes[event.Type]
}

func showEvent(stored store.Event, agentName string) resource.Event {
	event := resource.Event{ID: stored.Position.String(), Type: typeOf(stored), At: stored.Position.At.UTC(), Agent: agentName, AgentID: stored.Agent}
	var payload any
	switch event.Type {
	case resource.EventCommand:
		verb, reason := stored.Gist()
		event.Command = &resource.CommandNews{ID: stored.Subject, Verb: verb, Phase: cradle.Phase(stored.State), Reason: reason}
	case resource.EventSession:
		event.State = resource.AgentState(stored.State)
	case resource.EventAgent:
		event.Change = stored.Data
	case resource.EventSpeech:
		payload = &event.Speech
	case resource.EventTalk:
		payload = &event.Talk
	case resource.EventActivity:
		payload = &event.Activity
	default:
		payload = &event.Match
	}
	if payload != nil {
		_ = json.Unmarshal([]byte(stored.Data), payload) // the gateway wrote it from the same type
	}
	return event
}

// Announce is the effect that publishes news of an activity, for one agent or for none.
func Announce[News resource.MatchNews | resource.TalkNews | resource.ActivityNews](kind store.EventType, agent, activity string, news News) store.Effect {
	data, _ := json.Marshal(news) // it holds only text and times
	return store.Announce(kind, agent, activity, data)
}

// sieve is an EventFilter whose agents have been found.
type sieve struct {
	resource.EventFilter
	agents map[string]bool
}

func (f *Fleet) newSieve(ctx context.Context, filter resource.EventFilter) (sieve, error) {
	s := sieve{filter, map[string]bool{}}
	if len(filter.Agents) > maxFilterEntries || len(filter.Tags) > maxTags {
		return s, resource.Errorf(resource.ValidationFailed, "a filter may name %d agents and %d tags at most", maxFilterEntries, maxTags)
	}
	if filter.Activity != "" {
		if _, err := f.Store.Activity(ctx, filter.Activity); errors.Is(err, store.ErrNotFound) {
			return s, resource.Errorf(resource.NotFound, "no activity has the public_id that the filter names")
		} else if err != nil {
			return s, err
		}
	}
	for _, ref := range filter.Agents {
		known, err := f.resolve(ctx, ref)
		if err != nil {
			return s, err
		}
		s.agents[known.id] = true
	}
	return s, resource.CheckChoices("type", filter.Types, resource.EventTypes)
}

// keys are those under which the feed keeps a listener with this sieve.
func (s sieve) keys() []string {
	if len(s.agents) == 0 {
		return []string{""}
	}
	return slices.Collect(maps.Keys(s.agents))
}

// passes checks all but the tags, which the event does not carry.
func (s sieve) passes(event store.Event) bool {
	kind := typeOf(event)
	// A tournament's matches are named after it.
	concerned := kind != resource.EventCommand && (event.Subject == s.Activity || strings.HasPrefix(event.Subject, s.Activity+"-"))
	return kind != "" && (len(s.Types) == 0 || slices.Contains(s.Types, kind)) &&
		(len(s.agents) == 0 || s.agents[event.Agent]) && (s.Activity == "" || concerned)
}

func (s sieve) passesTags(tags []string) bool {
	return len(s.Tags) == 0 || resource.ShareTag(tags, s.Tags)
}
