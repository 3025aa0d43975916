// Package journal has the entries of an agent's journal: how they are stored, worded and searched. It is pure.
package journal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// Entry is one thing that happened. Thousands are kept for each agent, so it holds facts, and is worded when it is read.
type Entry struct {
	// ID and At are given by the store.
	ID string     `cbor:"-"`
	At clock.Time `cbor:"-"`

	Kind resource.JournalKind `cbor:"1,keyasint"`

	Verb string          `cbor:"2,keyasint,omitzero"`
	Args json.RawMessage `cbor:"3,keyasint,omitzero"`
	// Failure is the reason why a command did not complete.
	Failure string `cbor:"4,keyasint,omitzero"`
	// Scene is where the character was last seen, by its display name if that is known.
	Scene string `cbor:"5,keyasint,omitzero"`

	// Who is the speaker, the opponent or the partners. WhoID is a speaker's.
	Who   string `cbor:"6,keyasint,omitzero"`
	WhoID string `cbor:"7,keyasint,omitzero"`
	// Text is a line or a topic.
	Text   string `cbor:"8,keyasint,omitzero"`
	Source string `cbor:"9,keyasint,omitzero"`
	ToMe   bool   `cbor:"10,keyasint,omitzero"`

	Game string `cbor:"11,keyasint,omitzero"`
	// Outcome is won, lost or drawn, or how a talk ended.
	Outcome string `cbor:"12,keyasint,omitzero"`
	// Activity is the match for what was played, and otherwise a talk.
	Activity string `cbor:"13,keyasint,omitzero"`
}

// Decode reads what Encode wrote.
func Decode(id string, at clock.Time, data []byte) (Entry, error) {
	e := Entry{ID: id, At: at}
	if err := cbor.Unmarshal(data, &e); err != nil {
		return e, fmt.Errorf("reading a stored journal: %w", err)
	}
	return e, nil
}

// Encode writes the entry for the store.
func (e Entry) Encode() []byte {
	data, _ := cbor.Marshal(e) // it holds only text
	return data
}

// OfCommand gives the entry for a command that has ended. There is none for one that was cancelled, or for the steps of a game.
func OfCommand(c resource.Command, scene string) (Entry, bool) {
	e := Entry{Kind: resource.JournalDid, Verb: c.Verb, Scene: scene}
	if len(c.Args) > len("{}") {
		e.Args = c.Args
	}
	var args struct{ Text string }
	switch {
	case c.Verb == cradle.VerbGameMove || c.Phase == cradle.Cancelled:
		return e, false
	case c.Phase == cradle.Failed:
		e.Failure = *cmp.Or(c.Reason, new("no reason given"))
	case (c.Verb == cradle.VerbSay || c.Verb == cradle.VerbTalk) && json.Unmarshal(e.Args, &args) == nil && args.Text != "":
		e.Kind, e.Text, e.Args = resource.JournalSaid, args.Text, nil
	}
	return e, true
}

// OfSpeech gives the entry for a line.
func OfSpeech(line resource.Speech) Entry {
	if line.Own {
		return Entry{Kind: resource.JournalSaid, Text: line.Text, Source: line.Source, Scene: line.Scene, Activity: line.Talk}
	}
	return Entry{
		Kind: resource.JournalHeard, Who: line.Speaker, WhoID: line.SpeakerID, Text: line.Text,
		Source: line.Source, Scene: line.Scene, ToMe: line.ToMe, Activity: line.Talk,
	}
}

// Resource is the entry as callers see it.
func (e Entry) Resource() resource.JournalEntry {
	shown := resource.JournalEntry{PublicID: e.ID, At: e.At.UTC(), Kind: e.Kind, Text: e.Sentence(), Verb: e.Verb, Reason: e.Failure}
	if e.Failure != "" {
		shown.Phase = cradle.Failed
	} else if e.Verb != "" {
		shown.Phase = cradle.Completed
	}
	if e.Kind == resource.JournalPlayed {
		shown.Activity = &resource.ActivityRef{Kind: resource.Matches, PublicID: e.Activity}
	} else if e.Activity != "" {
		shown.Activity = &resource.ActivityRef{Kind: resource.Talks, PublicID: e.Activity}
	}
	return shown
}

// Sentence claims no more than Cradle did: a command that completed promises no yield.
func (e Entry) Sentence() string {
	where := ""
	if e.Source == resource.SourceRelay {
		where = " through the gateway"
	} else if e.Scene != "" && e.Verb != cradle.VerbMove {
		where = " in " + e.Scene
	}
	switch {
	case e.Kind == resource.JournalSaid:
		return "Said" + where + ": “" + e.Text + "”"
	case e.Kind == resource.JournalHeard && e.ToMe:
		return "Was told by " + e.Who + where + ": “" + e.Text + "”"
	case e.Kind == resource.JournalHeard:
		return "Heard " + e.Who + where + ": “" + e.Text + "”"
	case e.Kind == resource.JournalPlayed:
		return "Played " + e.Game + " against " + e.Who + where + ", and " + strings.Replace(e.Outcome, "drawn", "drew", 1) + "."
	case e.Kind == resource.JournalTalked && e.Text != "":
		return "Talked with " + e.Who + where + " about “" + e.Text + "”: " + e.Outcome + "."
	case e.Kind == resource.JournalTalked:
		return "Talked with " + e.Who + where + ": " + e.Outcome + "."
	case e.Failure == resource.ReasonOutcomeUnknown:
		return "May or may not have run " + e.Verb + e.arguments() + where + "."
	case e.Failure != "":
		return "Failed to " + e.Verb + e.arguments() + where + ": " + e.Failure + "."
	default:
		return cmp.Or(deeds[e.Verb], "Completed "+e.Verb) + e.arguments() + where + "."
	}
}

var deeds = map[string]string{
	"rest": "Rested", "sleep": "Slept", "eat": "Ate", "pray": "Prayed", "fish": "Went fishing", "forage": "Went foraging", "write": "Wrote",
	"routine": "Followed its routine", "read": "Read", "wait": "Waited", "move": "Moved", "goto": "Went up to something", "talk": "Talked",
	"gather": "Went gathering", "hunt": "Went hunting", "craft": "Crafted",
}

func (e Entry) arguments() string {
	var args map[string]json.RawMessage
	if json.Unmarshal(e.Args, &args) != nil {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text := string(args[name])
		_ = json.Unmarshal(args[name], &text) // anything but a string stays as it is written
		parts = append(parts, name+" "+text)
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
