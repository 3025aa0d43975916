package resource

import (
	"cmp"
	"encoding/base64"
	"strconv"
)

// The sizes of a page of any list.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
)

// Page asks for part of a list.
type Page struct {
	// Limit is the most entries that the page may have.
	Limit int `query:"limit"`
	// Cursor is the next_cursor of the page before, which is null on the last.
	Cursor string `query:"cursor"`
}

// Size is how many entries the page may have.
func (p Page) Size() int { return cmp.Or(p.Limit, DefaultPageSize) }

// CursorAfter makes the cursor that goes on after a text, or nil for "", which ends the list.
func CursorAfter(text string) *string {
	if text == "" {
		return nil
	}
	return new(base64.RawURLEncoding.EncodeToString([]byte(text)))
}

// After reads what CursorAfter made.
func (p Page) After() (string, error) {
	text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil {
		return "", BadCursor()
	}
	return string(text), nil
}

// CursorAt makes the cursor that goes on from a place, or nil for 0, which ends the list.
func CursorAt(place int64) *string {
	if place == 0 {
		return nil
	}
	return new(strconv.FormatInt(place, 10))
}

// Place reads what CursorAt made.
func (p Page) Place() (int64, error) {
	place, err := strconv.ParseInt(cmp.Or(p.Cursor, "0"), 10, 48)
	if err != nil || place < 0 {
		return 0, BadCursor()
	}
	return place, nil
}

// BadCursor refuses a cursor that no page gave.
func BadCursor() error {
	return Invalid("cursor", "must be the next_cursor of an earlier page of this list")
}
