package cradle_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"cradle-gateway/cradle"
)

const (
	ariID = "11111111-1111-4111-8111-111111111111"
	// No encoder would write this again as it stands.
	oddCanonical = " {\r\n\t\"revision\" :  3 , \"agent_id\":\"" + ariID + `","previous_hash":"ab12","created_at":"2027-01-04T10:00:00.000Z",` +
		`"persona":{"revision":9,"title":"Dame"},"title":"\uD558\ub298 \/ 하늘 <&> ` + "\u2028" + `","body":"plain\u0020words"} `
)

// envelope fills a shape in with a canonical text and its hash.
func envelope(shape, canonical string) []byte {
	return []byte(strings.NewReplacer("TEXT", string(cradle.Encode(canonical)), "HASH", cradle.Digest(canonical), "ARI", ariID).Replace(shape))
}

const flat = `{ "revision":3, "agent_id":"ARI","previous_hash":"ab12","created_at":"2027-01-04T10:00:00Z","canonical":TEXT,"record_hash":"HASH","new":[1, 2]}`

func TestARecordIsCheckedInAnyShape(t *testing.T) {
	for _, c := range []struct {
		shape   string
		verdict cradle.Verdict
		says    string
	}{
		{flat, cradle.Verified, "[]"},
		{`{"meta":{"revision":"3","prevHash":"AB12","timestamp":1799056800000},"canonicalText":TEXT,"recordHash":"sha256:HASH"}`, cradle.Verified, "[]"},
		{`{"persona":{"revision":9},"canonical":{"format":"v1","text":TEXT,"sha256":"HASH"}}`, cradle.Verified, "[revision previous hash timestamp]"},
		{`{"revision":3,"payload":TEXT,"record_hash":"HASH","when":1}`, cradle.Verified, "[previous hash timestamp]"},
		{strings.Replace(flat, `"new"`, `"at":5,"new"`, 1), cradle.Verified, "[]"},
		{`{"revision":3,"payload":TEXT,"record_hash":"0HASH"}`, cradle.Mismatch, "SHA-256"},
		{strings.Replace(flat, "3", "4", 1), cradle.Mismatch, "its revision"},
		{strings.Replace(flat, "ARI", "other", 1), cradle.Mismatch, "its ID"},
		{strings.Replace(flat, `"ab12"`, "null", 1), cradle.Mismatch, "its previous hash"},
		{strings.Replace(flat, ":00Z", ":01Z", 1), cradle.Mismatch, "its timestamp"},
		{strings.Replace(flat, `"new"`, `"title":"Other","new"`, 1), cradle.Mismatch, "its title"},
		{`{"revision":3,"canonical":TEXT}`, cradle.Unverifiable, "no hash"},
		{`{"revision":3,"record_hash":"HASH","canonical":null}`, cradle.Unverifiable, "no canonical text"},
	} {
		record := cradle.ReadRecord(envelope(c.shape, oddCanonical), ariID)
		require.Equal(t, c.verdict, record.Verdict, "%s: %s", c.shape, record.Problem)
		require.Contains(t, fmt.Sprint(record.Problem, record.Unchecked), c.says, c.shape)
		if c.verdict == cradle.Verified {
			require.Equal(t, []any{3, "하늘 / 하늘 <&> \u2028", "plain words"}, []any{record.Revision, record.Title, record.Body})
		}
	}
	require.Contains(t, cradle.ReadRecord(envelope(flat, oddCanonical), "another").Problem, "of another ID")
}

func TestANoteIsFoundUnderAnotherName(t *testing.T) {
	note := cradle.Note{Stage: cradle.StageReflection, Summary: "It rained.", Reason: "wet"}
	record := cradle.ReadRecord(envelope(`{"created_at":1,"at":2,"canonical":TEXT,"record_hash":"HASH"}`, `{"agent_id":"a","at":2,"memory":`+note.Body()+`}`), "a")
	require.Equal(t, []any{cradle.Verified, note}, []any{record.Verdict, cradle.ReadNote(record.Body)})
}

