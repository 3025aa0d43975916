package cradle

import (
	"sort"
	"strings"
)

// ArgKind is the sort of value that an argument takes.
type ArgKind int

// The kinds of argument.
const (
	TextArg ArgKind = iota
	NumberArg
	WholeArg
	ChoiceArg
	FlagArg
	IDArg    // a string or a whole number, as the observation gives it
	CardsArg // distinct positions in a hand, in ascending order
)

// Shape is the values that an argument takes. Low and High bound a number, a card's position, or the length of a text.
type Shape struct {
	Kind      ArgKind
	Low, High int
}

// Shape finds what the argument takes by trying its rule, so the two cannot disagree.
func (a Argument) Shape() Shape {
	takes := func(value any) bool { return a.check(value) == "" }
	// Every range begins at 0 or 1, and has no gaps.
	span := func(kind ArgKind, ceiling int, value func(n int) any) Shape {
		shape := Shape{Kind: kind, High: sort.Search(ceiling, func(n int) bool { return !takes(value(n + 1)) })}
		if !takes(value(0)) {
			shape.Low = 1
		}
		return shape
	}
	const mostExact = 1<<53 - 1
	asNumber := func(n int) any { return float64(n) }
	switch {
	case takes(true):
		return Shape{Kind: FlagArg}
	case a.Choices() != nil:
		return Shape{Kind: ChoiceArg}
	case takes("x") && takes(1.0):
		return Shape{Kind: IDArg}
	case takes("x"):
		return span(TextArg, maxArgs, func(n int) any { return strings.Repeat("x", n) })
	case takes([]any{}):
		return span(CardsArg, mostExact, func(n int) any { return []any{asNumber(n)} })
	case takes(1.5):
		return span(NumberArg, mostExact, asNumber)
	default:
		return span(WholeArg, mostExact, asNumber)
	}
}

// VerbForm says how a verb's arguments combine, with their names in backquotes, and whether it lets others through.
func VerbForm(verb string) (note string, open bool) {
	return verbTable[verb].note, verbTable[verb].open
}

// CommandForm gives what the commands of every verb share: the pattern of an ID, and the longest note.
func CommandForm() (id string, longestNote int) { return idPattern.String(), maxNote }
