// Package display writes the API's resources for a person at a terminal.
// Whatever came from the game or a user is shown as text, and cannot steer the terminal.
package display

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
)

const (
	columnGap = 2
	absent    = "-"
)

// Safe spells out, as in \x1b, each character that could move the cursor, break the line or reorder it.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if steers(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// SafeJSON escapes those of the same characters that JSON lets stand in a string. The value stays the same.
func SafeJSON(encoded string) string {
	var safe strings.Builder
	for _, r := range encoded {
		if r > '~' && steers(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func steers(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// table is rows of equal length. It aligns by terminal cells, of which Hangul takes two a letter.
type table [][]string

func (t *table) add(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Safe(cmp.Or(cell, absent))
	}
	*t = append(*t, row)
}

// field adds a labelled value, unless it is empty.
func (t *table) field(label, value string) {
	if value != "" {
		t.add(label, value)
	}
}

func (t *table) String() string {
	widths := map[int]int{}
	for _, row := range *t {
		for column, cell := range row {
			widths[column] = max(widths[column], uniseg.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range *t {
		last := len(row) - 1
		for column, cell := range row[:last] {
			text.WriteString(padded(cell, widths[column]))
		}
		text.WriteString(row[last] + "\n")
	}
	return text.String()
}

// padded fills a cell up to where the next column begins.
func padded(cell string, width int) string {
	return cell + strings.Repeat(" ", width-uniseg.StringWidth(cell)+columnGap)
}

// list draws a row for each item under a heading, or says that there are none.
func list[T any](items []T, none string, heading []string, row func(T) []string) string {
	if len(items) == 0 {
		return none + "\n"
	}
	t := table{heading}
	for _, item := range items {
		t.add(row(item)...)
	}
	return t.String()
}

// moment gives local time, with the date unless it is today's.
func moment(at *time.Time) string {
	if at == nil {
		return ""
	}
	local := at.Local()
	if local.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return local.Format(time.TimeOnly)
	}
	return local.Format(time.DateTime)
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// withReason gives "failed (EXPIRED)", or the state alone.
func withReason(state string, reason *string) string {
	if orEmpty(reason) == "" {
		return state
	}
	return state + " (" + *reason + ")"
}
