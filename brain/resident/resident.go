// Package resident chooses what a character does, with no model. It is pure: the same situation gives the same plan.
package resident

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"cradle-gateway/brain/mind"
	"cradle-gateway/brain/phrasebook"
	"cradle-gateway/cradle"
)

// Resident is one way of living.
type Resident struct {
	Temperament Temperament
	Language    string
}

// choice is a resident in the middle of deciding.
type choice struct {
	Resident
	mind.Situation
	dice   *rand.Rand
	gauges gauges
	// bag and here are decoded only by the pastimes that need them.
	bag, here json.RawMessage
}

// option is something that could be done.
type option struct {
	verb   string
	args   map[string]any
	reason string
	weight float64
}

// Next gives a plan that passes the situation's Check. It is empty if nothing is sensible.
func (r Resident) Next(s mind.Situation) mind.Plan {
	c := choice{Resident: r, Situation: s, dice: rand.New(rand.NewPCG(s.Seed, 0))}
	if s.Sight != nil {
		var parts struct {
			Needs, Agent any
			Bag, Here    json.RawMessage
		}
		_ = json.Unmarshal(s.Sight.Raw, &parts) // what cannot be read is left empty
		c.gauges, c.bag, c.here = readGauges(parts.Needs, parts.Agent), parts.Bag, parts.Here
	}
	for _, step := range []func() (mind.Plan, bool){c.recuperate, c.invite, c.greet, c.trustTheGame, c.pastime, c.idle} {
		if plan, found := step(); found {
			return plan
		}
	}
	var end mind.Plan
	end.Reason = "nothing that is offered is worth trying now"
	return end
}

// first plans the first option that is offered and that no failure speaks against.
func (c choice) first(options ...option) (plan mind.Plan, found bool) {
	for _, o := range options {
		if !c.Offers(o.verb) {
			continue
		}
		command, err := cradle.NewCommand("", o.verb, o.args)
		scene, _ := o.args["scene"].(string)
		plan.Command, plan.Reason = command, o.reason
		if err == nil && !c.barred(command, scene) && c.Check(plan) == nil {
			return plan, true
		}
	}
	return mind.Plan{}, false
}

// draw is first, in an order drawn by weight.
func (c choice) draw(options ...option) (mind.Plan, bool) {
	return c.first(byWeight(c.dice, options, func(o option) float64 { return o.weight })...)
}

// byWeight shuffles the items so that each comes first in proportion to its weight, and drops those that have none.
func byWeight[T any](dice *rand.Rand, items []T, weight func(T) float64) []T {
	type runner struct {
		item T
		time float64
	}
	var race []runner
	for _, item := range items {
		if w := weight(item); w > 0 {
			race = append(race, runner{item, dice.ExpFloat64() / w})
		}
	}
	slices.SortFunc(race, func(a, b runner) int { return cmp.Compare(a.time, b.time) })
	order := make([]T, len(race))
	for i, r := range race {
		order[i] = r.item
	}
	return order
}

// Levels of a need.
const (
	urgent = 0.3
	low    = 0.5
	fit    = 0.8
)

// recuperate sees to the lowest need that is low.
func (c choice) recuperate() (mind.Plan, bool) {
	type remedy struct {
		need
		name  string
		verbs []string
	}
	remedies := []remedy{
		{health, "health", []string{"rest", "sleep"}}, {energy, "energy", []string{"rest", "sleep"}},
		{fullness, "fullness", []string{"eat"}}, {amusement, "amusement", []string{"read"}},
	}
	remedies = slices.DeleteFunc(remedies, func(r remedy) bool { return !c.gauges.below(r.need, low) })
	slices.SortStableFunc(remedies, func(a, b remedy) int { return cmp.Compare(c.gauges[a.need].level, c.gauges[b.need].level) })
	for _, r := range remedies {
		// A need that three remedies have not raised may have been misread, and must not take the whole day.
		if c.lately(8, r.verbs...) >= 3 {
			continue
		}
		if c.gauges.below(r.need, urgent) || c.lately(1, "rest") > 0 {
			slices.Reverse(r.verbs)
		}
		if c.lately(8, "routine") == 0 {
			r.verbs = append(r.verbs, "routine")
		}
		for _, verb := range r.verbs {
			if plan, found := c.first(option{verb: verb, reason: fmt.Sprintf("%s is at %.0f%%", r.name, 100*c.gauges[r.need].level)}); found {
				return plan, true
			}
		}
	}
	return mind.Plan{}, false
}