func TestOneRevisionIsFoundWhereverItComes(t *testing.T) {
	for _, shape := range []string{`{"records":[` + flat + `]}`, `{"ok":true,"record":` + flat + `,"records":[]}`, `{"data":{"records":[7,` + flat + `]}}`, flat} {
		record, found := cradle.ParseShelf(envelope(shape, oddCanonical), ariID).Find(3)
		require.True(t, found && record.Verdict == cradle.Verified, shape)
	}
}

func returnFile(canonicals ...string) []byte {
	shelf := cradle.Shelf{PersonaRevision: 9}
	for _, canonical := range canonicals {
		shelf.Records = append(shelf.Records, cradle.ReadRecord(envelope(`{"canonical":TEXT, "record_hash":"HASH"}`, canonical), ""))
	}
	return shelf.ReturnFile(ariID, time.Unix(0, 0).UTC())
}

func passes(file []byte) bool {
	records, err := cradle.ReadReturnFile(bytes.NewReader(file))
	for _, record := range records {
		if record.Verdict != cradle.Verified {
			return false
		}
	}
	return err == nil
}

func TestOneChangedByteOfAMemoryFailsVerification(t *testing.T) {
	file := returnFile(oddCanonical)
	require.True(t, passes(file))
	literal := cradle.Encode(oddCanonical)
	spans := [][2]int{{bytes.Index(file, []byte(`"format":"cradle-memory`)), bytes.Index(file, []byte(`"envelope"`))}, {bytes.LastIndex(file, literal), 0}}
	spans[1][1] = spans[1][0] + len(literal)
	for _, span := range spans {
		require.Greater(t, span[1]-span[0], 200)
		for at := span[0]; at < span[1]; at++ {
			changed := bytes.Clone(file)
			changed[at] ^= 1
			require.False(t, passes(changed), "byte %d of %s", at, changed)
		}
	}
}

func TestAReturnFileAsPeopleSaveIt(t *testing.T) {
	file := returnFile(oddCanonical)
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, file, "", "  "))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
	require.NoError(t, err)
	var parsed struct{ Memories []map[string]any }
	require.NoError(t, json.Unmarshal(file, &parsed))
	for name, variant := range map[string][]byte{
		"CRLF": bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n")), "a BOM": append([]byte("\uFEFF"), file...), "UTF-16": utf16,
		"3.0 for 3":                  []byte(strings.NewReplacer("[3]", "[3.0]", `"revision":3`, `"revision":3.0`).Replace(string(file))),
		"one capsule, encoded again": cradle.Encode(parsed.Memories[0]),
	} {
		require.True(t, passes(variant), name)
	}
}

func TestABadReturnFileNamesTheCause(t *testing.T) {
	file, next := string(returnFile(oddCanonical)), strings.Replace(oddCanonical, "3", "4", 1)
	for says, bad := range map[string]string{
		"is over 500 KB":              file + strings.Repeat(" ", 500_000),
		"holds two IDs":               string(returnFile(oddCanonical, strings.Replace(next, "1111", "2222", 1))),
		"holds two IDs, 9":            strings.Replace(file, ariID, "9"+ariID[1:], 1),
		"has revision 3 twice":        string(returnFile(oddCanonical, oddCanonical)),
		"has 0 memories":              string(returnFile()),
		"has 7 memories":              string(returnFile(next, next, next, next, next, next, next)),
		"selects the revisions [4]":   strings.Replace(file, "[3]", "[4]", 1),
		"is not valid JSON at line 2": file[:len(file)-20],
		"is not UTF-8":                strings.Replace(file, "하늘", "\xc7\xcf", 1),
		`has the format ""`:           "[]",
		"is not valid JSON at line 1": "",
	} {
		_, err := cradle.ReadReturnFile(strings.NewReader(bad))
		require.ErrorContains(t, err, says)
	}
}
