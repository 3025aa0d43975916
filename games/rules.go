package games

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Deal is the seed of a deck, and as secret as the cards. Games without chance ignore it.
type Deal [32]byte

// Rules describes one kind of game.
type Rules struct {
	Name          string // as Cradle's play command spells it
	Title         string
	Columns, Rows int // 0 for poker
	// MovesEach is the most moves that one seat can make, passes included, which bounds a match's cost.
	MovesEach int
	// TypicalPlies is a rough length of a game, both seats together, for forecasts.
	TypicalPlies int
	// Hidden says that the seats see different things.
	Hidden bool
	New    func(Deal) Game

	clone func(Game) Game
}

var catalogue = map[string]Rules{
	"chess": {
		Name: "chess", Title: "Chess", Columns: chessSize, Rows: chessSize, MovesEach: chessPlyCap / 2, TypicalPlies: 90,
		New: func(Deal) Game { return NewChess() }, clone: clone[Chess],
	},
	"connect4": {
		Name: "connect4", Title: "Connect Four", Columns: Connect4Columns, Rows: Connect4Rows,
		MovesEach: Connect4Columns * Connect4Rows / 2, TypicalPlies: 32,
		New: func(Deal) Game { return new(Connect4) }, clone: clone[Connect4],
	},
	"go": {
		Name: "go", Title: "Go", Columns: GoSize, Rows: GoSize, MovesEach: goPlyCap / 2, TypicalPlies: 90,
		New: func(Deal) Game { return new(Go) }, clone: clone[Go],
	},
	"gomoku": {
		Name: "gomoku", Title: "Gomoku", Columns: GomokuSize, Rows: GomokuSize, MovesEach: (gomokuCells + 1) / 2, TypicalPlies: 40,
		New: func(Deal) Game { return new(Gomoku) }, clone: clone[Gomoku],
	},
	"poker": {
		Name: "poker", Title: "Draw poker", MovesEach: 1, TypicalPlies: 2, Hidden: true,
		New: func(deal Deal) Game { return NewPoker(deal) }, clone: clone[Poker],
	},
	"reversi": {
		// Each turn of a seat fills one of the 60 empty cells: by its own move, or by the reply to its pass.
		Name: "reversi", Title: "Reversi", Columns: ReversiSize, Rows: ReversiSize, MovesEach: reversiCells - 4, TypicalPlies: 61,
		New: func(Deal) Game { return NewReversi() }, clone: clone[Reversi],
	},
}

func clone[Position any, Pointer interface {
	*Position
	Game
}](game Game) Game {
	position := *game.(Pointer)
	return Pointer(&position)
}

// Names lists the known games in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(catalogue)) }

// Lookup finds a game by its name.
func Lookup(name string) (Rules, error) {
	rules, ok := catalogue[name]
	if !ok {
		return Rules{}, fmt.Errorf("must be one of: %s", strings.Join(Names(), ", "))
	}
	return rules, nil
}

// Replay plays the moves from the start. At an illegal one it returns the game up to there, and an ErrIllegalMove.
func (r Rules) Replay(deal Deal, moves []Move) (Game, error) {
	game := r.New(deal)
	for i, move := range moves {
		if err := game.Play(move); err != nil {
			return game, fmt.Errorf("move %d: %w", i+1, err)
		}
	}
	return game, nil
}

// Infer finds the one legal move after played that leaves the board as seen. An unchanged board
// means a pass wherever one is legal, so ask only once the turn is known to have been taken.
func (r Rules) Infer(played []Move, seen View) (Move, bool) {
	if r.Hidden {
		return Move{}, false
	}
	game, err := r.Replay(Deal{}, played)
	if err != nil {
		return Move{}, false
	}
	for _, move := range game.Legal() {
		next := r.clone(game)
		if next.Play(move) != nil {
			continue
		}
		if view := next.View(Spectator); slices.Equal(view.Board, seen.Board) && slices.Equal(view.Pieces, seen.Pieces) {
			return move, true
		}
	}
	return Move{}, false
}
