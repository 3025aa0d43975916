package mind

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"cradle-gateway/cradle"
)

// Split cuts a text into pieces that Cradle takes as lines: after a sentence if it can, else after a clause, else between
// words, and never inside what a reader takes for one character.
func Split(text string) (pieces []string) {
	for text = strings.TrimSpace(text); cradle.Length(text) > cradle.MaxLine; {
		at := bestCut(text)
		pieces, text = append(pieces, strings.TrimSpace(text[:at])), strings.TrimSpace(text[at:])
	}
	if text != "" {
		pieces = append(pieces, text)
	}
	return pieces
}

// The places to cut at, from worst to best.
const (
	inCharacter = iota
	betweenCharacters
	betweenWords
	afterClause
	afterSentence
)

func bestCut(text string) (best int) {
	// A better place is not worth a piece shorter than this.
	const shortest = cradle.MaxLine / 3
	rank, units := inCharacter, 0
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		_, end := graphemes.Positions()
		if units += cradle.Length(graphemes.Str()); cradle.Length(strings.TrimRightFunc(text[:end], unicode.IsSpace)) > cradle.MaxLine {
			break
		}
		here := betweenCharacters
		switch before := strings.TrimRightFunc(text[:end], unicode.IsSpace); {
		case units < shortest:
		case graphemes.IsSentenceBoundary():
			here = afterSentence
		case graphemes.LineBreak() != uniseg.LineDontBreak && strings.TrimRight(before, ",;:—、，") != before:
			here = afterClause
		case len(before) < end:
			here = betweenWords
		}
		if here >= rank {
			best, rank = end, here
		}
	}
	if best == 0 { // one character with more marks on it than a line can hold
		return len(string([]rune(text)[:cradle.MaxLine/2]))
	}
	return best
}
