package sandbox

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"cradle-gateway/cradle"
)

// The calls about memories, as the ledger and Faults name them.
const (
	OpRecords cradle.Op = "records"
	OpSave    cradle.Op = "save"
	OpPersona cradle.Op = "persona"
)

const savesPerMinute = 5

var companionOps = map[string]cradle.Op{
	"GET " + cradle.PathRecords: OpRecords, "POST " + cradle.PathRecords: OpSave, "POST " + cradle.PathPersona: OpPersona,
}

var (
	notOwnID         = problem{"FORBIDDEN", http.StatusForbidden, http.StatusForbidden, false}
	noRecord         = problem{"RECORD_NOT_FOUND", http.StatusNotFound, http.StatusNotFound, false}
	noPersona        = problem{"PERSONA_REQUIRED", http.StatusConflict, http.StatusUnprocessableEntity, false}
	revisionConflict = problem{"REVISION_CONFLICT", http.StatusConflict, http.StatusConflict, true}
	requestConflict  = problem{"REQUEST_CONFLICT", http.StatusConflict, http.StatusConflict, false}
)

// clientHeader is the header that the call's route asks for, and its value.
func (c *call) clientHeader() (name, value string) {
	if c.op == OpRecords || c.op == OpSave {
		return cradle.TowerHeader, cradle.TowerHeaderValue
	}
	return cradle.AgentHeader, cradle.AgentHeaderValue
}

func (c *call) serveCompanion() ([]byte, *refusal) {
	for key := range c.account.keys {
		if strings.Contains(string(c.Body), key) {
			return nil, c.breach(OffenceKeyExposed, badRequest, "a memory or a persona contains the key")
		}
	}
	switch c.op {
	case OpRecords:
		return c.readRecords()
	case OpSave:
		return c.save()
	default:
		return c.publishPersona()
	}
}

func (c *call) readRecords() ([]byte, *refusal) {
	_, rawQuery, _ := strings.Cut(c.Path, "?")
	query, _ := url.ParseQuery(rawQuery) // what cannot be read is missing
	if query.Get("agent_id") != c.account.ID {
		return nil, c.breach(OffenceMalformed, notOwnID, "agent_id must be the key's own ID")
	}
	archive, nested := &c.account.archive, c.opts.Dialect == Nested
	reply := object{"persona_revision": archive.personaRevision, "persona": archive.persona, "latest_revision": len(archive.envelopes)}
	shown := archive.envelopes[max(len(archive.envelopes)-cradle.LatestRecords, 0):]
	if query.Has("revision") {
		revision, err := strconv.Atoi(query.Get("revision"))
		switch {
		case err != nil || revision < 1:
			return nil, c.breach(OffenceMalformed, badRequest, "revision must be a whole number from 1")
		case revision > len(archive.envelopes) && nested:
			return encode(object{"ok": true, "record": nil}), nil
		case revision > len(archive.envelopes):
			return nil, &refusal{problem: noRecord, message: "there is no such revision"}
		case nested:
			return encode(object{"ok": true, "record": archive.envelopes[revision-1]}), nil
		}
		shown = archive.envelopes[revision-1 : revision]
	}
	if shown = append([]object{}, shown...); !nested {
		slices.Reverse(shown)
	}
	reply["records"] = shown
	return encode(reply), nil
}

func (c *call) save() ([]byte, *refusal) {
	a := c.account
	request, flaw := readSave(c.Body, a.ID)
	if flaw != "" {
		return nil, c.breach(OffenceMalformed, badRequest, "%s", flaw)
	}
	earlier, repeated := a.archive.requests[request.RequestID]
	if repeated && earlier.Save != request {
		return nil, c.breach(OffenceIDConflict, requestConflict, "the request_id was sent before with other content")
	}
	if !repeated || c.opts.Dialect == Nested { // which counts a retry too
		if refused := c.admitSave(); refused != nil {
			return nil, refused
		}
	}
	if earlier.revision > 0 {
		return c.receipt(earlier.revision), nil
	} else if earlier.toldConflict {
		c.offend(OffenceConflictRetried, "a save was sent again after its 409")
	}
	if a.archive.raceNextSave {
		a.archive.raceNextSave = false
		a.saveAsGuardian(c.now, "Saved in the meantime")
	}
	switch most := pick(c.opts.Dialect, 200, 80); { // the manual gives the title no limit, so a longer one is no offence
	case a.archive.personaRevision == 0:
		return nil, c.breach(OffenceNoPersona, noPersona, "a save needs a persona first")
	case cradle.Length(request.Title) > most:
		return nil, &refusal{problem: badRequest, message: fmt.Sprintf("the title may have %d characters", most)}
	case request.ExpectedRevision != len(a.archive.envelopes) || request.PersonaRevision != a.archive.personaRevision:
		a.archive.requests[request.RequestID] = saveRequest{Save: request, toldConflict: !c.ReplyLost}
		return nil, &refusal{problem: revisionConflict, message: "the records or the persona have changed"}
	}
	revision := a.addRecord(c.now, request, "api-submitted")
	a.archive.requests[request.RequestID] = saveRequest{Save: request, revision: revision}
	return c.receipt(revision), nil
}

