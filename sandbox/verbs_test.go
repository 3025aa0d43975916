package sandbox_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/sandbox"
)

// Each step of a script is "verb args -> outcome", with "@scene" after it to check where the character then is.
func TestLifeVerbs(t *testing.T) {
	const apple, rice = `gather {"resource":"사과"}`, `gather {"resource":"쌀","scene":"hill"}`
	for name, script := range map[string][]string{
		"wait":  {`wait {} -> completed`, `wait {"minutes":1.5} -> completed @f1`},
		"move":  {`move {"scene":"f1"} -> completed`, `move {"scene":"moon"} -> SCENE_BLOCKED`, `move {"scene":"ruins"} -> TOO_DANGEROUS @f1`},
		"goto":  {`goto {"uid":101} -> completed`, `goto {"thing":"anvil"} -> NO_TARGET`, `move {"scene":"f2"} -> completed`, `goto {"thing":"anvil"} -> TARGET_BUSY`},
		"talk":  {`talk {"target":"다리"} -> completed`, `talk {"target":"npc-flint"} -> NO_TARGET`, `move {"scene":"f2"} -> completed`, `talk {"target":"npc-flint"} -> TARGET_BUSY`},
		"care":  {`rest {} -> completed @f1`, `sleep {} -> completed @f4`, `eat {} -> completed @dining`, `pray {} -> completed @roof`, `routine {} -> completed`},
		"books": {`read {"book":"none"} -> BOOK_NOT_FOUND`, `read {} -> completed @f3`, `write {} -> CANNOT_NOW`, `read {"book":"chosen-memory"} -> completed`, `write {} -> completed`, `write {} -> CANNOT_NOW`},
		"wilds": {`fish {} -> completed @lake`, `forage {} -> completed @hill`, `hunt {"scene":"ruins"} -> NOT_A_FIGHTER`},
		"fruit": {apple + ` -> completed @hill`, apple + ` -> completed`, apple + ` -> completed`, apple + ` -> NOT_AVAILABLE`},
		"field": {rice + ` -> completed`, rice + ` -> completed`, rice + ` -> NOT_AVAILABLE`},
		"gather": {
			`gather {"resource":"herb"} -> NO_TARGET`, `gather {"resource":"약초","scene":"f1"} -> NO_TARGET`, `gather {"resource":"약초","scene":"moon"} -> SCENE_BLOCKED`,
			`gather {"resource":"광석","scene":"ruins"} -> TOO_DANGEROUS`, `gather {"resource":"약초","scene":"lake"} -> completed @lake`,
		},
		"craft": {`craft {"recipe":"배"} -> NOT_AVAILABLE`, `craft {"recipe":"목걸이"} -> completed @f2`, `craft {"recipe":"목걸이"} -> CANNOT_NOW`},
		"fighter": {
			`hunt {} -> NO_TARGET`, `hunt {"scene":"cavern"} -> TOO_DANGEROUS`, `hunt {"scene":"moon"} -> SCENE_BLOCKED`,
			`hunt {"scene":"ruins"} -> completed @ruins`, `hunt {} -> completed`, `rest {} -> CANNOT_NOW`,
		},
		"play": {
			`play {"game":"connect4","target":"nobody"} -> NO_TARGET`, `play {"game":"connect4","match":"table-9"} -> NOT_AVAILABLE`,
			`gameMove {"match":"table-9","column":0} -> MOVE_REJECTED`, `move {"scene":"roof"} -> completed`, `play {"game":"connect4"} -> NO_TARGET`,
			`move {"scene":"f3"} -> completed`, `play {"game":"connect4"} -> CANNOT_NOW`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
				c := s.open(sandbox.Original, sandbox.Character{Name: "Ari", Fighter: name == "fighter"})[0]
				for _, step := range script {
					command, outcome, _ := strings.Cut(step, " -> ")
					verb, rawArgs, _ := strings.Cut(command, " ")
					outcome, scene, _ := strings.Cut(outcome, " @")
					var args object
					require.NoError(t, json.Unmarshal([]byte(rawArgs), &args))
					require.Equal(t, outcome, c.do(verb, args), step)
					if scene != "" {
						require.Equal(t, scene, c.look().Agent.Scene, step)
					}
				}
				c.requireOffences()
			})
		})
	}
}

func TestTheSlowerOfTwoCraftersFails(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		a, b := s.pair()
		necklace := object{"recipe": "목걸이"}
		a.start("craft", necklace)
		require.Equal(t, cradle.CodeActionFailed, b.do("craft", necklace))
	})
}

