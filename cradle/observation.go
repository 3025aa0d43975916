package cradle

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Observation is the part of an observation that the gateway acts on. Raw has the whole.
type Observation struct {
	Raw   json.RawMessage `json:"-"`
	Agent struct {
		// ID names the character in target, players, here.people and speech. It need not be the UUID.
		ID          ID
		Name, Scene string
	}
	Action struct {
		Phase, Verb, Label string
	}
	Places []Place
	Here   struct {
		People []Person
	}
	Speech struct {
		Stream ID // one for each page, so it changes on a reload
		Events []SpeechEvent
	}
	Games []Table
	// Missions is nil if the observation has no board.
	Missions []Mission
	Verbs    VerbSet
}

// Place is a scene that the character may enter.
type Place struct {
	Scene, Name string
}

// Person is a character nearby.
type Person struct {
	ID   Label
	Name string
}

// UnmarshalJSON takes whatever a Label does.
func (p *Person) UnmarshalJSON(data []byte) error {
	var named struct{ Name string }
	decodeLoosely(data, &named)
	p.Name = named.Name
	return p.ID.UnmarshalJSON(data)
}

// The sources of speech.
const (
	SourceDirect     = "direct-input" // some ID's controller gave the line
	SourceSimulation = "simulation"   // the game made it up
)

// SpeechEvent is one line spoken in the character's scene. Events repeat from one observation to the next.
type SpeechEvent struct {
	ID                        ID
	At                        Timestamp
	Speaker, Target           Label
	Scene, Name, Source, Text string
}

// ParseObservation reads an observation, and returns nil for one that is missing or null.
func ParseObservation(raw json.RawMessage) *Observation {
	if len(raw) == 0 || raw[0] != '{' {
		return nil
	}
	o := &Observation{Raw: raw}
	decodeLoosely(raw, o)
	return o
}

// PlaceName is the display name of the character's scene.
func (o *Observation) PlaceName() string {
	for _, place := range o.Places {
		if place.Scene == o.Agent.Scene {
			return cmp.Or(place.Name, place.Scene)
		}
	}
	return o.Agent.Scene
}

// CanEnter reports whether the character is in the scene or is offered it.
func (o *Observation) CanEnter(scene string) bool {
	return o.Agent.Scene == scene || slices.ContainsFunc(o.Places, func(p Place) bool { return p.Scene == scene })
}

// Sees reports whether the other's character is among the people nearby.
func (o *Observation) Sees(other *Observation) bool {
	return other.Agent.ID != "" && o.Agent.Scene == other.Agent.Scene &&
		slices.ContainsFunc(o.Here.People, func(p Person) bool { return ID(p.ID) == other.Agent.ID })
}

// Shows reports whether a target, which is an ID or a name, is among the people nearby.
func (o *Observation) Shows(target string) bool {
	return slices.ContainsFunc(o.Here.People, func(p Person) bool { return string(p.ID) == target || p.Name == target })
}

// IsOwn reports whether the character itself spoke a line.
func (o *Observation) IsOwn(event SpeechEvent) bool { return o.isSelf(event.Speaker) }

// IsAddressed reports whether a line is for the character: it is the target, or there is none and the text calls it by name.
func (o *Observation) IsAddressed(event SpeechEvent) bool {
	if event.Target != "" || o.Agent.Name == "" {
		return o.isSelf(event.Target)
	}
	if !strings.Contains(strings.ToLower(event.Text), strings.ToLower(o.Agent.Name)) {
		return false
	}
	// A Korean name takes endings, which an English one must not.
	name := regexp.MustCompile(`(?i)(^|[^\pL])` + regexp.QuoteMeta(Clip(o.Agent.Name, MaxLine)) + `($|[^a-z])`)
	return name.MatchString(event.Text)
}

func (o *Observation) isSelf(label Label) bool {
	return label != "" && (ID(label) == o.Agent.ID || string(label) == o.Agent.Name)
}

// VerbSet is the verbs that a world advertises. Empty means that it does not say.
type VerbSet []string

// Allows reports whether the verb is advertised, or nothing is.
func (v VerbSet) Allows(verb string) bool { return len(v) == 0 || slices.Contains(v, verb) }

// UnmarshalJSON takes a list of names or of objects, or an object keyed by name.
// A set that names none of the table's verbs was misread, and is left empty.
func (v *VerbSet) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	var keyed map[string]any
	var verbs VerbSet
	if data[0] == '{' {
		decodeLoosely(data, &keyed)
		maps.DeleteFunc(keyed, func(_ string, offered any) bool { return offered == false })
		verbs = slices.Sorted(maps.Keys(keyed))
	} else if json.Unmarshal(data, (*[]string)(&verbs)) != nil {
		decodeLoosely(data, &list)
		verbs = nil
		for _, entry := range list {
			var label Label
			var object struct{ Verb Label }
			decodeLoosely(entry, &label)
			decodeLoosely(entry, &object)
			verbs = append(verbs, string(cmp.Or(object.Verb, label)))
		}
	}
	if slices.ContainsFunc(verbs, func(verb string) bool { _, known := verbTable[verb]; return known }) {
		*v = verbs
	}
	return nil
}
