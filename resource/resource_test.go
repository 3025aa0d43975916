package resource_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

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
