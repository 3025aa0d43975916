package pairing

import (
	"errors"
	"fmt"
	"slices"
)

// Errors of Apply that a sound caller can meet.
var (
	ErrDuplicate = errors.New("already recorded") // a second result for a game, or a second withdrawal
	ErrFinished  = errors.New("the tournament has finished")
)

// Kind is what an Event records.
type Kind string

// The kinds of event, with the fields that each uses.
const (
	KindSeeded   Kind = "seeded"   // Pairs: the first round of a knockout, from the top of the bracket
	KindPaired   Kind = "paired"   // Round, Pairs; Reserve in a long Swiss; Tie and TieBreak in a knockout
	KindStarted  Kind = "started"  // Game
	KindEnded    Kind = "ended"    // Game, Result
	KindWithdrew Kind = "withdrew" // Entrant
	KindWonTie   Kind = "won_tie"  // Tie, Entrant
	KindFinished Kind = "finished"
)

// Event is one entry of a tournament's journal. Its JSON is a stored format.
type Event struct {
	Kind     Kind     `json:"kind"`
	Game     int      `json:"game,omitzero"`
	Result   Result   `json:"result,omitzero"`
	Entrant  int      `json:"entrant,omitzero"`
	Round    int      `json:"round,omitzero"`
	Pairs    []Pair   `json:"pairs,omitempty"`   // each becomes the next numbered game
	Reserve  [][]Pair `json:"reserve,omitempty"` // one way to pair all the rounds that remain
	Tie      int      `json:"tie,omitzero"`      // 1 is the final, and the winners of 2k and 2k+1 meet in k
	TieBreak bool     `json:"tie_break,omitzero"`
}

// Ended records a game's result. A game that has not started can only be forfeited or void.
func Ended(game int, result Result) Event {
	return Event{Kind: KindEnded, Game: game, Result: result}
}

// Withdrew records that an entrant has left. Its running game still needs a result.
func Withdrew(entrant int) Event { return Event{Kind: KindWithdrew, Entrant: entrant} }

// Apply records an event, and decides nothing. After an error the tournament is unchanged.
func (t *Tournament) Apply(e Event) error {
	if t.done && e.Kind != KindEnded { // every game has ended, so a late result is a duplicate
		return ErrFinished
	}
	switch e.Kind {
	case KindSeeded:
		return t.applySeeded(e.Pairs)
	case KindPaired:
		return t.applyPaired(e)
	case KindStarted:
		return t.applyStarted(e.Game)
	case KindEnded:
		return t.applyEnded(e.Game, e.Result)
	case KindWithdrew:
		return t.applyWithdrew(e.Entrant)
	case KindWonTie:
		return t.applyWonTie(e.Tie, e.Entrant)
	case KindFinished:
		if t.ended < t.paired {
			return errors.New("the tournament cannot finish before its games")
		}
		t.done = true
		return nil
	}
	return fmt.Errorf("unknown kind of event %q", e.Kind)
}

func (t *Tournament) applyPaired(e Event) error {
	if len(e.Pairs) == 0 {
		return fmt.Errorf("round %d pairs no one", e.Round)
	}
	if err := t.checkPairs(slices.Concat(e.Pairs, slices.Concat(e.Reserve...))); err != nil {
		return err
	}
	if t.config.Format == Knockout {
		return t.applyTieGame(e)
	}
	if e.Round != t.rounds()+1 {
		return fmt.Errorf("round %d cannot follow round %d", e.Round, t.rounds())
	}
	for _, pair := range e.Pairs {
		t.addGame(e.Round, pair, false)
	}
	if len(e.Reserve) > 0 {
		t.reserve = e.Reserve
	}
	return nil
}

func (t *Tournament) checkPairs(pairs []Pair) error {
	for _, p := range pairs {
		if p[0] == p[1] || !t.entered(p[0]) || (!t.entered(p[1]) && p[1] != NoOne) {
			return fmt.Errorf("entrants %d and %d cannot be paired", p[0], p[1])
		}
	}
	return nil
}

func (t *Tournament) addGame(round int, pair Pair, tieBreak bool) {
	g := Game{Number: len(t.games) + 1, Round: round, First: pair[0], Second: pair[1], TieBreak: tieBreak}
	for t.rounds() < round {
		t.unfinished = append(t.unfinished, 0)
	}
	if g.Second == NoOne {
		g.Result = Bye
		t.entrants[g.First].Byes++
		if t.config.Format == Swiss {
			t.entrants[g.First].Points++
		}
	} else {
		t.paired++
		t.unfinished[round-1]++
		t.roundsOver = min(t.roundsOver, round-1)
	}
	t.games = append(t.games, g)
	t.enqueue(g)
}

func (t *Tournament) applyStarted(number int) error {
	g := t.Game(number)
	if g.Number == 0 || !g.waiting() {
		return fmt.Errorf("game %d is not waiting to start", number)
	}
	first, second := &t.entrants[g.First], &t.entrants[g.Second]
	if first.playing != 0 || second.playing != 0 {
		return fmt.Errorf("game %d has an entrant who is already playing", number)
	}
	t.games[number-1].Started = true
	first.playing, second.playing = number, number
	return nil
}

func (t *Tournament) applyEnded(number int, result Result) error {
	g := t.Game(number)
	switch {
	case g.Number == 0:
		return fmt.Errorf("there is no game %d", number)
	case g.Result != "":
		return fmt.Errorf("the result of game %d is %w", number, ErrDuplicate)
	case !result.Played() && !result.forfeited() && result != Void:
		return fmt.Errorf("a game cannot end as %q", result)
	case result.Played() && !g.Started:
		return fmt.Errorf("game %d has not started", number)
	}
	t.games[number-1].Result = result
	first, second := result.Points()
	t.entrants[g.First].record(result, first, movesFirst)
	t.entrants[g.Second].record(result, second, movesSecond)
	if g.Started {
		t.release(g.First)
		t.release(g.Second)
	}
	t.ended++
	t.unfinished[g.Round-1]--
	for t.roundsOver < t.rounds() && t.unfinished[t.roundsOver] == 0 {
		t.roundsOver++
	}
	return nil
}

func (t *Tournament) applyWithdrew(entrant int) error {
	if !t.entered(entrant) {
		return fmt.Errorf("there is no entrant %d", entrant)
	}
	if t.entrants[entrant].Withdrawn {
		return fmt.Errorf("the withdrawal of entrant %d is %w", entrant, ErrDuplicate)
	}
	t.entrants[entrant].Withdrawn = true
	t.withdrawn++
	t.swept = 0
	return nil
}
