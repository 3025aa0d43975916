package cradle_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"cradle-gateway/cradle"
)

func longestCanonical(revision int) string {
	body := cradle.Note{Stage: cradle.StageShared, Summary: strings.Repeat("가", cradle.MaxSummary), Reason: strings.Repeat("나", cradle.MaxReason)}.Body()
	return fmt.Sprintf(`{"agent_id":%q,"revision":%d,"title":"t","body":%s}`, ariID, revision, cradle.Encode(body))
}

func BenchmarkMemoriesTwentyRecords(b *testing.B) {
	var envelopes [][]byte
	for i := range cradle.LatestRecords {
		envelopes = append(envelopes, envelope(`{"canonical":TEXT,"record_hash":"HASH"}`, longestCanonical(i+1)))
	}
	reply := fmt.Appendf(nil, `{"records":[%s]}`, bytes.Join(envelopes, []byte(",")))
	for b.Loop() {
		cradle.ParseShelf(reply, ariID)
	}
}

func BenchmarkMemoriesFileOfSix(b *testing.B) {
	var canonicals []string
	for i := range cradle.MaxReturned {
		canonicals = append(canonicals, longestCanonical(i+1))
	}
	file := returnFile(canonicals...)
	for b.Loop() {
		if !passes(file) {
			b.Fatal("it did not verify")
		}
	}
}
