package census

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/resource"
)

func TestAQuerySurvivesItsAddress(t *testing.T) {
	text := rapid.StringN(0, longestSearch, -1)
	rapid.Check(t, func(t *rapid.T) {
		q := Query{
			Search: text.Draw(t, "search"), Tag: text.Draw(t, "tag"), Brain: text.Draw(t, "brain"), World: text.Draw(t, "world"),
			State: rapid.SampledFrom(append(States, "")).Draw(t, "state"), Concern: rapid.SampledFrom(append(Concerns, "")).Draw(t, "concern"),
			Sort: rapid.SampledFrom([]Sort{"", ByName, ByDay}).Draw(t, "sort"), Reversed: rapid.Bool().Draw(t, "reversed"),
			Page: rapid.IntRange(0, 999).Draw(t, "page"), ByWorld: rapid.Bool().Draw(t, "worlds"), Hour: rapid.Bool().Draw(t, "hour"),
		}
		address, err := url.Parse(q.Path())
		require.NoError(t, err)
		read, err := ParseQuery(address.Query())
		require.NoError(t, err)
		require.Equal(t, q, read)
		require.False(t, q.Unfiltered().Filtered())
	})
	require.Equal(t, "/", Query{}.Path())
}

func TestSelectAgreesWithTheAPIsFilter(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "A", "ab", "Straße", "STRASSE", "하늘", "\u1112\u1161", "abcdef01", " "})
	rapid.Check(t, func(t *rapid.T) {
		name := word.Draw(t, "name")
		a := &Agent{Agent: resource.Agent{PublicID: "abcdef01-2345", Name: name, Tags: rapid.SliceOf(word).Draw(t, "tags")}, folded: resource.FoldName(name)}
		maybe := rapid.OneOf(word, rapid.Just(""))
		q := Query{Search: maybe.Draw(t, "search"), Tag: maybe.Draw(t, "tag")}
		require.Equal(t, resource.AgentFilter{Search: q.Search, Tags: given(q.Tag)}.Matches(a.Agent), len(countOf([]*Agent{a}, Pulse{}).Select(q)) == 1)
	})
}