// keen is true as often as the liking for company says, and at most with the given chance.
func (c choice) keen(most float64) bool {
	return c.dice.Float64() < most*float64(c.Temperament[company])/MaxWeight
}

func (c choice) invite() (plan mind.Plan, found bool) {
	if len(c.Mates) == 0 || !c.keen(0.5) {
		return plan, false
	}
	plan.Invitation.Mate, plan.Reason = c.Mates[c.dice.IntN(len(c.Mates))], "feels like a game"
	if c.dice.IntN(2) == 0 {
		plan.Invitation.Game = mind.Games[c.dice.IntN(len(mind.Games))]
	} else {
		plan.Invitation.Topic, plan.Reason = phrasebook.Topic(c.Language, c.dice), "feels like a talk"
	}
	return plan, c.Check(plan) == nil
}

func (c choice) greet() (mind.Plan, bool) {
	lonely := c.gauges.below(society, low) && c.Temperament[company] > 0
	if len(c.Greetable) == 0 || c.stumbling() || c.lately(3, cradle.VerbTalk, cradle.VerbSay) > 0 || !lonely && !c.keen(0.6) {
		return mind.Plan{}, false
	}
	const reason = "greets a neighbour"
	text, _ := phrasebook.Line(c.Language, mind.Conversation{Self: c.Self, Seed: c.Seed, TurnsLeft: 3})
	if !c.Offers(cradle.VerbTalk) && c.lately(len(c.Deeds), cradle.VerbSay) == 0 {
		return c.first(option{verb: cradle.VerbSay, args: map[string]any{"text": text}, reason: reason})
	}
	person := c.Greetable[c.dice.IntN(len(c.Greetable))]
	return c.first(option{verb: cradle.VerbTalk, args: map[string]any{"target": person.ID, "text": text}, reason: reason})
}

// trustTheGame leaves the choice to the game when the needs cannot be read, and now and then when only some can.
func (c choice) trustTheGame() (mind.Plan, bool) {
	_, energyRead := c.gauges[energy]
	_, fullnessRead := c.gauges[fullness]
	blind, reason := !energyRead && !fullnessRead, "its needs cannot be read"
	switch {
	case c.stumbling():
		return c.idle()
	case blind:
	case c.gauges.sure(energy) && c.gauges.sure(fullness) || c.dice.IntN(4) > 0:
		return mind.Plan{}, false
	default:
		reason = "not all of its needs can be read"
	}
	if plan, found := c.first(option{verb: "routine", reason: reason}); found {
		return plan, true
	}
	// With no routine to be had, it eats and sleeps by the clock, and spends the rest of its time as usual.
	for _, upkeep := range []struct {
		need
		verb string
	}{{energy, "rest"}, {fullness, "eat"}, {energy, "sleep"}} {
		if !c.gauges.sure(upkeep.need) && c.lately(10, upkeep.verb) == 0 {
			if plan, found := c.first(option{verb: upkeep.verb, reason: reason}); found {
				return plan, true
			}
		}
	}
	return mind.Plan{}, false
}

// idle is what hardly ever fails.
func (c choice) idle() (mind.Plan, bool) {
	const reason = "takes it easy"
	return c.first(option{verb: "routine", reason: reason}, linger(reason), option{verb: "rest", reason: reason})
}

func linger(reason string) option {
	return option{verb: cradle.VerbWait, args: map[string]any{"minutes": 5}, reason: reason, weight: 0.5}
}