func TestTheKitchenRunsOutAndRestocks(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		for range 12 {
			require.Equal(t, "completed", c.do("eat", nil))
		}
		require.Equal(t, cradle.CodeCannotNow, c.do("eat", nil))
		c.hold(5 * time.Minute)
		require.Equal(t, "completed", c.do("eat", nil))
	})
}

func TestNothingIsForagedInWinter(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		s.pass(9 * time.Hour)
		require.Equal(t, cradle.CodeCannotNow, c.do("forage", nil))
	})
}

func TestOnlyAutomaticLifeDeliversAHarvest(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		rice := object{"resource": "쌀"}
		c.do("gather", rice)
		c.do("gather", rice)
		require.NotContains(t, string(c.look().Bag), "쌀", "sowing and watering yield nothing")
		c.hold(5 * time.Minute)
		require.Equal(t, "completed", c.do("gather", rice))
		c.hold(10 * time.Minute)
		seen := c.look()
		require.JSONEq(t, byDialect(s, `[{"name":"쌀","count":1}]`, `{"쌀":1}`), string(seen.Bag))
		require.Zero(t, seen.GP)
		c.release()
		s.pass(10 * time.Minute)
		require.Equal(t, 1, c.look().GP)
	})
}

func TestListsAreCut(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.open(sandbox.Original, slices.Repeat([]sandbox.Character{{Name: "Twin", Fighter: true}}, 12)...)[0]
		require.Len(t, c.look().Here.People, 8)
		c.do("move", object{"scene": "hill"})
		require.Len(t, c.look().Here.Things, 12)
		require.Equal(t, "completed", c.do("goto", object{"thing": "scarecrow"}), "it is there, though unlisted")
		c.do("move", object{"scene": "ruins"})
		require.Len(t, c.look().Here.Monsters, 6)
	})
}

func texts(o observation, source string) (lines []string) {
	for _, e := range o.Speech.Events {
		if e.Source == source {
			lines = append(lines, e.Text)
		}
	}
	return lines
}

func TestSpeechStaysInItsSceneAndWorld(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		a, b := s.pair()
		stranger := s.solo()
		busy := b.start("wait", anHour)
		require.Equal(t, "completed", a.do("talk", object{"target": b.CharacterID, "text": "<b>안녕</b>"}))
		heard := b.look()
		i := slices.IndexFunc(heard.Speech.Events, func(e event) bool { return e.Source == "direct-input" })
		said := heard.Speech.Events[i]
		require.Equal(t, event{said.ID, a.CharacterID, "direct-input", b.CharacterID, "<b>안녕</b>"}, said)
		require.IsType(t, byDialect[any](s, 1.0, ""), said.ID)
		require.False(t, slices.ContainsFunc(heard.Speech.Events, func(e event) bool { return e.Speaker == b.CharacterID }))
		require.Equal(t, cradle.Started, b.phase(busy))

		require.Equal(t, heard.Speech.Stream, a.look().Speech.Stream)
		require.NotEqual(t, heard.Speech.Stream, stranger.look().Speech.Stream)
		require.Empty(t, texts(stranger.look(), "direct-input"))
		require.Equal(t, cradle.CodeNoTarget, stranger.do("talk", object{"target": b.CharacterID}))
		a.do("move", object{"scene": "hall"})
		require.Empty(t, texts(a.look(), "direct-input"))

		require.Len(t, texts(b.look(), "direct-input"), 1)
		b.hold(2 * time.Minute)
		require.Empty(t, texts(b.look(), "direct-input"))
	})
}

func TestSpeechKeepsTheLatestTwelve(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		c.do("move", object{"scene": "study"}) // where nobody else speaks
		var lines []string
		for i := range 14 {
			lines = append(lines, fmt.Sprint("line ", i))
			c.do("say", object{"text": lines[i]})
		}
		require.Equal(t, lines[2:], texts(c.look(), "direct-input"))
	})
}

func TestTheGamesOwnCharactersChatAndAnswer(t *testing.T) {
	inBothDialects(t, sandbox.Options{}, func(t *testing.T, s *stage) {
		c := s.solo()
		var overheard []string
		for range 30 {
			c.hold(2 * time.Minute)
			overheard = append(overheard, texts(c.look(), "simulation")...)
		}
		require.NotEmpty(t, overheard)
		c.do("talk", object{"target": "npc-dari", "text": "hello"})
		require.True(t, slices.ContainsFunc(c.look().Speech.Events, func(e event) bool {
			return e.Speaker == "npc-dari" && e.Target == c.CharacterID && e.Source == "simulation"
		}))
	})
}
