package cradle

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// Scenery is the part of an observation that is only shown to people. What has an unexpected shape is left empty.
type Scenery struct {
	Agent struct {
		Name          string
		Health, Level ID
	}
	GP         ID
	Needs, Bag Amounts
	Places     []Place
	Here       struct{ People, Things, Monsters []Sighting }
	Missions   []Sighting
}

// ParseScenery reads an observation, which may be missing.
func ParseScenery(raw json.RawMessage) (s Scenery) {
	decodeLoosely(raw, &s)
	return s
}

// Sighting is a person, thing, monster or mission in view. Each has only some of the fields.
type Sighting struct {
	ID, UID, Level, Amount          ID
	Name, Title, Thing, Kind, Doing string
	Busy                            bool
}

// UnmarshalJSON also takes a bare ID.
func (s *Sighting) UnmarshalJSON(data []byte) error {
	type fields Sighting
	decodeLoosely(data, (*fields)(s))
	if data[0] == '{' {
		return nil
	}
	return s.ID.UnmarshalJSON(data)
}

// Called is the best name that it has.
func (s Sighting) Called() string {
	return cmp.Or(s.Name, s.Title, s.Thing, s.Kind, string(s.ID), string(s.UID))
}

// Amount is a need or a stack in the bag. Value is empty if Cradle gave none.
type Amount struct {
	Name  string
	Value ID
}

// Amounts are written in a shape that the manuals leave open.
type Amounts []Amount

// UnmarshalJSON takes an object keyed by name, or a list of names or of objects.
func (a *Amounts) UnmarshalJSON(data []byte) error {
	var keyed map[string]ID
	decodeLoosely(data, &keyed)
	for _, name := range slices.Sorted(maps.Keys(keyed)) {
		*a = append(*a, Amount{name, keyed[name]})
	}
	var listed []json.RawMessage
	decodeLoosely(data, &listed)
	for _, raw := range listed {
		var label Label
		var entry struct{ Name, Key, Value, Count, Amount ID }
		decodeLoosely(raw, &label)
		decodeLoosely(raw, &entry)
		if name := cmp.Or(entry.Name, entry.Key, ID(label)); name != "" {
			*a = append(*a, Amount{string(name), cmp.Or(entry.Value, entry.Count, entry.Amount)})
		}
	}
	return nil
}
