// Package templates draws the dashboard. It is given all that it shows, and reads nothing.
package templates

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/a-h/templ"
	"github.com/google/uuid"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"cradle-gateway/resource"
)

// AgentPath is the address of an agent's page, given its name or ID.
func AgentPath(ref string) string { return "/agents/" + url.PathEscape(ref) }

// Explanation is a failure as a sentence for someone at a browser.
func Explanation(told *resource.Error) string {
	if told.Code == resource.StoreUnavailable {
		return "Redis is unavailable, and the gateway sends nothing to Cradle until it is back."
	}
	return capitalised(told.Message) + "."
}

// capitalised is for the gateway's own English, and never for what may begin with a name.
func capitalised(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// label turns a value such as key_rejected into words.
func label[T ~string](value T) string {
	return capitalised(strings.ReplaceAll(string(value), "_", " "))
}

var english = message.NewPrinter(language.English)

func number(n int) string { return english.Sprintf("%d", n) }

// count gives "1 move" or "2 moves".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// Count is count for the sentences that answer a form.
func Count(n int, noun string) string { return count(n, noun) }

// commaSeparated writes a list for a field, quoting an entry that a comma would split.
func commaSeparated(entries []string) string {
	written := slices.Clone(entries)
	for i, entry := range entries {
		if strings.ContainsAny(entry, `,"`) {
			written[i] = `"` + strings.ReplaceAll(entry, `"`, `""`) + `"`
		}
	}
	return strings.Join(written, ", ")
}

// languageOf marks Korean, so that browsers pick its fonts and screen readers its voice.
func languageOf(text string) templ.Attributes {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }) {
		return templ.Attributes{"lang": "ko"}
	}
	return nil
}

// arguments gives a command's arguments in short, with anything that it says last.
func arguments(c resource.Command) string {
	var args map[string]json.RawMessage
	_ = json.Unmarshal(c.Args, &args) // a command may have none
	var words, said []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		value := string(args[name])
		_ = json.Unmarshal(args[name], &value) // anything but a string stays as JSON
		if name == "text" {
			said = append(said, "“"+value+"”")
			continue
		}
		if uuid.Validate(value) == nil {
			value = value[:8] + "…"
		}
		words = append(words, name+": "+value)
	}
	return strings.Join(append(words, said...), " · ")
}
