//go:build linux

package engine_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain/engine"
)

var queries = map[string]engine.Query{engine.UCI: engine.ChessQuery{}, engine.GTP: engine.GoQuery{Size: 9, Colour: "black"}}

// fakeLog is the path of the log that a fake engine's processes share.
type fakeLog string

func newFake(t *testing.T, settings engine.Settings, habits ...string) (*engine.Engine, fakeLog) {
	log := filepath.Join(t.TempDir(), "log")
	settings.Command = append([]string{os.Args[0], "fake", log}, habits...)
	e := engine.New(settings)
	t.Cleanup(e.Close)
	return e, fakeLog(log)
}

func (l fakeLog) text() string {
	text, _ := os.ReadFile(string(l))
	return string(text)
}

func (l fakeLog) started() int { return strings.Count(l.text(), "pid ") }

func (l fakeLog) running() (count int) {
	for _, match := range regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(l.text(), -1) {
		// A process that has ended has no program, even before it is reaped.
		if _, err := os.Readlink("/proc/" + match[1] + "/exe"); err == nil {
			count++
		}
	}
	return count
}

func (l fakeLog) thinking() bool { return strings.Contains(l.text(), "go movetime") }
func (l fakeLog) allEnded() bool { return l.running() == 0 }

func await(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}

func TestAUCIEngineIsGreetedOnceAndReusedUntilClosed(t *testing.T) {
	e, log := newFake(t, engine.Settings{Think: 200 * time.Millisecond, Options: map[string]string{"skill level": "5"}}, "E2E4")
	for _, query := range []engine.ChessQuery{
		{Moves: []string{"a2a3", "a7a6"}, Choices: []string{"e2e4", "d2d4"}},
		{FEN: "k7/8/8/8/8/8/4P3/K7 w - - 0 1", Choices: []string{"e2e4"}},
	} {
		answer, err := e.Move(t.Context(), query)
		require.NoError(t, err)
		require.Equal(t, "e2e4", answer)
	}
	_, heard, _ := strings.Cut(log.text(), "\n")
	require.Equal(t, `uci
setoption name skill level value 5
ucinewgame
isready
position startpos moves a2a3 a7a6
go movetime 200 searchmoves e2e4 d2d4
ucinewgame
isready
position fen k7/8/8/8/8/8/4P3/K7 w - - 0 1
go movetime 200 searchmoves e2e4
`, heard)
	require.Equal(t, 1, log.running())
	e.Close()
	require.Zero(t, log.running())
}

func TestAGTPEngineIsGivenTheWholePosition(t *testing.T) {
	e, log := newFake(t, engine.Settings{Think: 1200 * time.Millisecond}, "D4")
	answer, err := e.Move(t.Context(), engine.GoQuery{Size: 9, Komi: 5.5, Plays: []string{"black e5"}, Colour: "white"})
	require.NoError(t, err)
	require.Equal(t, "d4", answer)
	require.Contains(t, log.text(), "boardsize 9\nclear_board\nkomi 5.5\nplay black e5\ntime_settings 0 2 1\ngenmove white\n")
}

func TestAFaultyProcessIsReplacedOnce(t *testing.T) {
	for protocol, query := range queries {
		for habit, want := range map[string]string{
			"crash": "exited without a move (exit status 3)", "flood": "printed too much", "ramble": "printed too much",
		} {
			t.Run(protocol+"/"+habit, func(t *testing.T) {
				e, log := newFake(t, engine.Settings{}, habit, habit, habit, "fine")
				_, err := e.Move(t.Context(), query)
				require.ErrorContains(t, err, want)
				require.Equal(t, 2, log.started())
				require.Zero(t, log.running())

				answer, err := e.Move(t.Context(), query)
				require.NoError(t, err)
				require.Equal(t, "fine", answer)
				require.Equal(t, 1, log.running())
			})
		}
	}
}

func TestAHungProcessIsKilled(t *testing.T) {
	for _, query := range queries {
		e, log := newFake(t, engine.Settings{Grace: 150 * time.Millisecond}, "hang")
		_, err := e.Move(t.Context(), query)
		require.EqualError(t, err, "the engine gave no move within 150ms")
		require.Zero(t, log.running())
	}
}

func TestWhatAnotherTryWouldRepeatIsNotRetried(t *testing.T) {
	for want, query := range map[string]engine.Query{
		`the engine has no option "Skil Level"`:                  engine.ChessQuery{},
		`the engine refused "boardsize 99": "unacceptable size"`: engine.GoQuery{Size: 99},
		engine.ErrResigns.Error():                                queries[engine.GTP],
	} {
		e, log := newFake(t, engine.Settings{Options: map[string]string{"Skil Level": "1"}}, "Resign")
		_, err := e.Move(t.Context(), query)
		require.EqualError(t, err, want)
		require.Equal(t, 1, log.started())
	}
}

func TestCancellingEndsAWrapperAndItsEngine(t *testing.T) {
	e, log := newFake(t, engine.Settings{Grace: time.Hour}, "wrap", "hang")
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := e.Move(ctx, engine.ChessQuery{})
		failed <- err
	}()
	await(t, log.thinking)
	require.Equal(t, 2, log.running())
	cancel()
	require.ErrorIs(t, <-failed, context.Canceled)
	await(t, log.allEnded)
	require.Equal(t, 2, log.started())
}

func TestAnIdleProcessIsStopped(t *testing.T) {
	e, log := newFake(t, engine.Settings{Idle: time.Millisecond}, "fine")
	for range 2 {
		_, err := e.Move(t.Context(), engine.ChessQuery{})
		require.NoError(t, err)
		await(t, log.allEnded)
	}
	require.Equal(t, 2, log.started())
}

func TestAnEngineInheritsNoSecret(t *testing.T) {
	t.Setenv("GATEWAY_MASTER_KEY", "secret")
	t.Setenv("LANG", "c")
	e, _ := newFake(t, engine.Settings{}, "environment")
	answer, err := e.Move(t.Context(), engine.ChessQuery{})
	require.NoError(t, err)
	require.Equal(t, "[,c]", answer)
}

func TestAnEngineDiesWithTheGateway(t *testing.T) {
	log := fakeLog(filepath.Join(t.TempDir(), "log"))
	gateway := exec.CommandContext(t.Context(), os.Args[0], "gateway", string(log))
	require.NoError(t, gateway.Start())
	await(t, log.thinking)
	require.Equal(t, 1, log.running())
	require.NoError(t, gateway.Process.Kill())
	require.Error(t, gateway.Wait())
	await(t, log.allEnded)
}
