package games_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/games"
)

var standPat = games.Move{Discard: []int{}}

func hand(cards string) (h games.Hand) {
	for i, card := range strings.Fields(cards) {
		h[i] = strings.IndexByte("cdhs", card[1])*13 + strings.IndexByte("23456789TJQKA", card[0])
	}
	return h
}

func TestEveryPokerHandFallsInThePublishedCategory(t *testing.T) {
	var counts [games.StraightFlush + 1]int
	for a := range games.DeckSize {
		for b := range a {
			for c := range b {
				for d := range c {
					for e := range d {
						counts[games.Hand{a, b, c, d, e}.Rank().Category()]++
					}
				}
			}
		}
	}
	require.Equal(t, [...]int{1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40}, counts)
}

func TestPokerHandsInRisingOrder(t *testing.T) {
	hands := []string{
		"7c 5d 4h 3s 2c", "Ac Kd 4h 3s 2c", "Ac Kd Qh Js 2c", "Ac Kd Qh Js 9c", // no straight turns the corner
		"2c 2d Ah Ks Qc", "3c 3d 6h 4s 2c", "3c 3d 6h 5s 2c", "3c 3d 6h 5s 4c",
		"Qc Qd Jh Js Ac", "Kc Kd 2h 2s Ac", "Kc Kd 3h 3s 2c", "Kc Kd 3h 3s 4c",
		"2c 2d 2h As Kc", "3c 3d 3h 4s 2c",
		"Ac 2d 3h 4s 5c", "2c 3d 4h 5s 6c", "Tc Jd Qh Ks Ac",
		"7c 5c 4c 3c 2c", "Kc Qc Jc Tc 8c", "Ac 6c 4c 3c 2c",
		"2c 2d 2h As Ac", "3c 3d 3h 2s 2c",
		"2c 2d 2h 2s Ac", "3c 3d 3h 3s 2c",
		"Ac 2c 3c 4c 5c", "2c 3c 4c 5c 6c", "Ts Js Qs Ks As",
	}
	for i, better := range hands[1:] {
		require.Less(t, hand(hands[i]).Rank(), hand(better).Rank(), "%s against %s", hands[i], better)
	}
}

func TestThePokerShowdown(t *testing.T) {
	for _, c := range []struct {
		first, second string
		winner        int
		score         string
	}{
		{"3c 3d 2h 2s 4c", "Ac Ad Kh Qs Jc", 0, "two pair v. a pair"},
		{"Ac 2d 3h 4s 5c", "2c 3d 4h 5s 6c", 1, "a straight v. a straight"},
		{"Ac Jc 9c 4c 2c", "As Js 9s 4s 2s", games.Draw, "a flush v. a flush"},
	} {
		game := games.PokerWith(hand(c.first), hand(c.second))
		require.NoError(t, game.Play(standPat))
		require.NoError(t, game.Play(standPat))
		requireOutcome(t, game, games.Outcome{Winner: c.winner, Reason: "showdown", Score: c.score})
	}
}

func TestAPokerDiscardIsAscendingAndDistinct(t *testing.T) {
	game := games.NewPoker(games.Deal{})
	require.Len(t, game.Legal(), 32)
	for _, discard := range [][]int{nil, {1, 0}, {2, 2}, {5}, {-1}} {
		require.EqualError(t, game.Play(games.Move{Discard: discard}), "illegal move")
	}
}

// Stored matches depend on these cards.
func TestADealNeverChanges(t *testing.T) {
	game := games.NewPoker(games.Deal{1, 2, 3})
	require.Equal(t, [][]int{{28, 12, 3, 23, 36}, {49, 31, 32, 46, 11}}, [][]int{game.View(0).OwnHand, game.View(1).OwnHand})
	require.NoError(t, game.Play(games.Move{Discard: []int{1, 3}}))
	require.NoError(t, game.Play(games.Move{Discard: []int{0, 1, 2, 3, 4}}))
	require.Equal(t, [][]int{{28, 29, 3, 17, 36}, {47, 4, 42, 5, 14}}, game.View(games.Spectator).Hands)
}

func TestNoViewShowsAnotherHandBeforeTheShowdown(t *testing.T) {
	faceDown := [][]int{{-1, -1, -1, -1, -1}, {-1, -1, -1, -1, -1}}
	for seed := range byte(50) {
		game := games.NewPoker(games.Deal{seed})
		seen := slices.Concat(game.View(0).OwnHand, game.View(1).OwnHand)
		for range 2 {
			for _, watcher := range []int{games.Spectator, 2} {
				require.Equal(t, games.View{Hands: faceDown}, game.View(watcher))
			}
			for seat := range 2 {
				view := game.View(seat)
				require.Equal(t, games.View{Hands: faceDown, OwnHand: view.OwnHand}, view)
				require.Len(t, view.OwnHand, games.HandSize)
			}
			outcome, _ := game.Outcome()
			require.Zero(t, outcome)
			require.NoError(t, game.Play(games.Move{Discard: []int{0, 1, 2, 3, 4}}))
		}
		shown := game.View(games.Spectator).Hands
		require.Equal(t, [][]int{game.View(0).OwnHand, game.View(1).OwnHand}, shown)
		seen = slices.Concat(seen, shown[0], shown[1])
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(seen))), 20, "no card comes twice")
	}
}
