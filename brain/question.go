package brain

import (
	"fmt"
	"hash/fnv"

	"cradle-gateway/brain/mind"
	"cradle-gateway/games"
)

// Question asks for one seat's move.
type Question struct {
	Self     mind.Self
	Game     string
	Seat     int
	Moves    []games.Move
	Followed bool         // Moves is the whole game so far; never for poker
	View     games.View   // this seat's; empty if the board could not be read
	Legal    []games.Move // the table's own list, which outranks our rules
	Seed     uint64       // one seed can serve a whole game
}

// position is the board game as it stands: replayed if our rules agree with its moves, else read from the view, else nil.
func (q Question) position() (game games.Game, replayed bool) {
	rules, err := games.Lookup(q.Game)
	if err != nil {
		return nil, false
	}
	if q.Followed {
		game, err := rules.Replay(games.Deal{}, q.Moves)
		if _, over := game.Outcome(); err == nil && !over && game.Turn() == q.Seat {
			return game, true
		}
	}
	if game, ok := rules.Resume(q.View, q.Seat, q.Legal); ok {
		return game, false
	}
	return nil, false
}

// fingerprint tells one turn from the next, so that a seed does not draw the same numbers at each.
func (q Question) fingerprint() uint64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, q.Seat, len(q.Moves), len(q.Legal), q.View.Board, q.View.Pieces, q.View.OwnHand)
	return hash.Sum64()
}
