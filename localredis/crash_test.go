//go:build unix

package localredis_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"cradle-gateway/localredis"
	"cradle-gateway/redistest"
)

const (
	patience = 30 * time.Second
	poll     = 10 * time.Millisecond
	// gatewayEnv makes the test binary stand in for a gateway on the data folder that it names.
	gatewayEnv = "LOCALREDIS_TEST_DATA_DIR"
)

func TestMain(m *testing.M) {
	dataDir := os.Getenv(gatewayEnv)
	if dataDir == "" {
		os.Exit(m.Run())
	}
	server, err := localredis.Start(context.Background(), dataDir)
	if err != nil {
		panic(err)
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = server.Close()
}

func serverPID(t *testing.T, client *redis.Client) int {
	t.Helper()
	pid, err := strconv.Atoi(client.InfoMap(t.Context(), "server").Item("Server", "process_id"))
	require.NoError(t, err)
	return pid
}

// leave starts a server that no gateway owns, and writes to it.
func leave(t *testing.T) (dataDir string, process *localredis.Process) {
	t.Helper()
	redistest.Program(t, localredis.Programs...)
	dataDir = t.TempDir()
	dir := filepath.Join(dataDir, "redis")
	require.NoError(t, os.Mkdir(dir, 0o700))
	process, err := localredis.Launch(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(process.Kill)
	t.Chdir(dir)
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: "redis.sock"})
	defer client.Close()
	remember(t, client)
	return dataDir, process
}

func appendToLog(t *testing.T, dataDir, text string) {
	t.Helper()
	file, err := os.OpenFile(filepath.Join(dataDir, "redis", "appendonlydir", "appendonly.aof.1.incr.aof"), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = file.WriteString(text)
	require.NoError(t, err)
	require.NoError(t, file.Close())
}

func TestALeftoverIsShutDownCleanly(t *testing.T) {
	dataDir, _ := leave(t)
	_, client := start(t, dataDir)
	requireRemembered(t, client)
	log, err := os.ReadFile(filepath.Join(dataDir, "redis", "redis.log.1"))
	require.NoError(t, err)
	require.Contains(t, string(log), "ready to exit")
}

func TestALeftoverWithoutASocketStillKeepsASecondServerAway(t *testing.T) {
	dataDir, leftover := leave(t)
	require.NoError(t, os.Remove(filepath.Join(dataDir, "redis", "redis.sock")))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := localredis.Start(ctx, dataDir)
	require.ErrorContains(t, err, "has not shut down; stop it (it gave its pid as ")

	leftover.Kill()
	_, client := start(t, dataDir)
	requireRemembered(t, client)
}

func TestAStaleSocketAndHalfAWriteAreCleared(t *testing.T) {
	dataDir, process := leave(t)
	process.Kill()
	require.FileExists(t, filepath.Join(dataDir, "redis", "redis.sock"))
	appendToLog(t, dataDir, "*3\r\n$3\r\nset\r\n$7\r\nwritten\r\n$5\r\naf")
	_, client := start(t, dataDir)
	requireRemembered(t, client)
}

func TestADamagedFileShowsTheEndOfTheLog(t *testing.T) {
	dataDir, process := leave(t)
	process.Kill()
	appendToLog(t, dataDir, "not a command\r\n")
	_, err := localredis.Start(t.Context(), dataDir)
	require.ErrorContains(t, err, "redis.log")
	require.ErrorContains(t, err, "check-aof")
}

func TestLaunchWaitsOutALongLoad(t *testing.T) {
	dataDir, process := leave(t)
	process.Kill()
	appendToLog(t, dataDir, strings.Repeat("*2\r\n$4\r\nincr\r\n$1\r\nn\r\n", 3000))
	process, err := localredis.Launch(t.Context(), filepath.Join(dataDir, "redis"), "--key-load-delay", "50")
	require.NoError(t, err)
	defer process.Kill()
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: "redis.sock", MaxRetries: -1})
	defer client.Close()
	count, err := client.Get(t.Context(), "n").Int()
	require.NoError(t, err)
	require.Equal(t, 3000, count)
}

func TestAServerThatDiesComesBack(t *testing.T) {
	_, client := start(t, t.TempDir())
	remember(t, client)
	for range 2 {
		pid := serverPID(t, client)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		require.Eventually(t, func() bool {
			return syscall.Kill(pid, 0) != nil && client.Ping(t.Context()).Err() == nil
		}, patience, poll)
		requireRemembered(t, client)
	}
}

func TestTheServerIsOutsideTheTerminalsProcessGroup(t *testing.T) {
	_, client := start(t, t.TempDir())
	group, err := syscall.Getpgid(serverPID(t, client))
	require.NoError(t, err)
	require.NotEqual(t, syscall.Getpgrp(), group)
}

func TestAKilledGatewayFreesItsFolder(t *testing.T) {
	redistest.Program(t, localredis.Programs...)
	dataDir := t.TempDir()
	gateway := exec.CommandContext(t.Context(), os.Args[0])
	gateway.Env, gateway.Stderr = append(os.Environ(), gatewayEnv+"="+dataDir), os.Stderr
	_, err := gateway.StdinPipe()
	require.NoError(t, err)
	output, err := gateway.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, gateway.Start())
	url, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	remember(t, connect(t, strings.TrimSpace(url)))

	require.NoError(t, gateway.Process.Kill())
	require.Error(t, gateway.Wait())
	if runtime.GOOS == "linux" {
		running := flock.New(filepath.Join(dataDir, "redis", "server.lock"))
		require.Eventually(t, func() bool { gone, _ := running.TryLock(); return gone }, patience, poll)
		require.NoError(t, running.Unlock())
	}
	_, client := start(t, dataDir)
	requireRemembered(t, client)
}
