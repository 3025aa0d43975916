package resource

import "time"

// NewTournament is the body that starts a tournament, or forecasts one.
type NewTournament struct {
	Name   string `json:"name,omitempty" range:",80"`
	Format string `json:"format" schema:"TournamentFormat" example:"round_robin"`
	// Players are entrants in seeding order.
	Players []string `json:"players,omitempty" range:",1000" example:"Ari,Bo"`
	// Tags adds every agent that has one of them after the Players, the highest rated first.
	Tags []string `json:"tags,omitempty"`
	// Games is how many a pair plays in a round robin, or a tie lasts in a knockout.
	Games *int `json:"games,omitempty" range:"1,"`
	// Rounds is the length of a Swiss.
	Rounds *int `json:"rounds,omitempty" range:"1,"`
	// Parallel is the most games that run at once.
	Parallel *int `json:"parallel,omitempty" range:"1,"`
	// DryRun asks only for the Forecast.
	DryRun bool `json:"dry_run,omitempty"`
	Play
}

// Tournament is a series of matches with standings. In a list it has no Players, Standings or TieBreaks.
type Tournament struct {
	Activity
	Name     string   `json:"name,omitempty"`
	Game     string   `json:"game" schema:"Game"`
	Format   string   `json:"format" schema:"TournamentFormat"`
	Entrants int      `json:"entrants"`
	Players  []string `json:"players,omitempty"` // names, in seeding order
	Paused   bool     `json:"paused"`
	Round    int      `json:"round"`
	Rounds   int      `json:"rounds"`
	Progress Progress `json:"progress"`
	// Winner is null until the end, and if first place is shared.
	Winner    *string    `json:"winner"`
	Standings []Standing `json:"standings,omitempty"`
	// TieBreaks names the figures of each standing's TieBreaks, in the order in which they count.
	TieBreaks []string `json:"tie_breaks,omitempty"`
}

// Progress counts a tournament's games. Total can change as tie-breaks and withdrawals come.
type Progress struct {
	Ended   int `json:"ended"`
	Running int `json:"running"`
	Total   int `json:"total"`
}

// Standing is an entrant's line in the table.
type Standing struct {
	Rank  int    `json:"rank"`
	Agent string `json:"agent"`
	// Points are 1 for a win and ½ for a draw.
	Points float64 `json:"points"`
	// Played, Wins, Draws and Losses count only games that were really played.
	Played      int  `json:"played"`
	Wins        int  `json:"wins"`
	Draws       int  `json:"draws"`
	Losses      int  `json:"losses"`
	ForfeitWins int  `json:"forfeit_wins"`
	Forfeits    int  `json:"forfeits"`
	Byes        int  `json:"byes"`
	Withdrawn   bool `json:"withdrawn"`
	// TieBreaks are the figures that the tournament's own list of that name explains.
	TieBreaks []float64 `json:"tie_breaks"`
}

// TournamentList is one page of tournaments, newest first.
type TournamentList struct {
	Tournaments []Tournament `json:"tournaments"`
	NextCursor  *string      `json:"next_cursor"`
}

// Pairing is one game of a tournament, or a bye.
type Pairing struct {
	Number  int      `json:"number"`
	Round   int      `json:"round"`
	Players []string `json:"players"` // the host first; one name for a bye
	// Result is null until it is known.
	Result *string `json:"result" schema:"PairingResult"`
	// Match is the public_id of its match, once it has started.
	Match    *string `json:"match"`
	TieBreak bool    `json:"tie_break,omitempty"`
}

// PairingList is one page of a tournament's games so far, in order of number.
type PairingList struct {
	Games      []Pairing `json:"games"`
	NextCursor *string   `json:"next_cursor"`
}

// Forecast is what a tournament would take.
type Forecast struct {
	Rounds    int `json:"rounds"`
	Games     int `json:"games"`
	MostGames int `json:"most_games"` // with every tie-break
	// Seconds is how long it would last with games of a usual length, and FinishesAt is that from now.
	Seconds    float64   `json:"seconds"`
	FinishesAt time.Time `json:"finishes_at"`
	// Fits is false if the day's budget of some entrant cannot cover its worst case in a world.
	Fits   bool    `json:"fits"`
	Detail string  `json:"detail"`
	Spend  []Spend `json:"spend"`
}

// Spend is what a tournament would take of one ID's day.
type Spend struct {
	Agent string `json:"agent"`
	// WorldGames is the most games that it could play in Cradle. Those at the gateway cost nothing.
	WorldGames   int  `json:"world_games"`
	Commands     int  `json:"commands"` // with games of a usual length
	MostCommands int  `json:"most_commands"`
	DayLeft      int  `json:"day_left"`
	Fits         bool `json:"fits"`
}
