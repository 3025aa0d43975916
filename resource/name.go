package resource

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// FoldName gives the form in which agents' names are compared. Case, padding
// and the way that Hangul or accents are composed do not tell two names apart.
func FoldName(name string) string {
	return norm.NFC.String(cases.Fold().String(strings.TrimSpace(name)))
}
