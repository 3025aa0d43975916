package brain_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

const secret = "sandbox_0123456789abcdef"

var ari = mind.Self{Name: "Ari", Secret: func(text string) bool { return strings.Contains(text, secret) }}

const well = `"needs":{"energy":90,"fullness":90}`

// situation is in the lobby, with these fields added to the observation or put in place of its own.
func situation(fields string) mind.Situation {
	var observation map[string]json.RawMessage
	if err := json.Unmarshal([]byte(`{"agent":{"id":"c1","scene":"f1","health":100},"here":{"things":[{"uid":7}]},
		"places":[{"scene":"f1"},{"scene":"f3"},{"scene":"hall"},{"scene":"ruins"}],`+fields+`}`), &observation); err != nil {
		panic(err)
	}
	return mind.Situation{Self: ari, Now: time.Unix(1.8e9, 0), Left: 10, Sight: cradle.ParseObservation(cradle.Encode(observation))}
}

// live asks for a plan each minute in a situation that never changes, and counts the verbs. fails gives each command's failure.
func live(t *testing.T, brains *brain.Brains, name string, s mind.Situation, plans int, fails func(cradle.Command) string) map[string]int {
	verbs := map[string]int{}
	for range plans {
		s.Seed, s.Now = s.Seed+1, s.Now.Add(time.Minute)
		plan, err := brains.Next(t.Context(), name, s)
		require.NoError(t, err)
		require.NoError(t, s.Check(plan))
		require.NotEmpty(t, plan.Reason)
		if plan.Invitation.Mate != "" {
			verbs["invite"]++
		} else if verbs[plan.Command.Verb]++; plan.Command.Verb != "" {
			s.Deeds = append(s.Deeds, mind.Deed{At: s.Now, Verb: plan.Command.Verb, Args: plan.Command.Args, Scene: "f1", Failure: fails(plan.Command)})
		}
	}
	return verbs
}

func never(cradle.Command) string { return "" }

func TestAResidentReadsItsStateInAnyLikelyShape(t *testing.T) {
	brains := newBrains(t, nil)
	for fields, want := range map[string]string{
		`"needs":{"energy":10,"fullness":90}`:                                               "sleep",
		`"needs":{"energy":1,"fullness":90}`:                                                "sleep",
		`"needs":{"energy":45,"fullness":90}`:                                               "rest",
		`"needs":{"energy":0.9,"satiety":0.2}`:                                              "eat",
		`"needs":{"기력":80,"포만감":5}`:                                                         "eat",
		`"needs":{"fatigue":0.95,"hunger":0.1}`:                                             "sleep",
		`"needs":{"stamina":90,"Hunger_Level":"85%"}`:                                       "eat",
		`"needs":[{"key":"energy","value":1},{"key":"fullness","value":0.1}]`:               "eat",
		`"needs":[{"id":"n1","label":"기력","level":12},{"id":"n2","label":"포만","level":70}]`: "sleep",
		`"needs":[["energy",90],["food",20]]`:                                               "eat",
		`"needs":{"body":{"energy":{"cur":100,"max":1000},"food":{"cur":9,"max":10}}}`:      "sleep",
		well + `,"agent":{"hp":60,"maxHp":300}`:                                             "sleep",
		well + `,"agent":{"체력":"20/50"}`:                                                    "rest",
		`"agent":{"health":{"value":0.9},"needs":{"energy":0.9,"fullness":0.1}}`:            "eat",
		`"agent":{"name":"Life","level":2}`:                                                 "routine",
		`"needs":{"a":3,"b":"peckish"}`:                                                     "routine",
		`"needs":"fine","agent":7,"here":[],"bag":1`:                                        "routine",
		`"needs":{"energy":"NaN","fullness":null}`:                                          "routine",
		`"needs":null,"verbs":["move","rest","say"]`:                                        "rest",
	} {
		for seed := range uint64(5) {
			s := situation(fields)
			s.Seed = seed
			require.Equal(t, map[string]int{want: 1}, live(t, brains, "resident", s, 1, never), fields)
		}
	}
	require.Equal(t, map[string]int{"routine": 20}, live(t, brains, "resident", mind.Situation{Self: ari}, 20, never), "with no observation")
}

