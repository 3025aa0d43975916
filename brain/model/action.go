package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

const actionTask = `Choose what you do next: copy one of "actions" into "action". See to your health and needs first, then follow your ` +
	`interests, with some variety. Do not repeat what has just failed. "routine" lets the game choose; "finish" leaves you to automatic life for a while. ` +
	`"text" is what you say with "say" or "talk", in at most 80 characters, or the topic of "invite … to talk"; otherwise leave it empty. ` + truthful

// action is one entry of the menu. The model picks it whole, so a server that enforces the schema cannot pair a verb with a wrong argument.
type action struct {
	label      string
	verb       string
	args       map[string]any
	invitation mind.Invitation
}

// Next asks what to do. The plan has passed the situation's Check.
func (m *Model) Next(ctx context.Context, s mind.Situation) (plan mind.Plan, err error) {
	const mostDeeds = 8
	data, err := introduce(ctx, s.Self)
	if err != nil {
		return plan, err
	}
	actions := menu(s)
	labels := make([]string, len(actions))
	for i, a := range actions {
		labels[i] = a.label
	}
	var deeds []map[string]any
	for _, deed := range latest(s.Deeds, mostDeeds) {
		deeds = append(deeds, map[string]any{
			"verb": deed.Verb, "args": deed.Args, "result": cmp.Or(deed.Failure, "completed"), "minutes_ago": s.Now.Sub(deed.At) / time.Minute,
		})
	}
	data["actions"], data["your_last_actions"], data["observation"] = labels, deeds, digest(s.Sight)
	decision, err := m.ask(ctx, s.Self, question{"action", actionTask, data, []field{{"action", labels}, {name: "text"}}, func(answer map[string]string) error {
		index := slices.Index(labels, answer["action"])
		if index < 0 {
			return errors.New("the action was not one of the actions")
		}
		chosen, err := actions[index].plan(s, answer["text"])
		if err == nil {
			plan = chosen
		}
		return err
	}})
	plan.Decision = decision
	return plan, err
}

func (a action) plan(s mind.Situation, text string) (plan mind.Plan, err error) {
	if plan.Invitation = a.invitation; a.invitation.Mate != "" && a.invitation.Game == "" {
		plan.Invitation.Topic = text
	}
	if a.verb != "" {
		args := map[string]any{}
		if maps.Copy(args, a.args); a.verb == cradle.VerbSay || a.verb == cradle.VerbTalk {
			args["text"] = text
		}
		if plan.Command, err = cradle.NewCommand("", a.verb, args); err != nil {
			return plan, err
		}
	}
	return plan, s.Check(plan)
}

// word is what may stand in a label. Labels are also in the schema, where nobody else's sentence belongs.
var word = regexp.MustCompile(`^[\pL\pN_.:-]{1,40}$`)

// menu lists what passes the situation's Check, with "finish" last.
func menu(s mind.Situation) (actions []action) {
	const mostMates, mostActions = 4, 150
	add := func(a action) {
		_, err := a.plan(s, "…")
		if err == nil && len(actions) < mostActions && !s.Secret(a.label) && !slices.ContainsFunc(actions, func(b action) bool { return b.label == a.label }) {
			actions = append(actions, a)
		}
	}
	with := func(verb, arg, value string) {
		if word.MatchString(value) {
			add(action{label: verb + " " + value, verb: verb, args: map[string]any{arg: value}})
		}
	}
	for _, verb := range []string{"routine", "rest", "eat", "sleep", "read", "write", "pray", "fish", "forage", cradle.VerbWait, cradle.VerbSay} {
		add(action{label: verb, verb: verb})
	}
	for _, person := range s.Greetable {
		with(cradle.VerbTalk, "target", string(person.ID))
	}
	for i, mate := range s.Mates[:min(len(s.Mates), mostMates)] {
		name := mate
		if !word.MatchString(mate) {
			name = fmt.Sprint("mate ", i+1)
		}
		for _, game := range append([]string{""}, mind.Games...) {
			add(action{label: "invite " + name + " to " + cmp.Or(game, "talk"), invitation: mind.Invitation{Mate: mate, Game: game}})
		}
	}
	for _, material := range mind.Materials {
		with("gather", "resource", material)
	}
	for _, crop := range mind.Crops {
		add(action{label: "gather " + crop, verb: "gather", args: map[string]any{"resource": crop, "scene": mind.Farm}})
	}
	for _, recipe := range mind.Recipes {
		with("craft", "recipe", recipe.Name)
	}
	if s.Sight != nil {
		here := cradle.ParseScenery(s.Sight.Raw).Here
		if len(here.Monsters) > 0 {
			add(action{label: "hunt", verb: "hunt"})
		}
		for _, thing := range here.Things {
			if uid, err := strconv.Atoi(string(thing.UID)); err == nil && !thing.Busy {
				add(action{label: fmt.Sprint("goto ", uid), verb: cradle.VerbGoto, args: map[string]any{"uid": uid}})
			}
		}
		for _, place := range s.Sight.Places {
			if place.Scene != s.Sight.Agent.Scene {
				with(cradle.VerbMove, "scene", place.Scene)
			}
		}
	}
	return append(actions, action{label: "finish"})
}

// digest is the parts of an observation that bear on what to do, in whatever shape they came.
func digest(sight *cradle.Observation) map[string]any {
	// A part that keeps to the manual's lengths is well under this.
	const mostBytes, mostHeard = 8 << 10, 6
	if sight == nil {
		return nil
	}
	var parts map[string]json.RawMessage
	_ = json.Unmarshal(sight.Raw, &parts) // it is an object
	kept := map[string]any{}
	for _, name := range []string{"agent", "needs", "bag", "gp", "here", "places"} {
		if part := parts[name]; len(part) <= mostBytes {
			kept[name] = part
		}
	}
	var heard []mind.Line
	for _, event := range latest(sight.Speech.Events, mostHeard) {
		heard = append(heard, mind.Line{Speaker: event.Name, Text: event.Text, Own: cradle.ID(event.Speaker) == sight.Agent.ID})
	}
	kept["speech"] = heard
	return kept
}
