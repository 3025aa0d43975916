package brain_test

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/games"
	"cradle-gateway/redistest"
)

// TestMain lets the test binary stand in for an engine with one answer: BINARY answer MOVE
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "answer" {
		os.Exit(m.Run())
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Printf("uciok\nreadyok\nbestmove %[1]s\n= %[1]s\n\n", os.Args[2])
	}
}

func answering(t *testing.T, protocol, answer string) *brain.Brains {
	return newBrains(t, map[string]brain.Profile{"fake": {Kind: "engine", Protocol: protocol, Command: []string{os.Args[0], "answer", answer}}})
}

func TestAnEnginesAnswerIsTakenAsItIsOrNotAtAll(t *testing.T) {
	chess, goGame := newTable(t, "chess", 0, everything).question(), newTable(t, "go", 0, everything).question()
	require.Equal(t, games.Move{From: new(52), To: new(36)}, ask(t, answering(t, "uci", "e2e4"), "fake", chess))
	require.Equal(t, games.Move{At: new(8)}, ask(t, answering(t, "gtp", "J9"), "fake", goGame))
	require.Equal(t, games.Move{Pass: true}, ask(t, answering(t, "gtp", "PASS"), "fake", goGame))

	chess.Legal = append(chess.Legal, games.Move{})
	for _, answer := range []string{"e2e5", "e2e4q", "(none)", ""} {
		_, err := answering(t, "uci", answer).Move(t.Context(), "fake", chess)
		require.ErrorContains(t, err, fmt.Sprintf("answered %q, which is not a legal move", answer))
	}
	_, err := answering(t, "gtp", "i5").Move(t.Context(), "fake", goGame)
	require.ErrorContains(t, err, "not a legal move")
	_, err = answering(t, "gtp", "resign").Move(t.Context(), "fake", goGame)
	require.ErrorIs(t, err, brain.ErrResigns)
	_, err = answering(t, "uci", "e2e4").Move(t.Context(), "fake", newTable(t, "chess", 0, sight{}).question())
	require.ErrorIs(t, err, brain.ErrBlind)
}

func TestStockfishPlaysWholeGames(t *testing.T) {
	t.Parallel()
	brains := newBrains(t, map[string]brain.Profile{"fish": {
		Kind: "engine", Protocol: "uci", Think: 10 * time.Millisecond, Options: map[string]string{"Hash": "1"},
		Command: []string{redistest.Program(t, "stockfish", "/usr/games/stockfish")},
	}})
	for seed, sees := range []sight{everything, boardOnly} {
		require.Equal(t, 1, newTable(t, "chess", uint64(seed), sees).finish(t, brains, "fish", "bot-random"))
	}
	q, mate := promotionMate(t)
	require.Equal(t, mate, ask(t, brains, "fish", q))
}

func gnugo(t *testing.T) *brain.Brains {
	return newBrains(t, map[string]brain.Profile{"gnu": {Kind: "engine", Protocol: "gtp", Command: append(
		[]string{redistest.Program(t, "gnugo", "/usr/games/gnugo")},
		strings.Fields("--mode gtp --chinese-rules --positional-superko --capture-all-dead --never-resign --level 0 --seed 1")...,
	)}})
}

func TestGnugoPlaysWholeGames(t *testing.T) {
	t.Parallel()
	brains := gnugo(t)
	for seed, sees := range []sight{everything, boardOnly} {
		require.Equal(t, 1, newTable(t, "go", uint64(seed), sees).finish(t, brains, "gnu", "bot-random"))
	}
}

func TestGnugoIsShownAKoThatTheBoardDoesNotShow(t *testing.T) {
	t.Parallel()
	q := drawn(t, "go", 0, ".x.xxo.o.", strings.Repeat("xxxxxoooo", 3), "xxxxo.ooo", strings.Repeat("xxxxxoooo", 4))
	brains, retake := gnugo(t), games.Move{At: new(41)}
	require.Equal(t, retake, ask(t, brains, "gnu", q))
	q.Legal = slices.DeleteFunc(q.Legal, retake.Equal)
	require.NotEqual(t, retake, ask(t, brains, "gnu", q))
}
