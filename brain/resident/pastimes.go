package resident

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

// homely are the scenes that the manuals name and do not call dangerous.
var homely = slices.Concat(cradle.TableScenes, []string{"f2", "f3", "f4", "out", "lake", mind.Farm})

const huntingGround = "ruins"

// pastime draws an interest by the temperament, and then a way to follow it.
func (c choice) pastime() (mind.Plan, bool) {
	weary := c.gauges.below(health, low) || c.gauges.below(energy, urgent)
	liking := func(interest string) float64 {
		if weary && (interest == gathering || interest == crafting) {
			return 0
		}
		return float64(c.Temperament[interest])
	}
	for _, interest := range byWeight(c.dice, Interests, liking) {
		if plan, found := c.draw(c.waysOf(interest)...); found {
			return plan, true
		}
	}
	return mind.Plan{}, false
}

func (c choice) waysOf(interest string) []option {
	switch interest {
	case reading:
		ways := []option{{verb: "read", reason: "feels like reading", weight: 3}}
		// The game writes only with two new memories.
		if c.since("write", "read", "gather", "fish", "forage") >= 3 {
			ways = append(ways, option{verb: "write", reason: "has things to write down", weight: 1})
		}
		return ways
	case gathering:
		return c.harvests()
	case crafting:
		return c.handiwork()
	case visiting:
		return c.outings()
	case praying:
		return []option{{verb: "pray", reason: "feels like praying", weight: 1}}
	case hunting:
		return c.hunts()
	default: // company is sought before any pastime
		return nil
	}
}

func (c choice) harvests() []option {
	ways := []option{{verb: "fish", reason: "feels like fishing", weight: 2}, {verb: "forage", reason: "looks for something to eat", weight: 1}}
	for _, material := range mind.Materials {
		ways = append(ways, option{"gather", map[string]any{"resource": material}, "gathers " + material, 2})
	}
	for _, crop := range mind.Crops {
		ways = append(ways, option{"gather", map[string]any{"resource": crop, "scene": mind.Farm}, "tends the " + crop, 0.4})
	}
	return ways
}

// handiwork guesses at the guild's store, which no observation shows, from what the character has had in its hands.
func (c choice) handiwork() (ways []option) {
	handled := func(material string) bool {
		return bytes.Contains(c.bag, []byte(material)) || slices.ContainsFunc(c.Deeds, func(d mind.Deed) bool {
			return d.Verb == "gather" && d.Failure == "" && bytes.Contains(d.Args, []byte(material))
		})
	}
	if c.lately(len(c.Deeds), "craft") > c.lately(len(c.Deeds), "gather") { // it takes no more from the store than it brings
		return []option{{"gather", map[string]any{"resource": mind.Timber}, "needs timber to craft with", 1}}
	}
	for _, recipe := range mind.Recipes {
		way := option{"craft", map[string]any{"recipe": recipe.Name}, "crafts a " + recipe.Name, 0}
		switch {
		case !slices.ContainsFunc(recipe.Materials, func(m string) bool { return !handled(m) }):
			way.weight = 1
		case slices.Equal(recipe.Materials, []string{mind.Timber}):
			way.weight = 0.1
		}
		ways = append(ways, way)
	}
	return ways
}

func (c choice) surroundings() (here struct{ Things, Monsters []cradle.Sighting }) {
	_ = json.Unmarshal(c.here, &here) // what cannot be read is left empty
	return here
}

func (c choice) outings() []option {
	ways := []option{linger("watches the world go by")}
	if c.Sight == nil {
		return ways
	}
	for _, place := range c.Sight.Places {
		way := option{cradle.VerbMove, map[string]any{"scene": place.Scene}, "goes visiting", 0.05}
		switch {
		case place.Scene == c.Sight.Agent.Scene || place.Scene == huntingGround:
			continue
		case slices.Contains(cradle.TableScenes, place.Scene): // where people meet
			way.weight = 0.8
		case slices.Contains(homely, place.Scene):
			way.weight = 0.3
		}
		ways = append(ways, way)
	}
	if c.lately(1, cradle.VerbMove) > 0 { // having come, it stays a little
		ways[0].weight = 5
		things := c.surroundings().Things
		for _, thing := range things {
			if uid, err := strconv.Atoi(string(thing.UID)); err == nil && !thing.Busy {
				ways = append(ways, option{cradle.VerbGoto, map[string]any{"uid": uid, "minutes": 5}, "has a look around", 10 / float64(len(things))})
			}
		}
	}
	return ways
}

func (c choice) hunts() []option {
	if !c.gauges.sure(health) || c.gauges.below(health, fit) || c.gauges.below(energy, low) {
		return nil
	}
	scene := huntingGround
	if len(c.surroundings().Monsters) > 0 {
		scene = c.Sight.Agent.Scene
	}
	return []option{{"hunt", map[string]any{"scene": scene}, "is fit for a hunt", 1}}
}