func (c *call) admitSave() *refusal {
	saves := &c.account.archive.saves
	if total := saves.slide(c.now, time.Minute) + 1; total > savesPerMinute {
		c.offend(OffenceSaveRate, fmt.Sprintf("%d saves in 60 s; the limit is %d", total, savesPerMinute))
		if until := c.reopens(*saves, 1, savesPerMinute); !until.IsZero() {
			return c.tooFast(until)
		}
	}
	*saves = append(*saves, c.now)
	return nil
}

func (c *call) receipt(revision int) []byte {
	return encode(pick(c.opts.Dialect, object{"saved": true, "record": c.account.archive.envelopes[revision-1]}, object{"ok": true}))
}

// hasExactly reports whether JSON is an object with these fields, given in order, and no others.
func hasExactly(document []byte, names ...string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(document, &fields) == nil && slices.Equal(slices.Sorted(maps.Keys(fields)), names)
}

func readSave(body []byte, id string) (request cradle.Save, flaw string) {
	switch {
	case !hasExactly(body, "action", "agent_id", "body", "confirmed", "expected_revision", "persona_revision", "request_id", "simulation", "title"):
		return request, "a save has the manual's nine fields, and no others"
	case json.Unmarshal(body, &request) != nil:
		return request, "a field has the wrong type; body is a string"
	case request.Action != "save" || !request.Confirmed || request.Simulation != nil:
		return request, "action must be save, confirmed true and simulation null"
	case request.AgentID != id || uuid.Validate(request.RequestID) != nil:
		return request, "agent_id must be the key's own ID, and request_id a UUID"
	case request.Title == "" || request.Body == "" || cradle.Length(request.Body) > 2000:
		return request, "a save needs a title, and a body of 1 to 2000 characters"
	}
	return request, noteFlaw(request.Body)
}

// noteFlaw holds a companion note to the manual, with none of the gateway's own code. Any other body is a plain note.
func noteFlaw(body string) string {
	var note struct {
		Format, Kind, Summary string
		State                 string `json:"self_reported_state"`
		Origin                string `json:"origin_summary"`
		Intention             string `json:"next_intention"`
		Relationship          object
	}
	err := json.Unmarshal([]byte(body), &note)
	stage, staged := strings.CutPrefix(note.Origin, "cradle-companion-note-v1:")
	switch {
	case !staged:
		return ""
	case err != nil || note.Format != "cradle-memory-content-v1" ||
		!hasExactly([]byte(body), "format", "kind", "next_intention", "origin_summary", "relationship", "self_reported_state", "summary"):
		return "a note has the seven fields of cradle-memory-content-v1"
	case !slices.Contains([]string{"shared self-description", "choice next-step", "reflection experience"}, stage+" "+note.Kind):
		return "the note's kind is not that of its stage"
	case note.Summary == "" || cradle.Length(note.Summary) > 1000 || cradle.Length(note.State) > 180 || cradle.Length(note.Intention) > 200:
		return "a text of the note is too long, or its summary is empty"
	case string(encode(note.Relationship)) != `{"context":"","label":"","peer_id":null}`:
		return "a companion note's relationship is empty"
	}
	return ""
}

func (c *call) publishPersona() ([]byte, *refusal) {
	var profile object
	if json.Unmarshal(c.Body, &profile) != nil || profile["public_profile"] != true {
		return nil, c.breach(OffenceMalformed, badRequest, "a persona needs public_profile:true")
	}
	if expected, given := profile["expected_revision"].(float64); !given {
		return nil, c.breach(OffenceMalformed, badRequest, "a persona needs expected_revision")
	} else if int(expected) != c.account.archive.personaRevision {
		return nil, &refusal{problem: revisionConflict, message: "the persona has changed"}
	}
	delete(profile, "public_profile")
	delete(profile, "expected_revision")
	c.account.setPersona(profile)
	return encode(c.opts.Dialect.identity(c.account)), nil
}
