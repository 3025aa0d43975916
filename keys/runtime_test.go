package keys_test

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/keys"
)

func TestNoPieceOfAKeySurvivesInALine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[!-~]{24,80}`).Draw(t, "key")
		key, err := keys.ParseKey(text)
		require.NoError(t, err)
		scrub, around := key.PieceScrubber(), rapid.StringMatching(`[가-힣 ]{0,9}`).Draw(t, "around")
		require.Equal(t, around, scrub(around))

		from := rapid.IntRange(0, len(text)-10).Draw(t, "from")
		piece := text[from:rapid.IntRange(from+10, len(text)).Draw(t, "to")]
		for _, form := range []string{piece, url.QueryEscape(text), hex.EncodeToString([]byte(text))} {
			require.Equal(t, around+"[redacted]"+around, scrub(around+form+around))
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(around + text))
		require.Regexp(t, `\[redacted\].{0,3}$`, scrub(encoded))
		require.LessOrEqual(t, len(scrub(encoded)), base64.StdEncoding.EncodedLen(len(around))+len("[redacted]")+4)
	})
}
