package resource_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"cradle-gateway/resource"
)

func TestFoldName(t *testing.T) {
	for name, same := range map[string]string{"Mira": " mIRA\t", "하늘": norm.NFD.String("하늘"), "ÉLAN": "e\u0301lan", "Straße": "STRASSE"} {
		require.Equal(t, resource.FoldName(name), resource.FoldName(same))
	}
	for name, other := range map[string]string{"élan": "elan", "a b": "ab", "하늘": "하느"} {
		require.NotEqual(t, resource.FoldName(name), resource.FoldName(other))
	}
}

func TestCursors(t *testing.T) {
	after, err := resource.Page{Cursor: *resource.CursorAfter("하늘/+?")}.After()
	require.NoError(t, err)
	require.Equal(t, "하늘/+?", after)
	place, err := resource.Page{Cursor: *resource.CursorAt(1 << 40)}.Place()
	require.NoError(t, err)
	require.EqualValues(t, 1<<40, place)
	require.Nil(t, resource.CursorAfter(""))
	require.Nil(t, resource.CursorAt(0))

	for _, cursor := range []string{"-1", "1.5", "x", "9007199254740993"} {
		_, err := resource.Page{Cursor: cursor}.Place()
		require.ErrorContains(t, err, "cursor must be", cursor)
	}
}

func TestSiftingPageByPageGivesEachMatchOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length, every, limit := rapid.IntRange(0, 30_000).Draw(t, "length"), rapid.IntRange(1, 25_000).Draw(t, "every"), rapid.IntRange(1, 1000).Draw(t, "limit")
		length = min(length, 20*every*limit)
		var found, want []int
		for n := 0; n < length; n += every {
			want = append(want, n)
		}
		for page := (resource.Page{Limit: limit}); ; {
			kept, next, err := resource.Sift(page, func(n int) bool { return n%every == 0 }, func(part resource.Page) (entries []int, next *string, _ error) {
				from, err := part.Place()
				for n := int(from); n < min(int(from)+part.Size(), length); n++ {
					entries = append(entries, n)
				}
				if end := int(from) + part.Size(); end < length {
					next = resource.CursorAt(int64(end))
				}
				return entries, next, err
			})
			require.NoError(t, err)
			require.LessOrEqual(t, len(kept), limit)
			if found = append(found, kept...); next == nil {
				break
			}
			page.Cursor = *next
		}
		require.Equal(t, want, found)
	})
}
