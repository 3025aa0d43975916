package keys

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
)

// pieceLength is the shortest part of a key that is taken out of a log.
const pieceLength = 10

// Variable gives the entry of an environment that hands the key to its own runtime.
func (k Key) Variable(name string) string { return name + "=" + k.reveal() }

// PieceScrubber returns a function that takes every piece of the key out of a line: also where the key was cut
// short or wrapped, or written for a URL, in hexadecimal or in base64. It is for what a runtime prints.
func (k Key) PieceScrubber() func(line string) string {
	key := k.reveal()
	forms := []string{key, url.QueryEscape(key), hex.EncodeToString([]byte(key))}
	for _, lead := range []string{"", " ", "  "} { // base64 depends on where the key falls in a group of three
		forms = append(forms, base64.RawStdEncoding.EncodeToString([]byte(lead+key)), base64.RawURLEncoding.EncodeToString([]byte(lead+key)))
	}
	width, pieces := min(pieceLength, len(key)), map[string]bool{}
	for _, form := range forms {
		for i := 0; i+width <= len(form); i++ {
			pieces[form[i:i+width]] = true
		}
	}
	return func(line string) string {
		var scrubbed strings.Builder
		hiddenTo := -1
		for i := range len(line) {
			if i+width <= len(line) && pieces[line[i:i+width]] {
				if i > hiddenTo {
					scrubbed.WriteString(redacted)
				}
				hiddenTo = i + width
			}
			if i >= hiddenTo {
				scrubbed.WriteByte(line[i])
			}
		}
		return scrubbed.String()
	}
}
