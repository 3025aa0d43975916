package display

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// legalWidth is where a list of moves is folded.
const legalWidth = 66

// fieldOrder puts last the field in which neighbouring moves differ.
var fieldOrder = map[string]int{"from": -1, "promotion": 1}

// pairs spells a move as `matches move` takes it, with chess squares by name.
func pairs(move map[string]json.RawMessage) []string {
	var spelled []string
	for _, name := range slices.SortedFunc(maps.Keys(move), func(a, b string) int {
		return cmp.Or(fieldOrder[a]-fieldOrder[b], strings.Compare(a, b))
	}) {
		value := unquoted(move[name])
		if square, err := strconv.ParseUint(value, 10, 6); err == nil && (name == "from" || name == "to") {
			value = fmt.Sprintf("%c%d", 'a'+square%chessSize, chessSize-square/chessSize)
		}
		if name != "player" {
			spelled = append(spelled, name+"="+value)
		}
	}
	return spelled
}

func unquoted(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// legalMoves lists moves in lines. Those that differ only in their last value share an entry: "from=e2 to=e3|e4", "at=0-39|41".
func legalMoves(legal []map[string]json.RawMessage) []string {
	var stems []string
	values := map[string][]string{}
	for _, move := range legal {
		text := strings.Join(pairs(move), " ")
		cut := strings.LastIndex(text, "=") + 1
		if values[text[:cut]] == nil {
			stems = append(stems, text[:cut])
		}
		values[text[:cut]] = append(values[text[:cut]], text[cut:])
	}
	var lines []string
	for _, stem := range stems {
		for _, choices := range fold(ranges(values[stem]), "|", legalWidth-len(stem)) {
			lines = append(lines, stem+choices)
		}
	}
	return fold(lines, "   ", legalWidth)
}

// ranges writes each run of consecutive numbers as "3-7".
func ranges(values []string) []string {
	var runs []string
	for len(values) > 0 {
		first, err := strconv.Atoi(values[0])
		length := 1
		for err == nil && length < len(values) && values[length] == strconv.Itoa(first+length) {
			length++
		}
		run := values[0]
		if length > 1 {
			run += "-" + values[length-1]
		}
		runs, values = append(runs, run), values[length:]
	}
	return runs
}

// fold joins words into lines that are no longer than width, unless one word is.
func fold(words []string, separator string, width int) []string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(separator)+len(word) <= width {
			lines[last] += separator + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
