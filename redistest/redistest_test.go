package redistest_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"cradle-gateway/redistest"
)

func connect(t *testing.T, url string) *redis.Client {
	t.Helper()
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	options.MaxRetries, options.DialerRetries = -1, 1
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestEachURLIsItsOwnRedis(t *testing.T) {
	for range 2 {
		require.Equal(t, int64(1), connect(t, redistest.URL(t)).Incr(t.Context(), "n").Val())
	}
}

func TestAnOutageLosesNothing(t *testing.T) {
	process := redistest.StartTCP(t, "--maxmemory-policy", "allkeys-lru")
	client := connect(t, process.URL())
	require.Equal(t, "allkeys-lru", client.ConfigGet(t.Context(), "maxmemory-policy").Val()["maxmemory-policy"])
	require.NoError(t, client.Incr(t.Context(), "n").Err())
	process.Kill()
	require.Error(t, client.Ping(t.Context()).Err())
	process.Restart()
	require.Equal(t, "1", connect(t, process.URL()).Get(t.Context(), "n").Val())
}

// verdict records how a helper ends a test, without ending the real one.
type verdict struct {
	testing.TB
	outcome string
}

func (v *verdict) Skipf(string, ...any)  { v.outcome = "skipped"; runtime.Goexit() }
func (v *verdict) Fatalf(string, ...any) { v.outcome = "failed"; runtime.Goexit() }

func TestAMissingProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	outcome := func(use func(testing.TB)) string {
		v := &verdict{TB: t, outcome: "ran"}
		var done sync.WaitGroup
		done.Go(func() { use(v) })
		done.Wait()
		return v.outcome
	}
	var url string
	useRedis := func(t testing.TB) { url = redistest.URL(t) }
	useBrowser := func(t testing.TB) { redistest.Program(t, "chromium") }

	t.Setenv("CI", "")
	require.Equal(t, "skipped", outcome(useBrowser))
	require.Equal(t, "ran", outcome(useRedis))
	require.True(t, strings.HasPrefix(url, "redis://"), "the in-process one")

	t.Setenv("CI", "true")
	require.Equal(t, "failed", outcome(useBrowser))
	require.Equal(t, "failed", outcome(useRedis))
}
