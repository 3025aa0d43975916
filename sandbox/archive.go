package sandbox

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode/utf16"

	"cradle-gateway/cradle"
)

// archive is an ID's persona and private records.
type archive struct {
	persona         object
	personaRevision int
	envelopes       []object // by revision, from 1
	lastHash        any
	requests        map[string]saveRequest
	saves           window
	raceNextSave    bool
}

// saveRequest is what became of a request_id.
type saveRequest struct {
	cradle.Save
	revision     int
	toldConflict bool
}

func (a *account) setPersona(profile object) {
	a.archive.persona = profile
	a.archive.personaRevision++
	a.book.PersonaRevision = a.archive.personaRevision
}

// addRecord appends a record to the chain, and returns its revision.
func (a *account) addRecord(now time.Time, save cradle.Save, source string) int {
	archive, opts := &a.archive, a.world.opts
	revision, d := len(archive.envelopes)+1, opts.Dialect
	chronology := object{"revision": revision, pick(d, "previous_hash", "prevHash"): archive.lastHash, pick(d, "created_at", "timestamp"): opts.stamp(now)}
	content := object{
		"agent_id": a.ID, "persona_revision": archive.personaRevision, "persona": archive.persona,
		"title": save.Title, "body": save.Body, "simulation": nil, "source": source,
	}
	maps.Copy(content, chronology)
	canonical := pick(d, string(cradle.Encode(content)), writeOddly(content))
	archive.lastHash = fmt.Sprintf("%x", sha256.Sum256([]byte(canonical)))

	envelope := object{"record_hash": archive.lastHash, d.canonicalField(): canonical}
	if d == Nested {
		envelope["meta"] = chronology
	} else {
		maps.Copy(envelope, chronology)
		maps.Copy(envelope, object{"agent_id": a.ID, "title": save.Title, "source": source})
	}
	archive.envelopes = append(archive.envelopes, envelope)
	a.book.Memories = append(a.book.Memories, Memory{Revision: revision, RequestID: save.RequestID, Title: save.Title, Body: save.Body})
	return revision
}

func (d Dialect) canonicalField() string { return pick(d, "canonical", "canonical_text") }

// writeOddly spaces and escapes JSON as no encoder would, so that a client that encodes it again gets another hash.
func writeOddly(content object) string {
	var text strings.Builder
	for _, unit := range utf16.Encode([]rune(string(encode(content)))) {
		if unit > '~' || unit == '/' {
			fmt.Fprintf(&text, `\u%04X`, unit)
		} else {
			text.WriteByte(byte(unit))
		}
	}
	return " {\n\t" + strings.Replace(text.String()[1:], `":`, `" :  `, 1) + "\r\n"
}

func (a *account) saveAsGuardian(now time.Time, title string) {
	a.addRecord(now, cradle.Save{Title: title, Body: "A plain note from the ID's guardian."}, "guardian-submitted")
}

// SetPersona gives the ID a persona, or a new revision of it, as its user could on Cradle's site.
func (s *Sandbox) SetPersona(id string) {
	s.with(id, func(a *account) { a.setPersona(object{"name": a.Name}) })
}

// SaveAsGuardian adds a plain note to the ID's records, as its user could. It counts against no limit.
func (s *Sandbox) SaveAsGuardian(now time.Time, id, title string) {
	s.with(id, func(a *account) { a.saveAsGuardian(now, title) })
}

// RaceNextSave has the guardian save a record just before the ID's next save arrives, which therefore gets a 409.
func (s *Sandbox) RaceNextSave(id string) {
	s.with(id, func(a *account) { a.archive.raceNextSave = true })
}

// DamageRecord changes one byte in the canonical text of the ID's latest record, if it has one.
func (s *Sandbox) DamageRecord(id string) {
	s.with(id, func(a *account) {
		if n := len(a.archive.envelopes); n > 0 {
			envelope, field := a.archive.envelopes[n-1], s.opts.Dialect.canonicalField()
			envelope[field] = strings.Replace(fmt.Sprint(envelope[field]), "-submitted", "-Submitted", 1)
		}
	})
}
