package brain_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
)

func TestWhoPlaysWhat(t *testing.T) {
	brains := newBrains(t, map[string]brain.Profile{
		"fish":  {Kind: "engine", Protocol: "uci", Command: os.Args[:1]},
		"gnu":   {Kind: "engine", Protocol: "gtp", Command: os.Args[:1]},
		"sharp": {Kind: "bot", Level: "hard", Think: time.Second},
	})
	require.Equal(t, []string{"bot", "bot-easy", "bot-hard", "bot-random", "external", "fish", "gnu", "resident", "sharp"}, brains.Names())
	for name, want := range map[string]struct {
		chess, goGame bool
		think         time.Duration
	}{
		"external": {}, "nobody": {},
		"bot":      {true, true, 3 * time.Millisecond},
		"resident": {true, true, 3 * time.Millisecond},
		"sharp":    {true, true, 400 * time.Millisecond},
		"fish":     {true, false, 100 * time.Millisecond},
		"gnu":      {false, true, time.Second},
	} {
		require.Equal(t, want.chess, brains.Plays(name, "chess"), name)
		require.Equal(t, want.goGame, brains.Plays(name, "go"), name)
		require.False(t, brains.Plays(name, "draughts"), name)
		require.Equal(t, want.think, brains.ThinkTime(name), name)
	}
}

func TestNewNamesTheProfileAtFault(t *testing.T) {
	_, err := brain.New(map[string]brain.Profile{"bot": {Kind: "bot"}})
	require.EqualError(t, err, `brain "bot": name belongs to a built-in brain`)
	_, err = brain.New(map[string]brain.Profile{"fish": {Kind: "engine", Protocol: "uci", Command: []string{"./missing"}}})
	require.ErrorContains(t, err, `brain "fish": command cannot be run`)
}

func TestMoveRefuses(t *testing.T) {
	brains, q := newBrains(t, nil), newTable(t, "chess", 0, everything).question()
	refuses := func(ctx context.Context, name string, q brain.Question, want string) {
		_, err := brains.Move(ctx, name, q)
		require.ErrorContains(t, err, want)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	refuses(t.Context(), "nobody", q, `brain "nobody": it is not one of: bot, bot-easy`)
	refuses(t.Context(), "external", q, "own program decides")
	refuses(t.Context(), "bot", brain.Question{Game: "go"}, "was offered no move")
	refuses(t.Context(), "bot", brain.Question{Game: "go", Seat: 2, Legal: q.Legal}, "was given seat 2")
	refuses(cancelled, "bot", q, context.Canceled.Error())
	brains.Close()
	refuses(t.Context(), "bot", q, brain.ErrClosed.Error())
}

func TestALongThoughtEndsWithItsContext(t *testing.T) {
	brains := newBrains(t, map[string]brain.Profile{"slow": {Kind: "bot", Level: "hard", Think: time.Minute}})
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := brains.Move(ctx, "slow", newTable(t, "go", 0, everything).question())
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
