package games

import (
	"encoding/json"
	"slices"
	"strings"
)

// ReadView reads the fields of a table in Cradle, and reports false for a shape that it does not know.
// In poker it gives whichever of Hands and OwnHand it can read, and reports false if that is neither.
func (r Rules) ReadView(board, hands, ownHand json.RawMessage) (View, bool) {
	var view View
	switch r.Name {
	case "poker":
		view.Hands, view.OwnHand = readHands(hands), readOwnHand(ownHand)
	case "chess":
		view.Pieces = readPieces(board)
	default:
		if cells := readGrid[int](board, r.Columns, r.Rows); within(cells, 0, 2) {
			view.Board = cells
		}
	}
	return view, view.Board != nil || view.Pieces != nil || view.Hands != nil || view.OwnHand != nil
}

// read gives the zero value for JSON that is not a T.
func read[T any](data json.RawMessage) (value T) {
	if json.Unmarshal(data, &value) != nil {
		var none T
		return none
	}
	return value
}

func within(values []int, least, most int) bool {
	return !slices.ContainsFunc(values, func(v int) bool { return v < least || v > most })
}

// readGrid takes cells as one list or as a list of rows, and gives nil unless the size is right.
func readGrid[Cell any](data json.RawMessage, columns, rows int) []Cell {
	if cells := read[[]Cell](data); len(cells) == columns*rows {
		return cells
	}
	return joinRows(read[[][]Cell](data), columns, rows)
}

func joinRows[Cell any](grid [][]Cell, columns, rows int) []Cell {
	if len(grid) != rows || slices.ContainsFunc(grid, func(row []Cell) bool { return len(row) != columns }) {
		return nil
	}
	return slices.Concat(grid...)
}

func readHands(data json.RawMessage) [][]int {
	cards := readCards(data, 2)
	if cards == nil || !within(cards, FaceDown, DeckSize-1) {
		return nil
	}
	return slices.Collect(slices.Chunk(cards, HandSize))
}

func readOwnHand(data json.RawMessage) []int {
	cards := readCards(data, 1)
	if !within(cards, 0, DeckSize-1) || len(slices.Compact(slices.Sorted(slices.Values(cards)))) != HandSize {
		return nil
	}
	return cards
}

// readCards takes a null for a card that is face down, where plain decoding would make it the two of clubs.
func readCards(data json.RawMessage, hands int) (cards []int) {
	for _, card := range readGrid[*int](data, HandSize, hands) {
		if card == nil {
			card = new(FaceDown)
		}
		cards = append(cards, *card)
	}
	return cards
}

// readPieces tries the likely shapes of a chess board, which Cradle's manuals do not state.
func readPieces(data json.RawMessage) []string {
	squares := readGrid[any](data, chessSize, chessSize)
	if squares == nil {
		squares = spelledSquares(data)
	}
	pieces, kings := make([]string, len(squares)), ""
	for i, square := range squares {
		switch square {
		case nil, 0.0, "", ".", " ", "0":
		case "K", "k":
			kings += square.(string)
			fallthrough
		case "Q", "R", "B", "N", "P", "q", "r", "b", "n", "p":
			pieces[i] = square.(string)
		default:
			return nil
		}
	}
	if len(pieces) != chessSquares || kings != "Kk" && kings != "kK" {
		return nil
	}
	return pieces
}

var fenGaps = strings.NewReplacer("1", ".", "2", "..", "3", "...", "4", "....", "5", ".....", "6", "......", "7", ".......", "8", "........")

// spelledSquares reads a board that gives each square a character: one string, a string for each rank, or a FEN.
// The library's FEN reader is of no use here, since it is unsafe for concurrent use and panics at a byte above 127.
func spelledSquares(data json.RawMessage) []any {
	text, ranks := read[string](data), read[[]string](data)
	if strings.Contains(text, "/") {
		placement, _, _ := strings.Cut(text, " ")
		ranks = strings.Split(fenGaps.Replace(placement), "/")
	}
	if ranks == nil {
		return characters(text)
	}
	grid := make([][]any, len(ranks))
	for i, rank := range ranks {
		grid[i] = characters(rank)
	}
	return joinRows(grid, chessSize, chessSize)
}

func characters(text string) (each []any) {
	for _, character := range text {
		each = append(each, string(character))
	}
	return each
}
