package census

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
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
