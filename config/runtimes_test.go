package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/config"
)

func loadRuntimes(t *testing.T, dir, text string) (*config.Runtimes, error) {
	path := filepath.Join(dir, "gateway.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := config.Load(path)
	return file.Runtimes(), err
}

func TestRuntimesHaveDefaultsAndPathsFromTheFilesFolder(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	none, err := loadRuntimes(t, dir, "limits: {in_flight: 3}")
	require.NoError(t, err)
	require.Nil(t, none)

	got, err := loadRuntimes(t, dir, "\ufeffruntimes:\r\n  command:\r\n    - node\r\n    - ~/tool.mjs\r\n    - 007\r\n"+
		"  agents: [ARI, 하늘]\r\n  tags: [red]\r\n  profiles: {Bo: saves/bo}\r\n  profile_dir: ~/saves\r\n  env: {CRADLE_CHROME_CHANNEL: chrome, N: 1.50}\r\n")
	require.NoError(t, err)
	require.Equal(t, &config.Runtimes{
		Command: []string{"node", filepath.Join(dir, "tool.mjs"), "007"}, Dir: dir, Env: []string{"CRADLE_CHROME_CHANNEL=chrome", "N=1.50"},
		Tags: []string{"red"}, Agents: map[string]string{"ari": "", "하늘": "", "bo": filepath.Join(dir, "saves", "bo")}, ProfileDir: filepath.Join(dir, "saves"),
		Max: 10, Stagger: 5 * time.Second, Backoff: 2 * time.Second, OfflineAfter: 2 * time.Minute, StopGrace: 10 * time.Second,
	}, got)
}

func TestMistakesUnderRuntimesNameTheirLineAndCause(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(dir, filepath.Join(dir, "link")))
	const head = "runtimes:\n  command: [node]\n  "
	for text, cause := range map[string]string{
		"runtimes:\n  all: true":                          "runtimes needs a command",
		"runtimes:\n  command: node tool.mjs":             ":2: runtimes.command must be a list, such as [node, guildtower-runtime.mjs]",
		"runtimes:\n  command: [[node]]":                  ":2: runtimes.command must be a list of words",
		head + "agents: all":                              ":3: runtimes.agents must be a list, such as [Ari, Bora]; for every agent, write all: true",
		head + "all: maybe":                               ":3: runtimes.all must be true or false",
		head + "dir: nowhere":                             ":3: runtimes.dir must be a folder that exists",
		head + "max: 0":                                   ":3: runtimes.max must be a whole number from 1",
		head + "stagger: 5":                               ":3: runtimes.stagger must be a length of time",
		head + "offline_after: -1s":                       ":3: runtimes.offline_after must be a length of time",
		head + "stager: 5s":                               `:3: unknown field "stager"`,
		head + "env: {CRADLE_API_KEY: hush}":              ":3: runtimes.env may not set CRADLE_API_KEY",
		head + "env: {A=hush: c}":                         ":3: a name under runtimes.env",
		head + "env: {A: [hush]}":                         ":3: runtimes.env.A must have one value",
		head + "profiles: {Ari: }":                        ":3: runtimes.profiles.Ari must be the path of a folder",
		head + "profiles: {Ari: a, ARI: b}":               `:3: runtimes.profiles names "ARI" twice`,
		head + "profiles:\n    Ari: a\n    Bo: ./x/../a/": `:5: "Ari" and "Bo" have the same profile folder`,
		head + "profiles:\n    Ari: a\n    Bo: link/a":    `:5: "Ari" and "Bo" have the same profile folder`,
	} {
		_, err := loadRuntimes(t, dir, text)
		require.ErrorContains(t, err, cause, text)
		require.NotContains(t, err.Error(), "hush")
	}
}
