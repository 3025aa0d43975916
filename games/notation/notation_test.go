package notation_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
	"cradle-gateway/games/notation"
	"cradle-gateway/redistest"
)

var awkward = notation.Header{
	Event: "Spring\ncup", Site: "Guild Tower", Date: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), Round: "2",
	Players: [2]string{`아리 "the [bold]"`, `Bo];B[aa])\`},
}

type writer func(io.Writer, notation.Header, []games.Move) error

func written(t *testing.T, write writer, h notation.Header, moves []games.Move) string {
	var text strings.Builder
	require.NoError(t, write(&text, h, moves))
	return text.String()
}

// randomGame plays to the end, and gives a header with the result.
func randomGame(t *testing.T, game games.Game, seed uint64) (notation.Header, []games.Move) {
	var moves []games.Move
	random := rand.New(rand.NewPCG(seed, 0))
	for legal := game.Legal(); len(legal) > 0; legal = game.Legal() {
		moves = append(moves, legal[random.IntN(len(legal))])
		require.NoError(t, game.Play(moves[len(moves)-1]))
	}
	outcome, _ := game.Outcome()
	h := awkward
	h.Finished, h.Winner = true, outcome.Winner
	return h, moves
}

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// run gives a program's output, and fails the test if the program complains.
func run(t *testing.T, program, input string, args ...string) string {
	command := exec.CommandContext(t.Context(), redistest.Program(t, program, "/usr/games/"+program), args...)
	var complaints bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	require.NoError(t, err, complaints.String())
	require.Empty(t, complaints.String())
	return string(output)
}

func TestNothingIsWrittenForABadGame(t *testing.T) {
	for _, write := range []writer{notation.PGN, notation.SGF} {
		var text strings.Builder
		require.EqualError(t, write(&text, awkward, []games.Move{{Column: new(0)}}), "move 1: illegal move")
		require.ErrorContains(t, write(&text, notation.Header{Finished: true, Winner: 2}, nil), "winner")
		require.ErrorContains(t, write(&text, notation.Header{Finished: true, Ending: 9}, nil), "ending")
		require.Empty(t, text.String())
	}
}

func TestResults(t *testing.T) {
	for _, c := range []struct {
		header                   notation.Header
		result, termination, sgf string
	}{
		{notation.Header{}, "*", "unterminated", "Void"},
		{notation.Header{Finished: true}, "1-0", "normal", "B+"},
		{notation.Header{Finished: true, Winner: games.Draw}, "1/2-1/2", "normal", "0"},
		{notation.Header{Finished: true, Winner: 1, Ending: notation.Resignation}, "0-1", "normal", "W+R"},
		{notation.Header{Finished: true, Ending: notation.Time}, "1-0", "time forfeit", "B+T"},
		{notation.Header{Finished: true, Winner: 1, Ending: notation.Forfeit}, "0-1", "abandoned", "W+F"},
	} {
		require.Contains(t, written(t, notation.PGN, c.header, nil), `[Result "`+c.result+"\"]\n[Termination \""+c.termination+"\"]\n\n"+c.result+"\n\n")
		require.Contains(t, written(t, notation.SGF, c.header, nil), "RE["+c.sgf+"]")
	}
}
