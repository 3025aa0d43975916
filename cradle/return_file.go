package cradle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// What the companion manual states of the files that carry memories.
const (
	ReturnFormat  = "cradle-companion-return-v1"
	CapsuleFormat = "cradle-memory-capsule-v1"
	// MaxReturned is how many memories a file or a text may hand on.
	MaxReturned    = 6
	maxReturnBytes = 500_000
)

// ReadReturnFile reads a return file, or one capsule of one, and checks each of its records.
// An error is a fault of the file as a whole, and completes "the file …".
func ReadReturnFile(file io.Reader) ([]Record, error) {
	data, err := readJSONFile(file)
	if err != nil {
		return nil, err
	}
	top, capsules := membersOf(data), []json.RawMessage{data}
	switch format := top.find(formatName).text(); format {
	case ReturnFormat:
		capsules = top.find(memoriesName).list()
	case CapsuleFormat:
	default:
		return nil, fmt.Errorf("has the format %q, and not %s or %s", Clip(format, 40), ReturnFormat, CapsuleFormat)
	}
	if n := len(capsules); n < 1 || n > MaxReturned {
		return nil, fmt.Errorf("has %d memories; it may have 1 to %d", n, MaxReturned)
	}
	id, records := top.find(agentName).text(), make([]Record, len(capsules))
	var revisions []int
	for i, capsule := range capsules {
		fields := membersOf(capsule)
		if fields.find(formatName).text() != CapsuleFormat {
			return nil, fmt.Errorf("has something other than a %s as memories[%d]", CapsuleFormat, i)
		}
		records[i] = readCapsule(capsule, fields.find(envelopeName))
		for _, named := range []string{fields.find(agentName).text(), records[i].AgentID} {
			if id = cmp.Or(id, named); named != "" && !strings.EqualFold(named, id) {
				return nil, fmt.Errorf("holds two IDs, %s and %s; it may hold one", Clip(id, 40), Clip(named, 40))
			}
		}
		if slices.Contains(revisions, records[i].Revision) {
			return nil, fmt.Errorf("has revision %d twice", records[i].Revision)
		}
		revisions = append(revisions, records[i].Revision)
	}
	return records, checkSelection(top.find(selectedName), revisions)
}

func readJSONFile(file io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxReturnBytes+1))
	if err == nil && len(data) > maxReturnBytes {
		return nil, fmt.Errorf("is over %d KB, which is the most", maxReturnBytes/1000)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	if !utf8.Valid(data) || bytes.ContainsRune(data, 0) {
		return nil, errors.New("is not UTF-8; save it in that encoding")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("is not valid JSON at line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	}
	return data, nil
}

// readCapsule also holds a capsule of the gateway's to the envelope that it carries, so that neither copy can be changed alone.
func readCapsule(capsule []byte, envelope member) Record {
	record := ReadRecord(capsule, "")
	if record.Verdict != Verified || !envelope.isObject() {
		return record
	}
	original := ReadRecord(envelope.raw, "")
	if original.Verdict == Mismatch {
		record.Verdict, record.Problem = Mismatch, "in its envelope, "+original.Problem
	} else if original.Canonical != "" && !sameJSON(original.capsule(), capsule) {
		record.Verdict, record.Problem = Mismatch, "it differs from its envelope"
	}
	return record
}

func sameJSON(a, b []byte) bool {
	var first, second any
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

func checkSelection(list member, held []int) error {
	var selected []int
	for _, entry := range list.list() {
		selected = append(selected, member{raw: entry}.number())
	}
	slices.Sort(selected)
	if slices.Sort(held); list.present() && !slices.Equal(selected, held) {
		return fmt.Errorf("selects the revisions %s, but holds %v", Clip(fmt.Sprint(selected), 60), held)
	}
	return nil
}
