package display

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cradle-gateway/games"
	"cradle-gateway/resource"
)

const chessSize = 8

// marks stand for an empty cell and for each seat.
var marks = map[int]string{0: ".", 1: "X", 2: "O"}

// squareSizes holds the games whose moves name a cell of a square board.
var squareSizes = map[string]int{"go": games.GoSize, "gomoku": games.GomokuSize, "reversi": games.ReversiSize}

// seated names the players in the order that they move, each with what stands for it on the board.
func seated(game string, seats []string) string {
	names := slices.Clone(seats)
	for seat := range min(len(names), 2) {
		switch game {
		case "poker":
		case "chess":
			names[seat] += []string{" (White, capitals)", " (Black)"}[seat]
		case "go", "reversi":
			names[seat] += " (" + []string{"Black, ", "White, "}[seat] + marks[seat+1] + ")"
		default:
			names[seat] += " (" + marks[seat+1] + ")"
		}
	}
	return strings.Join(names, ", ")
}

// board draws a position after a blank line, or nothing if it has not the game's shape.
func board(game string, p resource.Position, seats []string) string {
	size := squareSizes[game]
	switch {
	case game == "chess" && len(p.Pieces) == chessSize*chessSize:
		return "\n" + chessBoard(p.Pieces)
	case game == "connect4" && len(p.Board) == games.Connect4Columns*games.Connect4Rows:
		return "\n" + connect4Board(p.Board)
	case game == "poker" && len(seats) > 0 && len(p.Hands) == len(seats):
		var t table
		for seat, hand := range p.Hands {
			t.add(seats[seat], cards(hand))
		}
		return "\n" + t.String()
	case size > 0 && len(p.Board) == size*size:
		return "\n" + squareBoard(p.Board, size)
	}
	return ""
}

func chessBoard(pieces []string) string {
	var text strings.Builder
	for square, piece := range pieces {
		if square%chessSize == 0 {
			fmt.Fprintf(&text, "%d ", chessSize-square/chessSize)
		}
		if len(piece) > 1 || !strings.Contains("KQRBNPkqrbnp", piece) {
			piece = "?"
		}
		text.WriteString(" " + cmp.Or(piece, marks[0]))
		if square%chessSize == chessSize-1 {
			text.WriteString("\n")
		}
	}
	return text.String() + "   a b c d e f g h\n"
}

func connect4Board(cells []int) string {
	text := ""
	for row := range slices.Chunk(cells, games.Connect4Columns) {
		text += strings.Join(marked(row), " ") + "\n"
	}
	return text + "0 1 2 3 4 5 6\n"
}

// squareBoard labels its rows and columns so that the two labels of a cell add up to its number.
func squareBoard(cells []int, size int) string {
	line := func(label string, entries []string) string {
		text := fmt.Sprintf("%3s ", label)
		for _, entry := range entries {
			text += fmt.Sprintf("%3s", entry)
		}
		return text + "\n"
	}
	columns, rows := make([]string, size), ""
	for i := range size {
		columns[i] = strconv.Itoa(i)
		rows += line(strconv.Itoa(i*size), marked(cells[i*size:][:size]))
	}
	return line("+", columns) + rows
}

func marked(cells []int) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = cmp.Or(marks[cell], "?")
	}
	return row
}

// cards draws a hand, with ## for a card that is face down.
func cards(hand []int) string {
	const ranks = "23456789TJQKA"
	suits, faces := []rune("♣♦♥♠"), make([]string, len(hand))
	for i, card := range hand {
		if faces[i] = "##"; card >= 0 && card < len(ranks)*len(suits) {
			faces[i] = string(ranks[card%len(ranks)]) + string(suits[card/len(ranks)])
		}
	}
	return strings.Join(faces, " ")
}
