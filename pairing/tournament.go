// Package pairing runs round robin, Swiss and knockout tournaments as pure state machines.
//
// Advance makes every decision and returns it as events; Apply only records them. So a journal
// rebuilds the same tournament even after the pairing rules have changed, and any prefix of a
// journal, even one that ends inside a batch from Advance, is a tournament that can carry on.
package pairing

import (
	"fmt"
	"slices"
)

// Tournament is the state that a journal of events adds up to. It is not safe for concurrent use.
type Tournament struct {
	config   Config
	entrants []entrant
	games    []Game
	queue    queue
	reserve  [][]Pair // Swiss: rounds known to be pairable
	ties     []tie    // knockout: indexed as Event.Tie

	paired, ended int   // games, byes aside
	unfinished    []int // games without a result, in each round
	roundsOver    int   // leading rounds that have none
	withdrawn     int
	swept         int // leading games checked for forfeits since the last withdrawal
	done          bool

	decided []Event // by the Advance in progress
}

// New returns a tournament in which nothing is paired yet. Its errors are *ConfigError.
func New(config Config) (*Tournament, error) {
	config = config.withDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}
	t := &Tournament{config: config, entrants: make([]entrant, config.Entrants), queue: newQueue(config.Entrants)}
	for i := range t.entrants {
		t.entrants[i].Entrant = i
	}
	t.games = make([]Game, 0, config.outlook().Games)
	return t, nil
}

// Config returns the configuration with its defaults filled in, which is the one to store.
func (t *Tournament) Config() Config { return t.config }

// Advance decides all that can happen now, applies it and returns it: pairings, byes, forfeits of
// withdrawn entrants, the start of at most room games, and the finish.
func (t *Tournament) Advance(room int) []Event {
	for !t.done {
		before := len(t.decided)
		t.forfeitWithdrawn()
		switch t.config.Format {
		case RoundRobin:
			t.advanceRoundRobin()
		case Swiss:
			t.advanceSwiss()
		case Knockout:
			t.advanceKnockout()
		}
		if len(t.decided) == before {
			break
		}
	}
	t.startGames(room)
	events := t.decided
	t.decided = nil
	return events
}

// decide takes the same way into the state as a rebuild does, so the two cannot differ.
func (t *Tournament) decide(e Event) {
	if err := t.Apply(e); err != nil {
		panic(fmt.Sprintf("pairing: decided on an impossible %s event: %v", e.Kind, err))
	}
	t.decided = append(t.decided, e)
}

func (t *Tournament) forfeitWithdrawn() {
	for ; t.withdrawn > 0 && t.swept < len(t.games); t.swept++ {
		g := &t.games[t.swept]
		if !g.waiting() {
			continue
		}
		switch first, second := t.entrants[g.First].Withdrawn, t.entrants[g.Second].Withdrawn; {
		case first && second:
			t.decide(Ended(g.Number, DoubleForfeit))
		case first:
			t.decide(Ended(g.Number, SecondWinsByForfeit))
		case second:
			t.decide(Ended(g.Number, FirstWinsByForfeit))
		}
	}
}

// Games returns every game and bye paired so far, in order of number.
func (t *Tournament) Games() []Game { return slices.Clone(t.games) }

// Game returns the game of that number, or the zero Game if there is none.
func (t *Tournament) Game(number int) Game {
	if number < 1 || number > len(t.games) {
		return Game{}
	}
	return t.games[number-1]
}

// Running returns the games that have started and have no result, in order of number.
func (t *Tournament) Running() []Game {
	var running []Game
	for i := range t.entrants {
		if g := t.Game(t.entrants[i].playing); g.Started && g.First == i {
			running = append(running, g)
		}
	}
	slices.SortFunc(running, func(a, b Game) int { return a.Number - b.Number })
	return running
}

// Done reports whether the tournament has finished, which the Advance after its last result decides.
func (t *Tournament) Done() bool { return t.done }

// Round returns the earliest round with a game to finish, or else the last one paired.
func (t *Tournament) Round() int { return min(t.roundsOver+1, t.rounds()) }

// Progress counts the games that have ended, and estimates how many there will be. Byes are not games.
func (t *Tournament) Progress() (ended, total int) {
	switch {
	case t.done:
		total = t.paired
	case t.config.Format == Swiss:
		total = t.paired + (t.config.Rounds-t.rounds())*((len(t.entrants)-t.withdrawn)/2)
	case len(t.ties) > 0:
		total = t.paired + t.tieGamesToCome()
	default:
		total = t.Outlook().Games
	}
	return t.ended, total
}

// rounds is how many have been paired.
func (t *Tournament) rounds() int { return len(t.unfinished) }

func (t *Tournament) entered(entrant int) bool { return entrant >= 0 && entrant < len(t.entrants) }
