package brain_test

import (
	"flag"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/games"
)

var full = flag.Bool("full", false, "play hundreds of games, and not a few")

var ladder = flag.Uint64("ladder", 0, "play so many games between each level and the next, the hard one included")

// eachGame stops the clock, so that a slow machine cannot cut a search short and change a result.
func eachGame(t *testing.T, test func(t *testing.T, brains *brain.Brains, game string)) {
	for _, game := range games.Names() {
		t.Run(game, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) { test(t, newBrains(t, nil), game) })
		})
	}
}

// series plays with seats alternating. Poker, being mostly luck, gets ten deals for each game.
func series(t *testing.T, brains *brain.Brains, game, name, rival string, count uint64) (won, lost int) {
	if game == "poker" {
		count *= 10
	}
	results := map[int]int{}
	for seed := range count {
		results[newTable(t, game, seed, everything).finish(t, brains, name, rival)]++
	}
	t.Logf("%s: %s v. %s: won %d, drew %d, lost %d", game, name, rival, results[1], results[0], results[-1])
	return results[1], results[-1]
}

func TestTheBotBeatsRandomPlay(t *testing.T) {
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		count, least := uint64(100), 95
		switch {
		case game == "poker" && !*full:
			count, least = 10, 58 // of 100 deals
		case game == "poker":
			least = 650 // of 1,000 deals: nine standard deviations above half
		case !*full:
			count, least = 2, 2
		}
		won, _ := series(t, brains, game, "bot", "bot-random", count)
		require.GreaterOrEqual(t, won, least)
	})
}

func TestLevelsAreInOrderOfStrength(t *testing.T) {
	if !*full && *ladder == 0 {
		t.Skip("it needs -full")
	}
	eachGame(t, func(t *testing.T, brains *brain.Brains, game string) {
		for _, pair := range [][2]string{{"bot-easy", "bot-random"}, {"bot", "bot-easy"}} {
			count := max(*ladder, 6)
			if game == "poker" {
				count = max(*ladder, 40)
			}
			won, lost := series(t, brains, game, pair[0], pair[1], count)
			require.Greater(t, won, lost, pair)
		}
		// At poker, luck hides what little more thought can gain.
		if *ladder > 0 && game != "poker" {
			won, lost := series(t, brains, game, "bot-hard", "bot", *ladder)
			require.Greater(t, won, lost)
		}
	})
}

// BenchmarkMove times a move over the positions of a game between easy bots.
func BenchmarkMove(b *testing.B) {
	brains := newBrains(b, nil)
	for _, game := range games.Names() {
		var questions []brain.Question
		for tb := newTable(b, game, 1, everything); len(tb.Legal()) > 0; tb.step(b, brains, "bot-easy") {
			questions = append(questions, tb.question())
		}
		for _, name := range []string{"bot-random", "bot-easy", "bot", "bot-hard"} {
			b.Run(game+"/"+name, func(b *testing.B) {
				const stride = 211 // a prime, so that a short run still samples the whole game
				for i := 0; b.Loop(); i++ {
					ask(b, brains, name, questions[i*stride%len(questions)])
				}
			})
		}
	}
}
