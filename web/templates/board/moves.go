package board

import (
	"cmp"
	"encoding/json"
	"slices"

	"cradle-gateway/games"
	"cradle-gateway/games/notation"
	"cradle-gateway/resource"
)

// Names gives a match's moves as its players would write them down.
func Names(m resource.Match) []string {
	l, known := looks[m.Game]
	names := slices.Repeat([]string{"?"}, len(m.Moves))
	position, followed := games.NewChess(), m.Game == "chess" && !m.MovesMissing
	for i, move := range readAll(m.Moves) {
		if followed {
			names[i], _ = position.SAN(move)
			followed = position.Play(move) == nil
		}
		if !followed && known {
			names[i] = cmp.Or(l.name(move), "?")
		}
	}
	return names
}

// Number is what players call the move at an index. Chess counts a move and its reply as one.
func Number(game string, index int) int {
	if game == "chess" {
		return index/2 + 1
	}
	return index + 1
}

// After gives a match as it stood after so many moves. It reports false if its moves cannot be followed that far.
// No earlier position has a card face up, since the deal is not known here.
func After(m resource.Match, moves int) (resource.Match, bool) {
	rules, err := games.Lookup(m.Game)
	if err != nil || m.MovesMissing || moves < 0 || moves > len(m.Moves) {
		return m, false
	}
	if moves == len(m.Moves) {
		return m, true
	}
	m.Moves, m.Score = m.Moves[:moves], ""
	played := readAll(m.Moves)
	if rules.Hidden {
		played = nil
	}
	game, err := rules.Replay(games.Deal{}, played)
	return showing(m, game), err == nil
}

// Replayable reports whether After can give every position of a match.
func Replayable(m resource.Match) bool {
	_, followed := After(m, max(len(m.Moves)-1, 0))
	return followed
}

// Sample is a few moves into a game, as a picture of it.
func Sample(game string) View {
	rules, _ := games.Lookup(game)
	position := rules.New(games.Deal{})
	m := resource.Match{Game: game}
	for _, name := range looks[game].opening {
		for _, move := range position.Legal() {
			if looks[game].name(move) == name {
				_ = position.Play(move) // it is legal
			}
		}
	}
	return View{Match: showing(m, position)}
}

func showing(m resource.Match, game games.Game) resource.Match {
	view := game.View(games.Spectator)
	m.Position = resource.Position{Board: view.Board, Pieces: view.Pieces, Hands: view.Hands}
	return m
}

// Choose finds the one legal move that some text names: by its cells, or in chess also in algebraic notation.
func Choose(m resource.Match, legal []map[string]json.RawMessage, text string) (map[string]json.RawMessage, bool) {
	l, known := looks[m.Game]
	if !known {
		return nil, false
	}
	spellers := []notation.Speller{l.name}
	if m.Game == "chess" && !m.MovesMissing {
		spellers = append(spellers, notation.Algebraic(readAll(m.Moves)))
	}
	if at := notation.Find(text, readAll(legal), spellers...); at >= 0 {
		return legal[at], true
	}
	return nil, false
}

// MayPass reports whether a pass is among the legal moves.
func MayPass(legal []map[string]json.RawMessage) bool {
	return slices.ContainsFunc(readAll(legal), func(move games.Move) bool { return move.Pass })
}

// chessAfter is nil unless the match is a game of chess whose moves can be followed.
func chessAfter(m resource.Match) *games.Chess {
	if m.Game != "chess" || m.MovesMissing {
		return nil
	}
	position := games.NewChess()
	for _, move := range readAll(m.Moves) {
		if position.Play(move) != nil {
			return nil
		}
	}
	return position
}
