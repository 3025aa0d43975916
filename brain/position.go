package brain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cradle-gateway/brain/model"
	"cradle-gateway/games"
)

const stonesLegend = ` On the board X moves first, O second, and "." is empty.`

// wordings tell a model each game's rules, and name its columns.
var wordings = map[string]struct{ rules, columns string }{
	"chess": {"You are playing chess. On the board capitals are White.", "abcdefgh"},
	"connect4": {"You are playing Connect Four. A disc falls to the lowest empty cell of its column, and four in a line win. " +
		"A move is a column." + stonesLegend, "1234567"},
	"go": {"You are playing go on a 9x9 board, with area scoring and komi 5.5 for O. Two passes end the game, and no dead stones " +
		"are then removed. A move is a point, such as e5, or pass." + stonesLegend, "abcdefghj"},
	"gomoku": {"You are playing gomoku. Five or more stones in a line win. A move is any empty point, such as h8." + stonesLegend, "abcdefghijklmno"},
	"poker":  {"You are playing five-card draw poker, with one draw and no betting. The better hand wins. A move says which cards to replace.", ""},
	"reversi": {"You are playing reversi. A disc flips the lines that it encloses, and whoever has more at the end wins. " +
		"A move is a cell, such as d3, or pass." + stonesLegend, "abcdefgh"},
}

// turn puts a question into words, with its Moves in the order of Legal.
func (q Question) turn() model.Turn {
	// More moves than this are the empty points of a gomoku board, which it shows in fewer tokens.
	const mostListed, mostRecalled = 100, 12
	wording, view := wordings[q.Game], q.View
	game, replayed := q.position()
	if game != nil {
		view = game.View(q.Seat)
	}
	turn := model.Turn{Rules: wording.rules, Position: map[string]any{}}
	for i, move := range q.Legal {
		name := q.notate(game, move)
		if name == "" || slices.Contains(turn.Moves, name) {
			name = fmt.Sprint("option ", i+1)
		}
		turn.Moves = append(turn.Moves, name)
	}
	board := drawBoard(view, wording.columns)
	if turn.Position["board"] = board; len(turn.Moves) <= mostListed || board == nil {
		turn.Position["legal_moves"] = turn.Moves
	}
	switch q.Game {
	case "poker":
		turn.Position["your_hand"] = q.cards([]int{0, 1, 2, 3, 4})
	case "chess":
		turn.Position["you_are"] = [...]string{"White", "Black"}[q.Seat]
		if chess, known := game.(*games.Chess); known {
			turn.Position["fen"] = chess.FEN()
		}
	default:
		turn.Position["you_are"] = marks[q.Seat+1]
	}
	if q.Game == "go" || q.Game == "gomoku" { // a model finds lines more surely in a list than in a drawing
		stones := map[string][]string{}
		for at, cell := range view.Board {
			if cell != 0 {
				stones[marks[cell]] = append(stones[marks[cell]], coordinates(&at, wording.columns))
			}
		}
		turn.Position["stones"] = stones
	}
	if replayed {
		turn.Position["last_moves"] = q.lastMoves(mostRecalled)
	}
	return turn
}

// lastMoves takes a game that can be replayed.
func (q Question) lastMoves(most int) (names []string) {
	rules, _ := games.Lookup(q.Game)
	skipped := max(len(q.Moves)-most, 0)
	game, _ := rules.Replay(games.Deal{}, q.Moves[:skipped])
	for _, move := range q.Moves[skipped:] {
		names = append(names, q.notate(game, move))
		_ = game.Play(move)
	}
	return names
}

// notate writes a move as players do, or gives "". The game may be nil.
func (q Question) notate(game games.Game, move games.Move) string {
	if chess, known := game.(*games.Chess); known {
		if san, err := chess.SAN(move); err == nil {
			return san
		}
	}
	switch {
	case q.Game == "chess":
		return uciMove(move)
	case q.Game == "poker":
		if len(move.Discard) == 0 {
			return "keep all"
		}
		return "replace " + q.cards(move.Discard)
	case move.Pass:
		return "pass"
	case move.Column != nil:
		return fmt.Sprint(*move.Column + 1)
	default:
		return coordinates(move.At, wordings[q.Game].columns)
	}
}

// cards names the cards at some places in the hand, or only the places if the hand could not be read.
func (q Question) cards(places []int) string {
	const ranks, suits = "23456789TJQKA", "cdhs"
	names := make([]string, len(places))
	for i, place := range places {
		if names[i] = fmt.Sprint("#", place+1); place >= 0 && place < len(q.View.OwnHand) {
			card := q.View.OwnHand[place]
			names[i] = string([]byte{ranks[card%len(ranks)], suits[card/len(ranks)]})
		}
	}
	return strings.Join(names, " ")
}

// marks stand for an empty cell and for each seat.
var marks = [...]string{".", "X", "O"}

// drawBoard gives the rows from the top, numbered from the bottom, and then the columns' names. It is nil if there is no board.
func drawBoard(view games.View, columns string) (rows []string) {
	var cells []string
	for _, piece := range view.Pieces {
		cells = append(cells, cmp.Or(piece, marks[0]))
	}
	for _, cell := range view.Board {
		cells = append(cells, marks[cell])
	}
	if len(cells) == 0 {
		return nil
	}
	for row := range slices.Chunk(cells, len(columns)) {
		rows = append(rows, fmt.Sprintf("%2d %s", len(cells)/len(columns)-len(rows), strings.Join(row, " ")))
	}
	return append(rows, "   "+strings.Join(strings.Split(columns, ""), " "))
}
