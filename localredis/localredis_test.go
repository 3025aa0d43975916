package localredis_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"cradle-gateway/localredis"
	"cradle-gateway/redistest"
)

func start(t *testing.T, dataDir string) (*localredis.Server, *redis.Client) {
	t.Helper()
	redistest.Program(t, localredis.Programs...)
	server, err := localredis.Start(t.Context(), dataDir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server, connect(t, server.URL())
}

func connect(t *testing.T, url string) *redis.Client {
	t.Helper()
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	options.MaxRetries, options.DialerRetries = -1, 1
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func remember(t *testing.T, client *redis.Client) {
	t.Helper()
	require.NoError(t, client.Set(t.Context(), "written", "before", 0).Err())
}

func requireRemembered(t *testing.T, client *redis.Client) {
	t.Helper()
	value, err := client.Get(t.Context(), "written").Result()
	require.NoError(t, err)
	require.Equal(t, "before", value)
}

func TestEachProgramIsDurableAndPrivate(t *testing.T) {
	for _, name := range localredis.Programs {
		t.Run(name, func(t *testing.T) {
			path, dataDir := t.TempDir(), t.TempDir()
			require.NoError(t, os.Symlink(redistest.Program(t, name), filepath.Join(path, name)))
			t.Setenv("PATH", path)
			t.Setenv("LANG", "xx_XX.UTF-8")
			require.NoError(t, os.Mkdir(filepath.Join(dataDir, "redis"), 0o755))

			server, client := start(t, dataDir)
			for key, want := range map[string]string{"port": "0", "appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"} {
				require.Equal(t, want, client.ConfigGet(t.Context(), key).Val()[key], key)
			}
			info, err := os.Stat(filepath.Join(dataDir, "redis"))
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o700), info.Mode().Perm())

			remember(t, client)
			require.NoError(t, server.Close())
			require.Error(t, client.Ping(t.Context()).Err())
			require.NoFileExists(t, filepath.Join(dataDir, "redis", "redis.pid"), "a clean shutdown removes it")
			_, client = start(t, dataDir)
			requireRemembered(t, client)
		})
	}
}

func TestAwkwardDataFolders(t *testing.T) {
	for name, dataDir := range map[string]string{
		"relative":    "data",
		"odd letters": `내 자료 "#1?%"`,
		"long":        strings.Repeat("아주 긴 폴더/", 12),
	} {
		t.Run(name, func(t *testing.T) {
			// The test's own folder would make every path long.
			parent, err := os.MkdirTemp("", "gw")
			require.NoError(t, err)
			t.Cleanup(func() { require.NoError(t, os.RemoveAll(parent)) })
			t.Chdir(parent)
			_, client := start(t, dataDir)
			remember(t, client)
			require.FileExists(t, filepath.Join(parent, dataDir, "redis", "redis.sock"))
		})
	}
}

func TestASecondGatewayIsRefused(t *testing.T) {
	dataDir := t.TempDir()
	_, client := start(t, dataDir)
	_, err := localredis.Start(t.Context(), dataDir)
	require.ErrorIs(t, err, localredis.ErrInUse)
	require.ErrorContains(t, err, dataDir)
	require.NoError(t, client.Ping(t.Context()).Err())
}

func TestTheServerOutlivesItsStartContext(t *testing.T) {
	redistest.Program(t, localredis.Programs...)
	ctx, cancel := context.WithCancel(t.Context())
	server, err := localredis.Start(ctx, t.TempDir())
	cancel()
	require.NoError(t, err)
	remember(t, connect(t, server.URL()))
	require.NoError(t, server.Close())
}

func TestWithoutAProgramTheErrorSaysHowToGetOne(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dataDir := t.TempDir()
	for range 2 { // the first failure must not keep the folder
		_, err := localredis.Start(t.Context(), dataDir)
		require.ErrorIs(t, err, localredis.ErrNotInstalled)
		require.Regexp(t, "apt install.*brew install.*--redis.*gateway demo", err.Error())
	}
}

func TestInProcessNeedsItsPassword(t *testing.T) {
	server, err := localredis.InProcess()
	require.NoError(t, err)
	client := connect(t, server.URL())
	remember(t, client)
	require.ErrorContains(t, connect(t, "redis://"+client.Options().Addr).Get(t.Context(), "written").Err(), "NOAUTH")
	require.NoError(t, server.Close())
	require.Error(t, client.Ping(t.Context()).Err())
}
