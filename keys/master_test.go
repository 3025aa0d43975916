package keys_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/keys"
)

func parseMaster(t *testing.T, text string) *keys.Master {
	master, err := keys.ParseMaster(text)
	require.NoError(t, err)
	return master
}

func TestParseMaster(t *testing.T) {
	text := keys.NewMasterKey()
	require.Equal(t, parseMaster(t, text).Check(), parseMaster(t, text+"\n").Check())
	require.NotEqual(t, parseMaster(t, text).Check(), parseMaster(t, keys.NewMasterKey()).Check())
	for _, wrong := range []string{"", "not base64", base64.StdEncoding.EncodeToString(make([]byte, 31)), base64.StdEncoding.EncodeToString(make([]byte, 33))} {
		_, err := keys.ParseMaster(wrong)
		require.ErrorContains(t, err, "must be 32 bytes in base64")
	}
}

func TestAMasterKeyCannotBePrinted(t *testing.T) {
	master := parseMaster(t, keys.NewMasterKey())
	require.Equal(t, "[redacted]", fmt.Sprint(master))
	// A cipher's round keys would show as a long array.
	array := regexp.MustCompile(`\[(\S+ ){15,}`)
	for _, value := range []any{*master, struct{ master *keys.Master }{master}, struct{ master keys.Master }{*master}} {
		require.NotRegexp(t, array, printed(value))
	}
}

func TestASealedKeyOpensOnlyForItsAgentAndMasterKey(t *testing.T) {
	text := keys.NewMasterKey()
	master, key := parseMaster(t, text), parseKey(t, secret)
	sealed := master.Seal("agent", key)
	require.NotContains(t, string(sealed), secret)
	require.NotEqual(t, sealed, master.Seal("agent", key), "each seal has its own nonce")

	opened, err := parseMaster(t, text).Open("agent", sealed)
	require.NoError(t, err)
	require.Equal(t, secret, textOf(opened))

	_, err = master.Open("other", sealed)
	require.Error(t, err)
	_, err = parseMaster(t, keys.NewMasterKey()).Open("agent", sealed)
	require.Error(t, err)
	for i := range sealed {
		damaged := slices.Clone(sealed)
		damaged[i] ^= 1
		for _, bad := range [][]byte{damaged, sealed[:i]} {
			_, err = master.Open("agent", bad)
			require.ErrorContains(t, err, "damaged")
		}
	}
}

func TestAFingerprintFindsWhatASearchWould(t *testing.T) {
	master := parseMaster(t, keys.NewMasterKey())
	rapid.Check(t, func(t *rapid.T) {
		// So few letters make near misses, and equal sums, common.
		key := rapid.StringMatching(`[abc]{1,4}`).Draw(t, "key")
		text := rapid.StringOfN(rapid.SampledFrom([]rune("aabbcc 가\n")), 0, 40, -1).Draw(t, "text")
		require.Equal(t, strings.Contains(text, key), master.Detector(master.Fingerprint(parseKey(t, key))).Finds(text))
	})
}

func TestAFingerprintFindsTheKeyBehindEscapes(t *testing.T) {
	master := parseMaster(t, keys.NewMasterKey())
	rapid.Check(t, func(t *rapid.T) {
		key := keyTexts.Draw(t, "key")
		fingerprint := master.Fingerprint(parseKey(t, key))
		shape := rapid.SampledFrom([]string{`{"a\\":"\"","text":%s}`, `{%s:1}`, `[[%s]]`}).Draw(t, "shape")
		padding := rapid.StringMatching(`[a가 "\\]{0,5}`).Draw(t, "padding")
		require.True(t, master.Detector(fingerprint).FindsInJSON(fmt.Appendf(nil, shape, quoted(t, padding+key+padding))))
		require.False(t, master.Detector(fingerprint).FindsInJSON(fmt.Appendf(nil, shape, quoted(t, padding+key[:len(key)-1]+padding))))
	})
}

func TestAFingerprintIsOfNoUseWithoutItsMasterKey(t *testing.T) {
	master, long := parseMaster(t, keys.NewMasterKey()), strings.Repeat(secret, 60)
	fingerprint := master.Fingerprint(parseKey(t, long))
	require.NotContains(t, string(fingerprint), secret)
	require.True(t, master.Detector(fingerprint).Finds("x"+long))
	require.False(t, parseMaster(t, keys.NewMasterKey()).Detector(fingerprint).Finds(long))
	require.False(t, master.Detector(nil).Finds(long))
}
