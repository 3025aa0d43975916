package pairing

// NoOne is the opponent of an entrant who has a bye.
const NoOne = -1

// Result is how a game ended.
type Result string

// The results. Only the first three are of games really played.
const (
	FirstWins           Result = "first_wins"
	SecondWins          Result = "second_wins"
	Draw                Result = "draw"
	FirstWinsByForfeit  Result = "first_wins_by_forfeit"
	SecondWinsByForfeit Result = "second_wins_by_forfeit"
	DoubleForfeit       Result = "double_forfeit"
	Void                Result = "void" // no one's fault, and no points
	Bye                 Result = "bye"  // comes with the pairing; Ended cannot give it
)

// Played reports whether the game was decided at the board.
func (r Result) Played() bool { return r == FirstWins || r == SecondWins || r == Draw }

func (r Result) forfeited() bool {
	return r == FirstWinsByForfeit || r == SecondWinsByForfeit || r == DoubleForfeit
}

// Points is what each side of a game scores. It does not cover a Bye, whose worth depends on the format.
func (r Result) Points() (first, second float64) {
	switch r {
	case FirstWins, FirstWinsByForfeit:
		return 1, 0
	case SecondWins, SecondWinsByForfeit:
		return 0, 1
	case Draw:
		return 0.5, 0.5
	}
	return 0, 0
}

// Game is one game of a tournament, or a bye.
type Game struct {
	Number   int // from 1
	Round    int // from 1
	First    int // moves first
	Second   int // NoOne for a bye
	Started  bool
	Result   Result // "" until known
	TieBreak bool
}

func (g *Game) waiting() bool { return !g.Started && g.Result == "" }

// Pair is two entrants, the first to move first. The second is NoOne for a bye.
type Pair [2]int
