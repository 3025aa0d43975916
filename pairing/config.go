package pairing

import (
	"fmt"
	"math/bits"
)

// The limits of one tournament.
const (
	MaxEntrants = 1000
	MaxGames    = 100_000
)

// Format is how a tournament decides who meets whom.
type Format string

// The formats.
const (
	RoundRobin Format = "round_robin"
	Swiss      Format = "swiss"
	Knockout   Format = "knockout"
)

// Config describes a tournament. Entrants are the indexes from 0, in seeding order.
type Config struct {
	Format   Format `json:"format"`
	Entrants int    `json:"entrants"`
	// Games is how many a pair plays in a round robin, or a tie lasts in a knockout. 0 means 1.
	Games int `json:"games,omitzero"`
	// Rounds is the length of a Swiss. 0 means log2 of the entrants, rounded up.
	Rounds int `json:"rounds,omitzero"`
}

// ConfigError says why a Config was refused.
type ConfigError struct {
	Field string // "format", "players", "games" or "rounds"
	Rule  string // reads on from the field's name
}

func (e *ConfigError) Error() string { return e.Field + " " + e.Rule }

func refuse(field, rule string, args ...any) error {
	return &ConfigError{Field: field, Rule: fmt.Sprintf(rule, args...)}
}

func (c Config) withDefaults() Config {
	if c.Games == 0 {
		c.Games = 1
	}
	if c.Format == Swiss && c.Rounds == 0 {
		c.Rounds = halvings(c.Entrants)
	}
	return c
}

func (c Config) check() error {
	n := c.Entrants
	switch {
	case c.Format != RoundRobin && c.Format != Swiss && c.Format != Knockout:
		return refuse("format", "must be %s, %s or %s", RoundRobin, Swiss, Knockout)
	case n < 2 || n > MaxEntrants:
		return refuse("players", "must number from 2 to %d, not %d", MaxEntrants, n)
	case c.Format == Swiss && c.Games != 1:
		return refuse("games", "must be 1 in a Swiss tournament, which has no rematches")
	case c.Games < 1 || c.Games > MaxGames:
		return refuse("games", "must be from 1 to %d, not %d", MaxGames, c.Games)
	case c.Format != Swiss && c.Rounds != 0:
		return refuse("rounds", "can be chosen only in a Swiss tournament")
	case c.Format == Swiss && (c.Rounds < 1 || c.Rounds > seats(n)-1):
		return refuse("rounds", "must be from 1 to %d, the most that %d players can be paired for without a rematch, not %d",
			seats(n)-1, n, c.Rounds)
	}
	return c.checkSize()
}

func (c Config) checkSize() error {
	most := c.outlook().MostGames
	if most <= MaxGames {
		return nil
	}
	field := "games"
	if c.Format == Swiss {
		field = "rounds"
	} else if c.Format == RoundRobin && most/c.Games > MaxGames {
		field = "players"
	}
	return refuse(field, "would make up to %d games in all; a tournament may have %d", most, MaxGames)
}

// Outlook is the size of a tournament from which nobody withdraws. Byes are not games.
type Outlook struct {
	Rounds        int
	Games         int // in all, if every knockout tie lasts its length and needs no tie-break
	MostGames     int // in all, with every tie-break
	GamesEach     int // for the entrant who plays most
	MostGamesEach int // for that entrant, with every tie-break
	Depth         int // games that must follow one another, tie-breaks aside
}

// Outlook forecasts the whole tournament, whatever has been played of it.
func (t *Tournament) Outlook() Outlook { return t.config.outlook() }

func (c Config) outlook() Outlook {
	n := c.Entrants
	var o Outlook
	switch c.Format {
	case RoundRobin:
		rounds := (seats(n) - 1) * c.Games
		o = Outlook{Rounds: rounds, Games: n / 2 * rounds, GamesEach: (n - 1) * c.Games, Depth: rounds}
	case Swiss:
		o = Outlook{Rounds: c.Rounds, Games: n / 2 * c.Rounds, GamesEach: min(c.Rounds, n-1), Depth: c.Rounds}
	case Knockout:
		rounds := halvings(n)
		o = Outlook{Rounds: rounds, Games: (n - 1) * c.Games, GamesEach: rounds * c.Games, Depth: rounds * c.Games}
		o.MostGames, o.MostGamesEach = (n-1)*tieBreakGames, rounds*tieBreakGames
	}
	o.MostGames += o.Games
	o.MostGamesEach += o.GamesEach
	return o
}

// seats is n made even: an odd field has an empty seat, and whoever faces it does not play.
func seats(n int) int { return n + n%2 }

// halvings is log2 of n, rounded up.
func halvings(n int) int { return bits.Len(uint(n - 1)) }
