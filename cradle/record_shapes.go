package cradle

// This file is our reading of what the companion manual leaves open: the names inside a
// record's envelope and canonical text, a capsule, a return file and a persona's body.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// fieldName is the spellings of one field, likeliest first, in lower case and without separators.
type fieldName []string

var (
	hashName            = fieldName{"recordhash", "sha256", "canonicalsha256", "canonicalhash", "hash", "digest"}
	agentName           = fieldName{"agentid", "cradleid", "agent"}
	revisionName        = fieldName{"revision", "recordrevision", "rev"}
	previousName        = fieldName{"previoushash", "prevhash", "previousrecordhash", "prevrecordhash", "parenthash", "previous", "prev"}
	timeName            = fieldName{"createdat", "timestamp", "savedat", "recordedat", "created", "at", "time", "ts"}
	titleName           = fieldName{"title"}
	bodyName            = fieldName{"body"}
	requestName         = fieldName{"requestid"}
	sourceName          = fieldName{"source", "submission", "submittedby"}
	personaName         = fieldName{"persona", "personasnapshot"}
	personaRevisionName = fieldName{"personarevision"}
	latestName          = fieldName{"latestrevision"}
	recordsName         = fieldName{"records"}
	formatName          = fieldName{"format", "schema", "type"}
	memoriesName        = fieldName{"memories"}
	selectedName        = fieldName{"selectedrevisions", "revisions"}
	envelopeName        = fieldName{"envelope"}
)

// foreign are the objects whose revision, title or time is not the record's own.
var foreign = regexp.MustCompile(`persona|profile|simulation|relationship|onchain|anchor|export|^prev|^body$|^envelope$`)

// maxNesting is how many objects deep a field is looked for.
const maxNesting = 3

type member struct {
	name, path string
	raw        json.RawMessage
}

// members are those of an object and of the objects in it, shallowest first.
type members []member

func membersOf(object []byte) (all members) {
	level := members{{raw: object}}
	for range maxNesting {
		start := len(all)
		for _, parent := range level {
			var fields map[string]json.RawMessage
			if !parent.isObject() || foreign.MatchString(parent.name) || json.Unmarshal(parent.raw, &fields) != nil {
				continue
			}
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				name := separators.Replace(strings.ToLower(key))
				all = append(all, member{name, parent.path + name, fields[key]})
			}
		}
		level = all[start:]
	}
	return all
}

// find prefers a value to an object of the same name, which more likely groups it with others.
func (ms members) find(spellings fieldName) (object member) {
	for _, name := range spellings {
		for _, m := range ms {
			if m.name == name && !m.isObject() {
				return m
			} else if m.name == name && !object.present() {
				object = m
			}
		}
	}
	return object
}

// pair finds a field on two sides, under one spelling if they share any.
func pair(a, b members, spellings fieldName) (member, member) {
	for _, name := range spellings {
		if first, second := a.find(fieldName{name}), b.find(fieldName{name}); first.present() && second.present() {
			return first, second
		}
	}
	return a.find(spellings), b.find(spellings)
}

// note is whichever member holds a companion note, for a body that goes by another name.
func (ms members) note() member {
	if at := slices.IndexFunc(ms, func(m member) bool { return ReadNote(m.text()).Stage != "" }); at >= 0 {
		return ms[at]
	}
	return member{}
}

// canonical is the longest string that is called so, or else whichever one has the hash.
func (ms members) canonical(hash string) (found member) {
	for _, m := range ms {
		if m.isString() && strings.Contains(m.path, "canonical") && !slices.Contains(hashName, m.name) && len(m.raw) > len(found.raw) {
			found = m
		}
	}
	if found.present() {
		return found
	}
	// An envelope has no other reason to hold the JSON text of a record.
	at := slices.IndexFunc(ms, func(m member) bool {
		return m.isString() && (Digest(m.text()) == bareHash(hash) || membersOf([]byte(m.text())).find(fieldName{"agentid"}).present())
	})
	if at < 0 {
		return member{}
	}
	return ms[at]
}

func (m member) present() bool  { return len(m.raw) > 0 }
func (m member) isString() bool { return bytes.HasPrefix(m.raw, []byte(`"`)) }
func (m member) isObject() bool { return bytes.HasPrefix(bytes.TrimSpace(m.raw), []byte("{")) }

// text is a string's value, "" for null, and any other value as it is written.
func (m member) text() (text string) {
	if json.Unmarshal(m.raw, &text) != nil {
		return string(m.raw)
	}
	return text
}

func (m member) number() int {
	if n, err := strconv.ParseFloat(m.text(), 64); err == nil && n > 0 && n < 1e9 && n == math.Trunc(n) {
		return int(n)
	}
	return 0
}

func (m member) time() (at Timestamp) {
	decodeLoosely(m.raw, &at)
	return at
}

func (m member) list() (entries []json.RawMessage) {
	decodeLoosely(m.raw, &entries)
	return entries
}

