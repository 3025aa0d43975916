package notation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
	"cradle-gateway/games/notation"
)

func TestSGFOfAGame(t *testing.T) {
	h := awkward
	h.Finished = true
	require.Equal(t, `(;FF[4]GM[1]CA[UTF-8]SZ[9]KM[5.5]RU[Chinese]
EV[Spring cup]
PC[Guild Tower]
DT[2027-03-01]
RO[2]
PB[아리 "the [bold\]"]
PW[Bo\];B[aa\])\\]
RE[B+75.5]
;B[cb];W[];B[])
`, written(t, notation.SGF, h, []games.Move{{At: new(11)}, {Pass: true}, {Pass: true}}))
}

// boardInGnugo loads the first game of a file.
func boardInGnugo(t *testing.T, sgf string) []int {
	script := fmt.Sprintf("loadsgf %s\nget_komi\nlist_stones black\nlist_stones white\nquit\n", saved(t, "game.sgf", sgf))
	replies := strings.Split(run(t, "gnugo", script, "--mode", "gtp"), "\n\n")
	require.Regexp(t, `^= (black|white)$`, replies[0])
	require.Equal(t, []string{"=", "5.5"}, strings.Fields(replies[1]))
	board := make([]int, games.GoSize*games.GoSize)
	for seat, reply := range replies[2:4] {
		for _, vertex := range strings.Fields(reply)[1:] {
			board[int('9'-vertex[1])*games.GoSize+strings.IndexByte("ABCDEFGHJ", vertex[0])] = seat + 1
		}
	}
	return board
}

func TestGnugoShowsTheSameFinalPosition(t *testing.T) {
	empty := written(t, notation.SGF, awkward, nil)
	require.Equal(t, new(games.Go).View(0).Board, boardInGnugo(t, empty))
	for seed := range uint64(20) {
		game := new(games.Go)
		h, moves := randomGame(t, game, seed)
		require.Equal(t, game.View(0).Board, boardInGnugo(t, written(t, notation.SGF, h, moves)+empty), "seed %d", seed)
	}
}
