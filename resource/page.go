package resource

// The sizes of a page of any list.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
)

// Page asks for part of a list. Cursor is the next_cursor of the page before, or empty for the first.
type Page struct {
	Limit  int
	Cursor string
}