func bareHash(hash string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(hash), "sha256:"), "0x")
}

func statesRevisions(reply []byte) bool {
	fields := membersOf(reply)
	return fields.find(latestName).present() || fields.find(recordsName).present()
}

// ParseShelf reads a reply of Records for the agent. One revision may come in the list, beside it, or as the whole reply.
func ParseShelf(reply []byte, agentID string) Shelf {
	fields := membersOf(reply)
	shelf := Shelf{PersonaRevision: fields.find(personaRevisionName).number(), LatestRevision: fields.find(latestName).number()}
	if persona := fields.find(personaName); persona.isObject() {
		shelf.Persona = persona.raw
	}
	envelopes := fields.find(recordsName).list()
	if one := fields.find(fieldName{"record", "selected", "memory", "capsule"}); one.isObject() {
		envelopes = slices.Insert(envelopes, 0, one.raw)
	} else if len(envelopes) == 0 && fields.find(hashName).present() {
		envelopes = append(envelopes, reply)
	}
	for _, envelope := range envelopes {
		if record := ReadRecord(envelope, agentID); record.Revision > 0 {
			shelf.Records = append(shelf.Records, record)
		}
	}
	slices.SortStableFunc(shelf.Records, func(a, b Record) int { return cmp.Compare(b.Revision, a.Revision) })
	shelf.Records = slices.CompactFunc(shelf.Records, func(a, b Record) bool { return a.Revision == b.Revision })
	if shelf.LatestRevision == 0 && len(shelf.Records) > 0 {
		shelf.LatestRevision = shelf.Records[0].Revision
	}
	return shelf
}

// SavedRevision is the revision that the reply to a save names, or 0.
func SavedRevision(reply []byte) int { return membersOf(reply).find(revisionName).number() }

// Receipt stands in for the reply to a save that was lost, once its record has been read.
func Receipt(revision int, envelope []byte) []byte {
	head := Encode(map[string]any{"ok": true, "revision": revision})
	if envelope == nil {
		return head
	}
	return withMember(head, "record", envelope)
}

// PersonaBody puts a profile's fields beside the two that the manual states.
func PersonaBody(profile map[string]any, expectedRevision int) []byte {
	fields := map[string]any{}
	maps.Copy(fields, profile)
	fields["public_profile"], fields["expected_revision"] = true, expectedRevision
	return Encode(fields)
}

// capsule wraps a record. Every value is Cradle's own bytes, and the whole envelope goes along.
func (r Record) capsule() []byte {
	outer, inner := membersOf(r.Envelope), membersOf([]byte(r.Canonical))
	raw := func(name fieldName) json.RawMessage {
		if found := outer.find(name); found.present() {
			return found.raw
		}
		return inner.find(name).raw
	}
	type chronology struct {
		Revision int             `json:"revision"`
		Previous json.RawMessage `json:"previous_hash,omitempty"`
		At       json.RawMessage `json:"created_at,omitempty"`
	}
	return withMember(Encode(struct {
		Format          string          `json:"format"`
		AgentID         string          `json:"agent_id"`
		PersonaRevision json.RawMessage `json:"persona_revision,omitempty"`
		Persona         json.RawMessage `json:"persona,omitempty"`
		Source          json.RawMessage `json:"source,omitempty"`
		Chronology      chronology      `json:"chronology"`
		Canonical       json.RawMessage `json:"canonical,omitempty"`
		Hash            string          `json:"record_hash"`
	}{
		CapsuleFormat, r.AgentID, raw(personaRevisionName), raw(personaName), raw(sourceName),
		chronology{r.Revision, raw(previousName), raw(timeName)}, outer.canonical(r.Hash).raw, r.Hash,
	}), "envelope", r.Envelope)
}

// ReturnFile writes the shelf's records as a file to take to the next conversation.
func (s Shelf) ReturnFile(agentID string, now time.Time) []byte {
	revisions, capsules := make([]int, len(s.Records)), make([][]byte, len(s.Records))
	for i, record := range s.Records {
		revisions[i], capsules[i] = record.Revision, record.capsule()
	}
	head := Encode(struct {
		Format          string          `json:"format"`
		AgentID         string          `json:"agent_id"`
		ExportedAt      time.Time       `json:"exported_at"`
		PersonaRevision int             `json:"persona_revision"`
		Persona         json.RawMessage `json:"persona"`
		Selected        []int           `json:"selected_revisions"`
	}{ReturnFormat, agentID, now, s.PersonaRevision, s.Persona, revisions})
	return append(withMember(head, "memories", slices.Concat([]byte("[\n"), bytes.Join(capsules, []byte(",\n")), []byte("\n]"))), '\n')
}

// withMember adds a value to an encoded object by hand, because the encoder would respace it.
func withMember(object []byte, name string, value []byte) []byte {
	return slices.Concat(object[:len(object)-1], []byte(`,"`+name+`":`), value, []byte("}"))
}
