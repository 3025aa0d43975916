package brain

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"cradle-gateway/brain/engine"
	"cradle-gateway/games"
)

// enginePlayer translates between a table and an outside program.
type enginePlayer struct {
	engine *engine.Engine
	game   string
	think  time.Duration
}

func newEnginePlayer(p Profile) enginePlayer {
	game := "chess"
	if p.Protocol == engine.GTP {
		game, p.Think = "go", engine.WholeSeconds(p.Think)
	}
	return enginePlayer{engine.New(engine.Settings{Command: p.Command, Options: p.Options, Think: p.Think}), game, p.Think}
}

func (e enginePlayer) plays(game string) bool   { return game == e.game }
func (e enginePlayer) thinkTime() time.Duration { return e.think }
func (e enginePlayer) close()                   { e.engine.Close() }

func (e enginePlayer) move(ctx context.Context, q Question) (int, error) {
	var query engine.Query
	var answers []string // q.Legal in the engine's words; "" where it has none
	game, replayed := q.position()
	switch game := game.(type) {
	case *games.Chess:
		query, answers = chessQuery(q, game, replayed)
	case *games.Go:
		query, answers = goQuery(q, game, replayed)
	default:
		return 0, ErrBlind
	}
	answer, err := e.engine.Move(ctx, query)
	if err != nil {
		return 0, err
	}
	if index := slices.Index(answers, answer); index >= 0 && answer != "" {
		return index, nil
	}
	return 0, fmt.Errorf("the engine answered %.20q, which is not a legal move", answer)
}

func chessQuery(q Question, game *games.Chess, replayed bool) (query engine.ChessQuery, answers []string) {
	if replayed {
		for _, move := range q.Moves {
			query.Moves = append(query.Moves, uciMove(move))
		}
	} else {
		query.FEN = game.FEN()
	}
	pieces := game.View(q.Seat).Pieces
	for _, move := range q.Legal {
		answer := uciMove(move)
		// A table may leave a promotion to a queen unspoken, which UCI does not.
		if len(answer) == 4 && strings.EqualFold(pieces[*move.From], "p") && strings.ContainsAny(answer[3:], "18") {
			answer += "q"
		}
		if answers = append(answers, answer); answer != "" {
			query.Choices = append(query.Choices, answer)
		}
	}
	return query, answers
}

// uciMove is "" for anything but a chess move, so that no text from a table reaches the engine.
func uciMove(m games.Move) string {
	from, to := coordinates(m.From, "abcdefgh"), coordinates(m.To, "abcdefgh")
	if from == "" || to == "" || !slices.Contains([]string{"", "q", "r", "b", "n"}, m.Promotion) {
		return ""
	}
	return from + to + m.Promotion
}

func gtpMove(m games.Move) string {
	if m.Pass {
		return "pass"
	}
	return coordinates(m.At, "abcdefghj")
}

// coordinates names a cell of a square board by its column's letter and its row from the bottom.
func coordinates(cell *int, columns string) string {
	size := len(columns)
	if cell == nil || *cell < 0 || *cell >= size*size {
		return ""
	}
	return fmt.Sprintf("%c%d", columns[*cell%size], size-*cell/size)
}

func goQuery(q Question, game *games.Go, replayed bool) (query engine.GoQuery, answers []string) {
	colours := [...]string{"black", "white"}
	query = engine.GoQuery{Size: games.GoSize, Komi: games.Komi, Colour: colours[q.Seat]}
	play := func(seat int, move games.Move) { query.Plays = append(query.Plays, colours[seat]+" "+gtpMove(move)) }
	if replayed {
		for ply, move := range q.Moves {
			play(ply%2, move)
		}
	} else {
		board, capture := beforeKo(q, game)
		for at, cell := range board {
			if cell != 0 {
				play(cell-1, games.Move{At: &at})
			}
		}
		if capture != nil {
			play(1-q.Seat, games.Move{At: capture})
		}
	}
	for _, move := range q.Legal {
		answers = append(answers, gtpMove(move))
	}
	return query, answers
}

// beforeKo finds a ko that the table forbids retaking, and gives the board before the other seat took it, and where.
// An engine learns of a ko only by seeing it taken. With none, it gives the board as it stands and nil.
func beforeKo(q Question, game *games.Go) (board []int, capture *int) {
	rules, _ := games.Lookup(q.Game)
	for _, move := range game.Legal() {
		retaken := *game
		if slices.ContainsFunc(q.Legal, move.Equal) || retaken.Play(move) != nil {
			continue
		}
		board = retaken.View(q.Seat).Board
		var taken []int
		for at, cell := range board {
			if cell == 0 && q.View.Board[at] != 0 {
				taken = append(taken, at)
			}
		}
		// Taking back is asked of the bare board, since here it would repeat a position.
		before, ok := rules.Resume(games.View{Board: board}, 1-q.Seat, nil)
		if ok && len(taken) == 1 && before.Play(games.Move{At: &taken[0]}) == nil && slices.Equal(before.View(q.Seat).Board, q.View.Board) {
			return board, &taken[0]
		}
	}
	return q.View.Board, nil
}
