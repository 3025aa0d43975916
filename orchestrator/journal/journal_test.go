package journal

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

func did(verb, args, failure string) Entry {
	c := resource.Command{Verb: verb, Args: json.RawMessage(args), Phase: cradle.Completed}
	if failure != "" {
		c.Phase, c.Reason = cradle.Failed, &failure
	}
	entry, _ := OfCommand(c, "hill")
	return entry
}

var week = map[string]Entry{
	"Went gathering (resource 약초) in hill.":                        did("gather", `{"resource":"약초"}`, ""),
	"Failed to craft (recipe 목각인형) in hill: CANNOT_NOW.":           did("craft", `{"recipe":"목각인형"}`, "CANNOT_NOW"),
	"May or may not have run sleep in hill.":                       did("sleep", `{}`, resource.ReasonOutcomeUnknown),
	"Moved (scene f3).":                                            did("move", `{"scene":"f3"}`, ""),
	"Ate in hill.":                                                 did("eat", `{}`, ""),
	"Said in hill: “서고에서 별을 봤어요”":                                  did("say", `{"text":"서고에서 별을 봤어요"}`, ""),
	"Was told by Bo through the gateway: “Shall we go and learn?”": OfSpeech(resource.Speech{Speaker: "Bo", Text: "Shall we go and learn?", Source: resource.SourceRelay, ToMe: true}),
	"Played go against 보라 in f1, and won.":                         {Kind: resource.JournalPlayed, Game: "go", Who: "보라", Scene: "f1", Outcome: "won"},
}

func TestAnEntryClaimsOnlyWhatHappenedAndSurvivesTheStore(t *testing.T) {
	for sentence, entry := range week {
		stored, err := Decode("1-0", 1, entry.Encode())
		require.NoError(t, err)
		require.Equal(t, sentence, stored.Sentence())
	}
	_, worth := OfCommand(resource.Command{Verb: "rest", Phase: cradle.Cancelled}, "")
	require.False(t, worth)
}

func TestASearchFindsEntriesInEitherLanguage(t *testing.T) {
	const herbs, doll, library, stars, baduk = "Went gathering (resource 약초) in hill.", "Failed to craft (recipe 목각인형) in hill: CANNOT_NOW.",
		"Moved (scene f3).", "Said in hill: “서고에서 별을 봤어요”", "Played go against 보라 in f1, and won."
	for query, want := range map[string][]string{
		"herbs": {herbs}, "약초를": {herbs}, "  GATHERED,\u3000언덕 ": {herbs}, "채집": {herbs}, norm.NFD.String("약초"): {herbs}, `"herb"`: {herbs},
		"제작 실패": {doll}, "cannot_now": {doll}, "인형": {doll},
		"library": {library, stars}, "서고": {library, stars}, "별": {stars},
		"바둑": {baduk}, "보라 승리": {baduk}, "ate": {"Ate in hill."}, "식사": {"Ate in hill."},
		"herb library": nil, "배우다": nil, "restaurant": nil, ".*": nil,
	} {
		var found []string
		for sentence, entry := range week {
			if ParseQuery(query).Finds(entry) {
				found = append(found, sentence)
			}
		}
		require.ElementsMatch(t, want, found, query)
	}
}
