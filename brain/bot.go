package brain

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"cradle-gateway/games"
)

// level is how a bot uses its thinking budget.
type level struct {
	// share is the part of the budget that it spends. What is left lets a slower
	// or busier machine finish the same search, and so make the same move.
	share float64
	// whims is how often it plays at random instead.
	whims float64
}

var levels = map[string]level{
	"random": {whims: 1},
	"easy":   {share: 0.001, whims: 0.2},
	"normal": {share: 0.03},
	"hard":   {share: 0.4},
}

type bot struct {
	level
	think time.Duration
}

func (bot) plays(game string) bool { return slices.Contains(games.Names(), game) }

func (b bot) thinkTime() time.Duration { return time.Duration(b.share * float64(b.think)) }

func (bot) close() {}

func (b bot) move(ctx context.Context, q Question) (int, error) {
	random := rand.New(rand.NewPCG(q.Seed, q.fingerprint()))
	if random.Float64() >= b.whims {
		deadline := time.Now().Add(b.think)
		budget := games.Budget{Work: b.thinkTime(), Seed: random.Uint64(), Pause: func() bool {
			runtime.Gosched()
			return ctx.Err() != nil || time.Now().After(deadline)
		}}
		if index, found := q.search(budget); found {
			return index, nil
		}
	}
	return random.IntN(len(q.Legal)), nil
}

func (q Question) search(budget games.Budget) (index int, found bool) {
	if q.Game == "poker" {
		return games.BestDiscard(q.View.OwnHand, q.Legal, budget)
	}
	if game, _ := q.position(); game != nil {
		return games.Search(game, q.Legal, budget)
	}
	return 0, false
}
