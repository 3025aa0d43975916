package resident

import (
	"maps"
	"slices"
)

// Temperament is how much a resident likes each of Interests, from 0, never, to MaxWeight.
type Temperament map[string]int

// MaxWeight is the strongest liking.
const MaxWeight = 10

// DefaultTemperament is the built-in resident's.
const DefaultTemperament = "balanced"

const (
	reading   = "read"
	gathering = "gather"
	crafting  = "craft"
	visiting  = "visit"
	company   = "company"
	praying   = "pray"
	hunting   = "hunt"
)

// Interests are what a temperament weighs.
var Interests = []string{reading, gathering, crafting, visiting, company, praying, hunting}

var temperaments = map[string]Temperament{
	DefaultTemperament: {reading: 5, gathering: 5, crafting: 3, visiting: 5, company: 4, praying: 1},
	"scholar":          {reading: 10, gathering: 1, crafting: 1, visiting: 3, company: 2, praying: 2},
	"gatherer":         {reading: 1, gathering: 10, crafting: 2, visiting: 3, company: 2, praying: 1},
	"artisan":          {reading: 2, gathering: 6, crafting: 10, visiting: 2, company: 2, praying: 1},
	"sociable":         {reading: 2, gathering: 2, crafting: 1, visiting: 10, company: 10, praying: 1},
	"adventurer":       {reading: 1, gathering: 4, crafting: 1, visiting: 6, company: 3, praying: 1, hunting: 8},
}

// Temperaments lists the named ones in alphabetical order.
func Temperaments() []string { return slices.Sorted(maps.Keys(temperaments)) }

// Named is one of Temperaments, with some of its weights replaced.
func Named(name string, weights map[string]int) Temperament {
	temperament := Temperament{}
	maps.Copy(temperament, temperaments[name])
	maps.Copy(temperament, weights)
	return temperament
}
