package mcp

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const (
	// longestPart bounds the characters of each part of a digest.
	longestPart = 2500
	linesShown  = 8
	linesAge    = 10 * time.Minute
)

// digestParts are given in this order, in whatever shape Cradle wrote them.
var digestParts = []string{"agent", "action", "needs", "here", "places", "bag", "gp", "missions"}

type lookInput struct {
	subject
	Full bool `json:"full,omitempty" jsonschema:"Give the game's whole observation, which is long, instead of a digest"`
}

func (s *Server) look(c character, in lookInput, a *answer) error {
	if err := c.caller.MayControl(); err != nil {
		return err
	}
	view, err := s.pilots.Look(c, c.id, twoTicks, true)
	if err != nil {
		return err
	}
	if view.Unseeing(view.Now) {
		a.say("%s", obstacles[view.Status(view.Now)])
	}
	if view.Sight == nil {
		a.say("The game has sent no observation yet.")
	} else {
		a.say("Seen %s ago. Commands left today: %d.", span(view.Now.Sub(view.State.Sight.At)), view.Budget(view.Now).DayLeft)
		if !view.State.Control.Fresh {
			a.say("The game has not renewed this observation since you took control, so it may be much older.")
		}
	}
	if view.Brain != resource.BrainExternal {
		a.say("A brain of the gateway's plays this agent's games, so you cannot move for it.")
	}
	if in.Full {
		a.quote("observation", view.Merged())
		return nil
	}
	if view.Sight != nil {
		digest(view.Sight, a)
	}
	for _, line := range view.Lines[max(len(view.Lines)-linesShown, 0):] {
		if time.Since(line.At) < linesAge {
			quoteLine(line, a)
		}
	}
	tables, err := s.pilots.Tables(c, c.id)
	for _, table := range tables {
		s.describe(c, table, a)
	}
	if err != nil {
		return err
	}
	talks, err := c.reader.Talks(c)
	describeTalks(talks, a)
	return err
}

// obstacles says what it means for a player that its agent is in one of these states.
var obstacles = map[resource.AgentState]string{
	resource.Offline:     "The character's game is not running, so commands wait until an operator opens it. Games at the gateway's tables still work.",
	resource.Paused:      "An operator has paused this agent, so commands wait until it is resumed.",
	resource.KeyRejected: "The game rejects this agent's key. Nothing can be done until an operator replaces it.",
}

func digest(sight *cradle.Observation, a *answer) {
	var parts map[string]json.RawMessage
	_ = json.Unmarshal(sight.Raw, &parts) // an observation is always an object
	places := map[string]string{}
	for _, place := range sight.Places {
		places[place.Scene] = place.Name
	}
	if _, unread := places[""]; len(places) > 0 && !unread {
		parts["places"] = cradle.Encode(places)
	}
	a.quote("place", sight.PlaceName())
	for _, name := range digestParts {
		var value any
		_ = json.Unmarshal(parts[name], &value) // a missing part stays nil
		value = withoutBlanks(value)
		if text := string(cradle.Encode(value)); cradle.Clip(text, longestPart) != text {
			a.quote(name+" (cut short; look with full gives all)", cradle.Clip(text, longestPart))
		} else if value != nil {
			a.quote(name, value)
		}
	}
	if slices.ContainsFunc(cradle.Verbs(), func(verb string) bool { return !sight.Verbs.Allows(verb) }) ||
		slices.ContainsFunc(sight.Verbs, func(verb string) bool { return !slices.Contains(cradle.Verbs(), verb) }) {
		a.quote("verbs of this world", sight.Verbs)
	}
}

// withoutBlanks drops the fields that say nothing, and gives nil for a value that says nothing.
func withoutBlanks(value any) any {
	size := 1
	switch v := value.(type) {
	case string:
		size = len(v)
	case []any:
		for i := range v {
			v[i] = withoutBlanks(v[i])
		}
		size = len(v)
	case map[string]any:
		for name := range v {
			v[name] = withoutBlanks(v[name])
		}
		maps.DeleteFunc(v, func(_ string, field any) bool { return field == nil })
		size = len(v)
	}
	if size == 0 {
		return nil
	}
	return value
}

func quoteLine(line resource.Speech, a *answer) {
	label := "heard"
	if line.Own {
		label = "you said"
	}
	a.quote(label+" "+span(time.Since(line.At))+" ago", struct {
		From   string `json:"from"`
		ID     string `json:"id,omitempty"`
		To     string `json:"to,omitempty"`
		Source string `json:"source,omitempty"`
		Text   string `json:"text"`
	}{line.Speaker, line.SpeakerID, line.Target, line.Source, line.Text})
}
