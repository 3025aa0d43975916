package config_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/model"
	"cradle-gateway/config"
)

// withProgram stands the test's own binary in for PROGRAM. Loading only looks for it.
func withProgram(t *testing.T, yaml string) (path, program string) {
	program, err := os.Executable()
	require.NoError(t, err)
	return write(t, strings.ReplaceAll(yaml, "PROGRAM", "'"+program+"'")), program
}

func TestBrainProfilesAreReadAsWritten(t *testing.T) {
	path, program := withProgram(t, `
brains:
  fish: {kind: engine, protocol: uci, command: [PROGRAM], think: 200ms, options: {Skill Level: 5, Ponder: false, Book: "a b"}}
  gnu:
    kind: engine
    protocol: gtp
    command: [PROGRAM, --mode, gtp, --level, 01, ""]
  sharp: &sharp {kind: bot, level: hard, think: 500ms}
  고수: *sharp
  007: {kind: bot}
`)
	file, err := config.Load(path)
	require.NoError(t, err)
	sharp := brain.Profile{Kind: "bot", Level: "hard", Think: 500 * time.Millisecond}
	require.Equal(t, map[string]brain.Profile{
		"fish": {Kind: "engine", Protocol: "uci", Command: []string{program}, Think: 200 * time.Millisecond,
			Options: map[string]string{"Skill Level": "5", "Ponder": "false", "Book": "a b"}},
		"gnu":   {Kind: "engine", Protocol: "gtp", Command: []string{program, "--mode", "gtp", "--level", "01", ""}},
		"sharp": sharp, "고수": sharp, "007": {Kind: "bot"},
	}, file.Brains())
}

func TestResidentsAndModelsAreReadAsWritten(t *testing.T) {
	t.Setenv("SAGE_KEY", "sk-0123456789\n")
	file, err := config.Load(write(t, `
brains:
  early: {kind: resident, temperament: scholar, weights: {hunt: 2}, hours: 05:00-12:00, timezone: Asia/Seoul, language: ko}
  sage:
    kind: model
    url: http://ollama:11434/v1
    model: qwen3:4b
    key_env: SAGE_KEY
    persona: |
      A mapmaker.
      Retired.
    timeout: 2m
    max_tokens: 300
    temperature: 0
    parallel: 2
  folded:
    kind: model
    url: https://models.example/v1
    model: 3.10
    persona: >-
      One
      line.
`))
	require.NoError(t, err)
	require.Equal(t, map[string]brain.Profile{
		"early": {Kind: "resident", Temperament: "scholar", Weights: map[string]int{"hunt": 2}, Hours: "05:00-12:00", Timezone: "Asia/Seoul", Language: "ko"},
		"sage": {Kind: "model", Timeout: 2 * time.Minute, Parallel: 2, Settings: model.Settings{
			URL: "http://ollama:11434/v1", Model: "qwen3:4b", Key: "sk-0123456789", Persona: "A mapmaker.\nRetired.", MaxTokens: 300, Temperature: new(0.0),
		}},
		"folded": {Kind: "model", Settings: model.Settings{URL: "https://models.example/v1", Model: "3.10", Persona: "One line."}},
	}, file.Brains())
}

