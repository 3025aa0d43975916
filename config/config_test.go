package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"cradle-gateway/config"
	"cradle-gateway/resource"
)

const someID = "3f2a8c1e-5b7d-4e9a-8c6f-0a1b2c3d4e5f"

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gateway.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestLoadAccepts(t *testing.T) {
	six := resource.Limits{ActionsPerMinute: 6}
	for name, tc := range map[string]struct {
		yaml, agent string
		want        resource.Limits
	}{
		"an empty file":  {},
		"only comments":  {yaml: "# nothing yet\n"},
		"empty sections": {yaml: "---\nlimits:\nagents:\n  mira:\n", agent: "mira"},
		"a BOM and CRLF": {yaml: "\ufefflimits:\r\n  # shared\r\n  actions_per_minute: 6\r\n", want: six},
		"Cradle's own": {
			yaml: "limits: {in_flight: 5, actions_per_minute: 12, requests_per_minute: 90, commands_per_day: 1000}",
			want: resource.Limits{InFlight: 5, ActionsPerMinute: 12, RequestsPerMinute: 90, CommandsPerDay: 1000},
		},
		"the minimums": {
			yaml: "limits: {in_flight: 2, actions_per_minute: 1, requests_per_minute: 6, commands_per_day: 1}",
			want: resource.Limits{InFlight: 2, ActionsPerMinute: 1, RequestsPerMinute: 6, CommandsPerDay: 1},
		},
		"another case":      {yaml: "agents: {MIRA: {limits: {actions_per_minute: 6}}}", agent: "Mira", want: six},
		"decomposed Hangul": {yaml: "agents: {" + norm.NFD.String("하늘") + ": {limits: {actions_per_minute: 6}}}", agent: "하늘", want: six},
		"a numeric name":    {yaml: "agents: {007: {limits: {actions_per_minute: 6}}}", agent: "007", want: six},
		"a quoted name":     {yaml: `agents: {"a: b": {limits: {actions_per_minute: 6}}}`, agent: "a: b", want: six},
		"a public ID":       {yaml: "agents: {" + someID + ": {limits: {actions_per_minute: 6}}}", agent: "mira", want: six},
		"another agent's":   {yaml: "agents: {juno: {limits: {actions_per_minute: 6}}}", agent: "mira"},
		"an alias":          {yaml: "agents:\n  juno: &shared\n    limits: {actions_per_minute: 6}\n  mira: *shared\n", agent: "mira", want: six},
		"an aliased number": {yaml: "agents:\n  juno: {limits: {commands_per_day: &n 6}}\n  mira: {limits: {actions_per_minute: *n}}\n", agent: "mira", want: six},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := config.Load(write(t, tc.yaml))
			require.NoError(t, err)
			require.Equal(t, tc.want, file.LimitsFor(tc.agent, someID))
		})
	}
}

func TestLoadRefuses(t *testing.T) {
	for yaml, want := range map[string]string{
		"limit:\n  in_flight: 3":                        `:1: unknown field "limit"`,
		"agents:\r\n  mira:\r\n    brain: bot\r\n":      `:3: unknown field "brain"`,
		"limits:\n  actions: 3":                         `:2: unknown field "actions"`,
		"limits:\n  in_flight: 1":                       ":2: in_flight must be a whole number from 2 to 5",
		"limits:\n  in_flight: 6":                       ":2: in_flight must be",
		"limits:\n  in_flight: 2.5":                     ":2: in_flight must be",
		"limits:\n  in_flight: [3]":                     ":2: in_flight must be",
		"limits:\n  in_flight: few":                     ":2: in_flight must be",
		"limits:\n\n  actions_per_minute: 0":            ":3: actions_per_minute must be a whole number from 1 to 12",
		"limits: {requests_per_minute: 5}":              ":1: requests_per_minute must be a whole number from 6 to 90",
		"agents:\n  a: {limits: {commands_per_day: 0}}": ":2: commands_per_day must be a whole number from 1 to 1000",
		"limits: 5":                               ":1: int was used where mapping is expected",
		"agents:\n  - mira":                       ":2: sequence was used where mapping is expected",
		"agents:\n  Mira: {}\n  mira: {}":         `:3: "mira" names the same agent as "Mira"`,
		"limits: {}\nlimits: {}":                  `:2: mapping key "limits" already defined`,
		"limits: {}\n---\nlimits: {in_flight: 2}": ":3: a second YAML document",
		"limits: {in_flight: 3":                   ":1: ",
	} {
		path := write(t, yaml)
		_, err := config.Load(path)
		require.ErrorContains(t, err, path+want, yaml)
	}
}

func TestLoadWithoutAFile(t *testing.T) {
	file, err := config.Load("")
	require.NoError(t, err)
	require.Zero(t, file.LimitsFor("mira", someID))

	missing := filepath.Join(t.TempDir(), "missing.yaml")
	_, err = config.Load(missing)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.ErrorContains(t, err, missing)
}

func TestAgentNamesKeepTheirSpelling(t *testing.T) {
	file, err := config.Load(write(t, "agents:\n  하늘: {}\n  Mira:\n"))
	require.NoError(t, err)
	require.Equal(t, []string{"Mira", "하늘"}, file.AgentNames())
}

func TestTheLowestSettingWins(t *testing.T) {
	path := write(t, "")
	rapid.Check(t, func(t *rapid.T) {
		var sections []any
		want := 0
		for range 3 {
			section := "{}"
			if value := rapid.IntRange(0, 12).Draw(t, "limit"); value != 0 {
				section = fmt.Sprintf("{actions_per_minute: %d}", value)
				if want == 0 || value < want {
					want = value
				}
			}
			sections = append(sections, section)
		}
		yaml := fmt.Sprintf("limits: %s\nagents:\n  mira: {limits: %s}\n  "+someID+": {limits: %s}\n", sections...)
		require.NoError(t, os.WriteFile(path, []byte(yaml), 0o600))
		file, err := config.Load(path)
		require.NoError(t, err)
		require.Equal(t, resource.Limits{ActionsPerMinute: want}, file.LimitsFor("mira", someID))
	})
}
