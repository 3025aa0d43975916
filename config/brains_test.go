package config_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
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

func TestAMistakeInABrainProfileIsPlaced(t *testing.T) {
	const bot, uci = "x:\n    kind: bot\n    ", "x:\n    kind: engine\n    protocol: uci\n    "
	for entry, want := range map[string]string{
		"bot-hard: {kind: bot}":                `:2: brain "bot-hard": name belongs to a built-in brain`,
		"external: {kind: bot}":                `:2: brain "external": name belongs to a built-in brain`,
		"a b: {kind: bot}":                     `:2: brain "a b": name must be 1 to 40 letters`,
		"x: {kind: bot}\n  x: {kind: bot}":     `:3: mapping key "x" already defined`,
		"x:":                                   `:2: brain "x": kind must be bot or engine`,
		"x:\n    kind: robot":                  `:3: brain "x": kind must be bot or engine`,
		"x: {kind: engine}":                    `:2: brain "x": protocol must be uci or gtp`,
		bot + "depth: 3":                       `:4: unknown field "depth"`,
		bot + "level: brutal":                  `:4: brain "x": level must be random, easy, normal or hard`,
		bot + "level: [hard]":                  `:4: brain "x": level must be random, easy, normal or hard`,
		bot + "think: 200":                     `:4: brain "x": think must be a length of time`,
		bot + "think: 0s":                      `:4: brain "x": think must be a length of time`,
		bot + "think: -1s":                     `:4: brain "x": think must be from 1ms to 1m`,
		bot + "think: 2m":                      `:4: brain "x": think must be from 1ms to 1m`,
		bot + "protocol: uci":                  `:4: brain "x": protocol is for engines only`,
		bot + "command: [PROGRAM]":             `:4: brain "x": command is for engines only`,
		bot + "options: {Hash: 1}":             `:4: brain "x": options are for UCI engines only`,
		uci + "level: hard":                    `:5: brain "x": level is for bots only`,
		uci + "command: []":                    `:2: brain "x": command must list a program`,
		uci + "command: stockfish":             `:5: string was used where sequence is expected`,
		uci + "command: [PROGRAM, [a]]":        `:5: brain "x": command must be a list of words`,
		uci + "command: [./no-such-program]":   `:5: brain "x": command cannot be run: exec: "./no-such-program"`,
		uci + "options:\n      A: 1\n      B:": `:7: brain "x": options must each have one value`,
		uci + "options: {A: {B: 1}}":           `:5: brain "x": options must each have one value`,
		uci + "options: {A: \"1\\nquit\"}\n    command: [PROGRAM]": `:5: brain "x": options must each have a name and fit on one line, unlike "A"`,
	} {
		path, _ := withProgram(t, "brains:\n  "+entry)
		_, err := config.Load(path)
		require.ErrorContains(t, err, path+want, entry)
	}
}
