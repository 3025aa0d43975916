package config_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"cradle-gateway/config"
)

func TestSecret(t *testing.T) {
	const secret = "marker-secret"
	for name, tc := range map[string]struct{ value, file, want, fault string }{
		"unset":                {},
		"a variable":           {value: " " + secret + "\n", want: secret},
		"a file from Notepad":  {file: write(t, "\ufeff"+secret+"\r\n"), want: secret},
		"both":                 {value: secret, file: write(t, secret), fault: "TEST_SECRET and TEST_SECRET_FILE are both set"},
		"an empty file":        {file: write(t, "\n"), fault: "TEST_SECRET_FILE names: it is empty"},
		"a huge file":          {file: write(t, strings.Repeat(secret, 10000)), fault: "larger than 64 KiB"},
		"a folder":             {file: t.TempDir(), fault: "is a directory"},
		"the secret as a path": {file: secret, fault: "no such file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TEST_SECRET", tc.value)
			t.Setenv("TEST_SECRET_FILE", tc.file)
			value, ok, err := config.Secret("TEST_SECRET")
			require.Equal(t, tc.want, value)
			require.Equal(t, tc.want != "", ok)
			if tc.fault == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, tc.fault)
			require.NotContains(t, err.Error(), secret)
		})
	}
}

func TestRacingCreatorsAgreeOnOnePrivateSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "data")
	_, ok, err := config.ReadSecret(dir, config.MasterKeyFile)
	require.NoError(t, err)
	require.False(t, ok)

	results := make([]string, 8)
	var creators errgroup.Group
	for i := range results {
		creators.Go(func() (err error) {
			results[i], err = config.CreateSecret(dir, config.MasterKeyFile, "secret-"+strconv.Itoa(i))
			return err
		})
	}
	require.NoError(t, creators.Wait())

	stored, ok, err := config.ReadSecret(dir, config.MasterKeyFile)
	require.NoError(t, err)
	require.True(t, ok)
	for _, result := range results {
		require.Equal(t, stored, result)
	}
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	for path, mode := range map[string]os.FileMode{dir: 0o700, filepath.Join(dir, config.MasterKeyFile): 0o600} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, mode, info.Mode().Perm())
	}
}

func TestAnEmptiedSecretIsNotReplaced(t *testing.T) {
	dir, file := filepath.Split(write(t, ""))
	_, err := config.CreateSecret(dir, file, "fresh")
	require.ErrorContains(t, err, file+": it is empty")
}

func TestDataDir(t *testing.T) {
	require.Equal(t, "here", config.DataDir("here"))
	require.Equal(t, "cradle-gateway", filepath.Base(config.DataDir("")))
	require.True(t, filepath.IsAbs(config.DataDir("")))
}
