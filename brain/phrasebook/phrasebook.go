// Package phrasebook gives lines to the brains that have no model. It is pure: the same conversation and seed give the same line.
//
// Its lines are questions, opinions and wishes. None tells of a deed, so none can be false.
package phrasebook

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

// The languages.
const (
	English = "en"
	Korean  = "ko"
)

// book is everything that can be said in one language.
type book struct {
	greetings, farewells []string
	// These go before a sentence: in reply to "how are you", to thanks, to another question, and to a remark.
	wellbeing, welcomes, musings, nods []string
	// These are about any subject, which stands for the %s.
	remarks, questions []string
	themes             []theme
	letters            []string
}

// theme is something to talk about. Each book has the same ones, in the order of themeCues.
type theme struct {
	subjects, remarks, questions []string
}

func bookFor(language string, c mind.Conversation) *book {
	hangul := func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hangul, r) })
	}
	if language == Korean || hangul(c.Topic) || slices.ContainsFunc(c.Lines, func(l mind.Line) bool { return hangul(l.Text) }) {
		return &korean
	}
	return &english
}

// speaker is someone in the middle of choosing a line.
type speaker struct {
	*book
	mind.Conversation
	dice *rand.Rand
}

func newSpeaker(language string, c mind.Conversation) speaker {
	return speaker{bookFor(language, c), c, rand.New(rand.NewPCG(c.Seed, uint64(len(c.Lines))))}
}

// Line is the next thing to say, in at most cradle.MaxLine units, with the reason for it. It is "" once nothing fresh is left.
func Line(language string, c mind.Conversation) (text, reason string) {
	s, heard := newSpeaker(language, c), lastHeard(c.Lines)
	met := slices.ContainsFunc(c.Lines, func(l mind.Line) bool { return l.Own })
	if mentions(heard, farewellCues) || met && c.TurnsLeft <= 1 {
		if farewell := s.fresh(s.farewells); farewell != "" {
			return farewell, "takes its leave"
		}
	}
	asked := strings.ContainsAny(heard, "?？")
	var leads []string
	switch {
	case mentions(heard, wellbeingCues):
		leads, reason = s.wellbeing, "says how it is"
	case !met:
		leads, reason = s.greetings, "greets"
	case mentions(heard, thanksCues):
		leads, reason = s.welcomes, "answers thanks"
	case asked:
		leads, reason = s.musings, "answers a question"
	default:
		leads, reason = s.nods, "keeps the talk going"
	}
	// A question needs a turn in which to be answered, and is no answer to another.
	sentence := s.sentence(heard, !asked && c.TurnsLeft > 2 && s.dice.IntN(2) == 0)
	if sentence == "" {
		return "", "has nothing fresh to say"
	}
	if led := strings.TrimSpace(s.fresh(leads) + " " + sentence); cradle.Length(led) <= cradle.MaxLine {
		return led, reason
	}
	return sentence, reason
}

// Letter answers a written request without claiming to have done anything about it.
func Letter(language string, c mind.Conversation) string {
	s := newSpeaker(language, c)
	return s.fresh(s.letters)
}

// Topic is something to invite a mate to talk about.
func Topic(language string, dice *rand.Rand) string {
	themes := bookFor(language, mind.Conversation{}).themes
	subjects := themes[dice.IntN(len(themes))].subjects
	return subjects[dice.IntN(len(subjects))]
}

func lastHeard(lines []mind.Line) string {
	for _, line := range slices.Backward(lines) {
		if line.Own {
			break
		}
		if line.Text != "" {
			return line.Text
		}
	}
	return ""
}

// sentence keeps to the topic and to what was just said for as long as it can, and then wanders.
func (s speaker) sentence(heard string, asking bool) string {
	onTopic, justRaised := s.themesIn(s.Topic), s.themesIn(heard)
	if len(onTopic) == 0 && s.quotable() {
		onTopic = []theme{{subjects: []string{"“" + s.Topic + "”"}}}
	}
	others := slices.Clone(s.themes)
	s.dice.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	near := slices.Concat(onTopic, justRaised)
	if strings.ContainsAny(heard, "?？") {
		near = slices.Concat(justRaised, onTopic)
	}
	for _, t := range slices.Concat(near, others) {
		choices := [][]string{t.remarks, about(t.subjects, s.remarks)}
		if asking {
			choices = slices.Concat([][]string{t.questions, about(t.subjects, s.questions)}, choices)
		}
		for _, sentences := range choices {
			if sentence := s.fresh(sentences); sentence != "" {
				return sentence
			}
		}
	}
	return ""
}

// quotable reports whether the topic can stand in a sentence.
func (s speaker) quotable() bool {
	const longest = 30
	return cradle.CheckText(s.Topic, longest) == "" && !strings.ContainsFunc(s.Topic, unicode.IsControl) && !s.Secret(s.Topic)
}

func about(subjects, patterns []string) (sentences []string) {
	for _, subject := range subjects {
		for _, pattern := range patterns {
			sentences = append(sentences, fmt.Sprintf(pattern, subject))
		}
	}
	return sentences
}

func (s speaker) themesIn(text string) (found []theme) {
	for i, cues := range themeCues {
		if mentions(text, cues) {
			found = append(found, s.themes[i])
		}
	}
	return found
}

// fresh picks a phrase that nobody has said and that holds nobody's line, or "".
func (s speaker) fresh(phrases []string) string {
	// A line shorter than this, such as "Hello", belongs to everyone.
	const ownWords = 12
	for _, i := range s.dice.Perm(len(phrases)) {
		if !slices.ContainsFunc(s.Lines, func(l mind.Line) bool {
			return strings.Contains(l.Text, phrases[i]) || len(l.Text) >= ownWords && strings.Contains(phrases[i], l.Text)
		}) {
			return phrases[i]
		}
	}
	return ""
}
