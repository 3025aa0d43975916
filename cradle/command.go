package cradle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// Limits on a command's text, in UTF-16 units.
const (
	MaxLine = 80
	maxNote = 60
	maxArgs = 1000
)

var idPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

// Command is one order for a character. Args is canonical when it comes from
// ParseCommand or NewCommand, so equal content is equal bytes.
type Command struct {
	ID        string          `json:"id,omitempty"`
	Verb      string          `json:"verb"`
	Args      json.RawMessage `json:"args,omitempty"`
	Interrupt bool            `json:"interrupt,omitempty"`
	Note      string          `json:"note,omitempty"`
}

// FieldError names the part of a command that breaks one of Cradle's rules.
type FieldError struct {
	Field string // such as "args.text"; empty for the command as a whole
	Rule  string
}

func (e *FieldError) Error() string { return strings.TrimSpace(e.Field + " " + e.Rule) }

func fieldError(field, rule string, values ...any) *FieldError {
	return &FieldError{Field: field, Rule: fmt.Sprintf(rule, values...)}
}

// NewCommand builds a command and checks it as ParseCommand does.
func NewCommand(id, verb string, args map[string]any) (Command, error) {
	fields := map[string]any{"verb": verb, "args": args}
	if id != "" {
		fields["id"] = id
	}
	raw, err := json.Marshal(fields)
	if err != nil {
		return Command{}, err
	}
	return ParseCommand(raw, nil)
}

// ParseCommand reads one command and checks it against the verb table. The ID
// may be missing, and null stands for a missing field. A verb outside the table
// gets only the general checks, and only if advertised, which may be nil,
// vouches for it. Every error is a *FieldError.
func ParseCommand(raw []byte, advertised func(verb string) bool) (Command, error) {
	var fields map[string]any
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return Command{}, fieldError("", "must be a JSON object")
	}
	var c Command
	var args map[string]any
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value, ok, rule := fields[name], false, ""
		switch name {
		case "id":
			c.ID, _ = value.(string)
			ok, rule = idPattern.MatchString(c.ID), "must be 1 to 40 of A-Z, a-z, 0-9, _ and -"
		case "verb":
			c.Verb, ok = value.(string)
			rule = "must be a string"
		case "args":
			args, ok = value.(map[string]any)
			rule = "must be an object"
		case "interrupt":
			c.Interrupt, ok = value.(bool)
			rule = "must be true or false"
		case "note":
			c.Note, ok = value.(string)
			rule = "must be a string"
		default:
			return Command{}, fieldError(Clip(name, 40), "is not a field of a command; Cradle takes id, verb, args, interrupt and note")
		}
		if !ok && value != nil {
			return Command{}, &FieldError{Field: name, Rule: rule}
		}
	}
	if rule := checkLength(c.Note, maxNote); rule != "" {
		return Command{}, &FieldError{Field: "note", Rule: rule}
	}
	if err := checkVerb(c.Verb, args, advertised); err != nil {
		return Command{}, err
	}
	if len(args) > 0 {
		c.Args = Encode(unsignZeros(args))
	}
	if rule := checkLength(string(c.Args), maxArgs); rule != "" {
		return Command{}, &FieldError{Field: "args", Rule: rule}
	}
	return c, nil
}

// unsignZeros turns -0 into 0, the one number that would otherwise keep two spellings.
func unsignZeros(value any) any {
	switch v := value.(type) {
	case float64:
		if v == 0 {
			return 0
		}
	case []any:
		for i := range v {
			v[i] = unsignZeros(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = unsignZeros(v[key])
		}
	}
	return value
}

// Encode writes JSON as a browser does, without HTML escapes, and with sorted keys.
func Encode(value any) []byte {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // callers pass only what JSON can hold
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

// Length counts text in UTF-16 units, as the game's browser code does.
func Length(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// CheckText returns the rule that text breaks as an argument of at most limit units, or "".
func CheckText(text string, limit int) string {
	if strings.TrimSpace(text) == "" {
		return "must not be blank"
	}
	return checkLength(text, limit)
}

func checkLength(text string, limit int) string {
	if n := Length(text); n > limit {
		return fmt.Sprintf("has %d characters; Cradle takes %d", n, limit)
	}
	return ""
}

// Clip shortens someone else's text to at most limit characters and an ellipsis.
func Clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