func TestAMistakeInABrainProfileIsPlaced(t *testing.T) {
	t.Setenv("SAGE_KEY", "sk-0123456789")
	const resident, sage = "x:\n    kind: resident\n    ", "x:\n    kind: model\n    model: gpt-5\n    "
	const local, keyed = sage + "url: http://127.0.0.1/v1\n    ", sage + "key_env: SAGE_KEY\n    "
	const bot, uci = "x:\n    kind: bot\n    ", "x:\n    kind: engine\n    protocol: uci\n    "
	for entry, want := range map[string]string{
		"bot-hard: {kind: bot}":                `:2: brain "bot-hard": name belongs to a built-in brain`,
		"external: {kind: bot}":                `:2: brain "external": name belongs to a built-in brain`,
		"a b: {kind: bot}":                     `:2: brain "a b": name must be 1 to 40 letters`,
		"x: {kind: bot}\n  x: {kind: bot}":     `:3: mapping key "x" already defined`,
		"x:":                                   `:2: brain "x": kind must be bot, engine, resident or model`,
		"x:\n    kind: robot":                  `:3: brain "x": kind must be bot, engine, resident or model`,
		"x: {kind: engine}":                    `:2: brain "x": protocol must be uci or gtp`,
		bot + "depth: 3":                       `:4: unknown field "depth"`,
		bot + "level: brutal":                  `:4: brain "x": level must be random, easy, normal or hard`,
		bot + "level: [hard]":                  `:4: brain "x": level must be one value`,
		bot + "think: 200":                     `:4: brain "x": think must be a length of time`,
		bot + "think: 0s":                      `:4: brain "x": think must be a length of time`,
		bot + "think: -1s":                     `:4: brain "x": think must be from 1ms to 1m`,
		bot + "think: 2m":                      `:4: brain "x": think must be from 1ms to 1m`,
		bot + "protocol: uci":                  `:4: brain "x": protocol is for engines only`,
		bot + "command: [PROGRAM]":             `:4: brain "x": command is for engines only`,
		bot + "options: {Hash: 1}":             `:4: brain "x": options are for UCI engines only`,
		uci + "level: hard":                    `:5: brain "x": level is for bots and residents only`,
		uci + "command: []":                    `:2: brain "x": command must list a program`,
		uci + "command: stockfish":             `:5: string was used where sequence is expected`,
		uci + "command: [PROGRAM, [a]]":        `:5: brain "x": command must be a list of words`,
		uci + "command: [./no-such-program]":   `:5: brain "x": command cannot be run: exec: "./no-such-program"`,
		uci + "options:\n      A: 1\n      B:": `:7: brain "x": options must each have one value`,
		uci + "options: {A: {B: 1}}":           `:5: brain "x": options must each have one value`,
		uci + "options: {A: \"1\\nquit\"}\n    command: [PROGRAM]": `:5: brain "x": options must each have a name and fit on one line, unlike "A"`,

		"resident: {kind: resident}":                `:2: brain "resident": name belongs to a built-in brain`,
		bot + "hours: 8-9":                          `:4: brain "x": hours is for residents and models only`,
		resident + "url: http://127.0.0.1":          `:4: brain "x": url is for models only`,
		resident + "temperament: grumpy":            `:4: brain "x": temperament must be one of: adventurer, artisan,`,
		resident + "weights: {sing: 1}":             `:4: brain "x": weights must give a whole number from 0 to 10 to any of: read,`,
		resident + "weights: {read: 0.5}":           `:4: brain "x": weights must each be a whole number`,
		resident + "hours: mornings":                `:4: brain "x": hours must be two different times of day`,
		resident + "timezone: Asia/Busan":           `:4: brain "x": timezone must be a zone's name`,
		resident + "language: fr":                   `:4: brain "x": language must be ko or en`,
		"x: {kind: model, url: 'http://127.0.0.1'}": `:2: brain "x": model must be the name`,
		sage:                            `:2: brain "x": url must be an http or https address`,
		sage + "url: localhost:8080/v1": `:5: brain "x": url must be an http or https address`,
		sage + "url: https://me:sk-0123456789@models.example": `:5: brain "x": url must have no user, password`,
		keyed + "url: http://models.example/v1":               `:6: brain "x": url must be https`,
		keyed + "url: http://203.0.113.7/v1":                  `:6: brain "x": url must be https`,
		local + "key_env: UNSET_SAGE_KEY":                     `:6: brain "x": key_env names UNSET_SAGE_KEY, which is not set`,
		local + "key_env: sk-0123456789":                      `:6: brain "x": key_env must be the name of an environment variable`,
		local + "persona: [a]":                                `:6: brain "x": persona must be one value`,
		local + "think: 1s":                                   `:6: brain "x": think is for bots, residents and engines only`,
		local + "timeout: 30":                                 `:6: brain "x": timeout must be a length of time`,
		local + "timeout: 1h":                                 `:6: brain "x": timeout must be from`,
		local + "max_tokens: 0":                               `:6: brain "x": max_tokens must be a whole number above 0`,
		local + "temperature: 3":                              `:6: brain "x": temperature must be from 0 to 2`,
		local + "temperature: 0.5":                            `:6: brain "x": temperature cannot be set for this model`,
		local + "parallel: 999":                               `:6: brain "x": parallel must be from 1 to 256`,
	} {
		path, _ := withProgram(t, "brains:\n  "+entry)
		_, err := config.Load(path)
		require.ErrorContains(t, err, path+want, entry)
		require.NotContains(t, err.Error(), "sk-0123456789")
	}
}