func TestAResidentLivesByItsTemperament(t *testing.T) {
	brains := newBrains(t, map[string]brain.Profile{
		"scholar": {Kind: "resident", Temperament: "scholar"},
		"hermit":  {Kind: "resident", Temperament: "adventurer", Weights: map[string]int{"company": 0}},
	})
	s := situation(well)
	s.Greetable, s.Mates = []cradle.Person{{ID: "c2"}}, []string{"Bo"}
	usual := live(t, brains, "resident", s, 300, never)
	for _, verb := range []string{"read", "write", "gather", "fish", "craft", "move", "goto", "talk", "invite"} {
		require.Positive(t, usual[verb], verb)
	}
	require.Zero(t, usual["hunt"]+usual["eat"]+usual["routine"]+usual[""])
	require.Equal(t, usual, live(t, brains, "resident", s, 300, never), "the same seeds give the same life")
	require.Greater(t, live(t, brains, "scholar", s, 300, never)["read"], 2*usual["read"])
	hermit := live(t, brains, "hermit", s, 100, never)
	require.Positive(t, hermit["hunt"])
	require.Zero(t, hermit["talk"]+hermit["invite"])
}

func TestAResidentStaysSensibleWhereItUnderstandsLittle(t *testing.T) {
	brains, few := newBrains(t, nil), `,"verbs":["eat","move","rest","say","sleep","talk","wait"]`
	blind := live(t, brains, "resident", situation(`"needs":{}`+few), 100, never)
	require.True(t, blind["eat"] >= 5 && blind["sleep"] >= 5 && blind["move"] >= 10 && blind[""] == 0, blind)
	misread := live(t, brains, "resident", situation(`"needs":{"energy":9,"fullness":10}`), 100, never)
	require.Positive(t, misread["read"], "a scale of 10 is taken for one of 100, but there is still time to read: %v", misread)
	require.Equal(t, map[string]int{"": 1}, live(t, brains, "resident", situation(well+`,"verbs":["play"]`), 1, never))
}

func TestAResidentHeedsEachFailure(t *testing.T) {
	brains := newBrains(t, map[string]brain.Profile{"bold": {Kind: "resident", Temperament: "adventurer"}})
	for _, c := range []struct {
		fields, command, reason string
		most                    int
	}{
		{well, "hunt", cradle.CodeNotAFighter, 1}, {well, `"ruins"`, cradle.CodeTooDangerous, 1}, {well, `"hall"`, cradle.CodeSceneBlocked, 1},
		{well, "goto", cradle.CodeTargetBusy, 2}, {well, "약초", cradle.CodeNotAvailable, 2}, {well, "fish", "NEVER_HEARD_OF", 2},
		{`"needs":{"energy":90,"fullness":5}`, "eat", cradle.CodeCannotNow, 2}, {`"needs":0`, "routine", cradle.CodeActionFailed, 2},
	} {
		tries := 0
		verbs := live(t, brains, "bold", situation(c.fields), 200, func(command cradle.Command) string {
			if !strings.Contains(command.Verb+string(command.Args), c.command) {
				return ""
			}
			tries++
			return c.reason
		})
		require.True(t, tries >= 1 && tries <= c.most && verbs[""] == 0, "%s was tried %d times among %v", c.command, tries, verbs)
	}
}

func TestAResidentNeverFailsThriceRunningAtOneVerb(t *testing.T) {
	brains, dice := newBrains(t, nil), rand.New(rand.NewPCG(4, 4))
	for range 20 {
		s := situation(pick(dice, well, `"needs":0`, `"needs":{"energy":5,"hunger":90}`) + pick(dice, "", `,"verbs":["move","wait","talk"]`))
		s.Seed, s.Greetable = dice.Uint64(), []cradle.Person{{ID: "c2"}, {ID: "c3"}, {ID: "c4"}}
		running := map[string]int{}
		live(t, brains, "resident", s, 50, func(command cradle.Command) string {
			reason := pick(dice, "", cradle.CodeNoTarget, cradle.CodeCannotNow, cradle.CodeSceneBlocked)
			if running[command.Verb]++; reason == "" {
				running[command.Verb] = 0
			}
			require.LessOrEqual(t, running[command.Verb], 2)
			return reason
		})
	}
}

func TestWhoLives(t *testing.T) {
	brains := newBrains(t, map[string]brain.Profile{"early": {Kind: "resident", Hours: "05:00-12:00", Timezone: "Asia/Seoul"}})
	habits, lives := brains.Habits("early")
	require.True(t, lives && !habits.Model)
	noon := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	require.Equal(t, noon.Add(8*time.Hour), habits.Hours.Next(noon))
	for _, name := range []string{"bot", "external", "nobody"} {
		_, lives := brains.Habits(name)
		_, err := brains.Next(t.Context(), name, situation(well))
		require.True(t, !lives && err != nil, name)
	}
}
