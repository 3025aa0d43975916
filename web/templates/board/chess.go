package board

import (
	"fmt"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

const chessSize, chessSquares = 8, 64

var (
	chessNames   = coordinates{letters: "abcdefgh"}
	chessColours = [...]string{"white", "black"}
	chessmen     = map[string]string{"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
	chessValues  = map[string]int{"queen": 9, "rook": 5, "bishop": 3, "knight": 3, "pawn": 1}
)

// chessman reads one of a position's Pieces. An empty square has no kind.
func chessman(letter string) (seat int, kind string) {
	if lower := strings.ToLower(letter); lower != letter {
		return 0, chessmen[lower]
	}
	return 1, chessmen[letter]
}

// square gives the place on the screen of a square of the board, and the other way round.
func (v View) square(at int) int {
	if v.Flipped {
		return chessSquares - 1 - at
	}
	return at
}

// squaresOf gives the squares that a move left and reached, or none if it is not a move on the board.
func squaresOf(move games.Move) []int {
	if move.From == nil || move.To == nil || chessNames.cell(*move.From) == "" || chessNames.cell(*move.To) == "" {
		return nil
	}
	return []int{*move.From, *move.To}
}

func nameChessMove(move games.Move) string {
	squares := squaresOf(move)
	if squares == nil {
		return ""
	}
	return chessNames.cell(squares[0]) + chessNames.cell(squares[1]) + move.Promotion
}

// whereabouts gives, for each square, where the man that began on it now stands, or -1.
// Drawn in that order, a man keeps its element from move to move, and so can slide.
func whereabouts(m resource.Match) (places [chessSquares]int) {
	var origins [chessSquares]int
	for at := range origins {
		origins[at], places[at] = at, -1
	}
	swap := func(a, b int) { origins[a], origins[b] = origins[b], origins[a] }
	for _, move := range readAll(m.Moves) {
		squares := squaresOf(move)
		if squares == nil {
			continue
		}
		from, to := squares[0], squares[1]
		castles := origins[from] == from && (from == 4 || from == 60)
		if swap(from, to); castles && to == from+2 {
			swap(from+3, from+1)
		} else if castles && to == from-2 {
			swap(from-4, from-1)
		}
	}
	for at, letter := range m.Pieces {
		if letter != "" {
			places[origins[at]] = at
		}
	}
	return places
}

// checkedKing is the square of a king that the last move put in check, or -1.
func checkedKing(m resource.Match) int {
	if len(m.Moves) == 0 {
		return -1
	}
	move, before := lastMove(m), m
	before.Moves = m.Moves[:len(m.Moves)-1]
	position := chessAfter(before)
	if position == nil {
		return -1
	}
	if name, _ := position.SAN(move); strings.ContainsAny(name, "+#") {
		for at, letter := range m.Pieces {
			if seat, kind := chessman(letter); kind == "king" && seat != position.Turn() {
				return at
			}
		}
	}
	return -1
}

func weighMaterial(m resource.Match) string {
	var weights [2]int
	for _, letter := range m.Pieces {
		seat, kind := chessman(letter)
		weights[seat] += chessValues[kind]
	}
	switch lead := weights[0] - weights[1]; {
	case lead > 0:
		return fmt.Sprint("White +", lead)
	case lead < 0:
		return fmt.Sprint("Black +", -lead)
	}
	return ""
}

func chessTargets(v View, legal []games.Move) []target {
	targets := make([]target, chessSquares)
	for at := range targets {
		targets[v.square(at)].name = chessNames.cell(at)
	}
	for at, letter := range v.Pieces {
		if seat, kind := chessman(letter); kind != "" {
			targets[v.square(at)].holds = chessColours[seat] + " " + kind
		}
	}
	for _, move := range legal {
		if squares := squaresOf(move); squares != nil {
			from := &targets[v.square(squares[0])]
			from.moves = append(from.moves, nameChessMove(move))
		}
	}
	return targets
}

// describeChess gives the position in words, for someone who cannot see it.
func describeChess(m resource.Match) string {
	var men [2][]string
	for at, letter := range m.Pieces {
		if seat, kind := chessman(letter); kind != "" {
			men[seat] = append(men[seat], kind+" "+chessNames.cell(at))
		}
	}
	return fmt.Sprintf("Chess board. White: %s. Black: %s", strings.Join(men[0], ", "), strings.Join(men[1], ", "))
}
