package games

import (
	"math/rand/v2"
	"time"
)

// Budget bounds a search and seeds it. Unless Pause stops it, the same search always ends the same way.
type Budget struct {
	// Work is counted, not timed: each step of a search has a fixed price, near its time on a server core.
	Work time.Duration
	Seed uint64
	// Pause, if set, is called after every quarter millisecond of Work, and can stop the search early.
	Pause func() (stop bool)
}

const pauseEvery = 250 * time.Microsecond

// meter spends a Budget.
type meter struct {
	Budget
	random        *rand.Rand
	spent, paused time.Duration
	stopped       bool
}

func newMeter(budget Budget) *meter {
	return &meter{Budget: budget, random: rand.New(rand.NewPCG(budget.Seed, 0))}
}

func (m *meter) spend(price time.Duration) {
	m.spent += price
	if m.spent-m.paused >= pauseEvery && m.Pause != nil && !m.stopped {
		m.paused, m.stopped = m.spent, m.Pause()
	}
}

func (m *meter) exhausted() bool { return m.stopped || m.spent >= m.Work }

// Search picks one of offered for the seat to move at a board game, and reports false if the rules
// allow none of them. It never looks into a game of poker: see BestDiscard.
func Search(game Game, offered []Move, budget Budget) (index int, ok bool) {
	m := newMeter(budget)
	switch game := game.(type) {
	case *Chess:
		return alphaBeta(newChessNode(game), offered, m, chessJitter)
	case *Connect4:
		return alphaBeta(connect4Node{*game}, offered, m, connect4Jitter)
	case *Go:
		return searchGo(game, offered, m)
	case *Gomoku:
		return alphaBeta(newGomokuNode(game), offered, m, gomokuJitter)
	case *Reversi:
		return alphaBeta(reversiNode{*game}, offered, m, reversiJitter)
	}
	return 0, false
}
