package keys_test

import (
	"bytes"
	"encoding/gob"
	"encoding/hex"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"cradle-gateway/keys"
)

const secret = "ck_7Hq2mXw9LpR4"

func parseKey(t require.TestingT, text string) keys.Key {
	key, err := keys.ParseKey(text)
	require.NoError(t, err)
	return key
}

// textOf reads a key in the only way that there is.
func textOf(key keys.Key) string {
	header := http.Header{}
	key.Authorize(header)
	return strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
}

// keyTexts draws keys with any of the characters that one may have, JSON's special ones included.
var keyTexts = rapid.StringMatching(`K[!-~"\\/]{8,40}Z`)

// quoted writes text as a JSON string, with a random choice of escapes.
func quoted(t *rapid.T, text string) string {
	var out strings.Builder
	for _, r := range text {
		escape := rapid.IntRange(0, 5).Draw(t, "escape")
		switch {
		case escape == 5:
			fmt.Fprintf(&out, `\u%04X`, r)
		case r == '"' || r == '\\' || r == '/' && escape > 1:
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}

// printed is a value under every verb and flag of fmt.
func printed(value any) string {
	var out strings.Builder
	for _, verb := range "vsqxXdbocUeftpTw" {
		for _, flag := range []string{"", "+", "#"} {
			fmt.Fprintf(&out, "%"+flag+string(verb)+"\n", value)
		}
	}
	return out.String()
}

func TestParseKey(t *testing.T) {
	require.Equal(t, secret, textOf(parseKey(t, "\uFEFF "+secret+"\r\n")))
	require.Len(t, textOf(parseKey(t, strings.Repeat("k", 1024))), 1024)
	for text, rule := range map[string]string{
		" \n": "is required", secret + strings.Repeat("k", 1025-len(secret)): "longer than 1024",
		"Bearer " + secret: "has a space", secret + "\r\nx": "cannot carry", secret + "가": "cannot carry", secret + "\x7f": "cannot carry",
	} {
		_, err := keys.ParseKey(text)
		require.ErrorContains(t, err, rule)
		require.NotContains(t, err.Error(), secret)
	}
}

func TestAKeyCannotBePrinted(t *testing.T) {
	key := parseKey(t, secret)
	require.Equal(t, "[redacted]", fmt.Sprint(key))
	type hidden struct {
		key     keys.Key
		pointer *keys.Key
		boxed   any
	}
	inside := hidden{key, &key, key}
	for _, value := range []any{key, &key, inside, &inside, struct{ Key keys.Key }{key}, []keys.Key{key}, map[string]any{"key": key}} {
		out := bytes.NewBufferString(printed(value))
		slog.New(slog.NewTextHandler(out, nil)).Info("seen", "value", value)
		slog.New(slog.NewJSONHandler(out, nil)).Info("seen", "value", value)
		for _, form := range []string{secret, hex.EncodeToString([]byte(secret)), strings.Trim(fmt.Sprintf("%d", []byte(secret)), "[]")} {
			require.NotContains(t, out.String(), form)
		}
	}
}

func TestAKeyCannotBeMarshalled(t *testing.T) {
	type holder struct{ Key keys.Key }
	key := parseKey(t, secret)
	for name, marshal := range map[string]func(any) ([]byte, error){
		"json": json.Marshal, "xml": xml.Marshal, "yaml": yaml.Marshal, "cbor": cbor.Marshal,
		"gob": func(value any) ([]byte, error) { return nil, gob.NewEncoder(new(bytes.Buffer)).Encode(value) },
	} {
		for _, value := range []any{key, &key, holder{key}, []keys.Key{key}} {
			_, err := marshal(value)
			require.ErrorContains(t, err, "a Cradle key cannot be marshalled", "%s of %T", name, value)
		}
	}
}

func TestScrubFindsTheKeyAtAnyDepthOfJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := keyTexts.Draw(t, "key")
		document, depth := "bad "+text+" and "+text, rapid.IntRange(0, 3).Draw(t, "depth")
		for range depth {
			document = `{"a":` + quoted(t, document) + `}`
		}
		document = string(parseKey(t, text).Scrub([]byte(document)))
		for range depth {
			var outer struct{ A string }
			require.NoError(t, json.Unmarshal([]byte(document), &outer))
			document = outer.A
		}
		require.Equal(t, "bad [redacted] and [redacted]", document)
	})
}

func TestScrubLeavesOtherTextByteForByte(t *testing.T) {
	for _, text := range []string{``, `{"a" : "\u003cb\u003e\/ 가", "n":1.0}`, `"\u00zz" "open \/`, secret[1:], "\xff\"\\u00"} {
		require.Equal(t, text, string(parseKey(t, secret).Scrub([]byte(text))))
	}
}

func TestTokens(t *testing.T) {
	token, other := keys.NewToken(), keys.NewToken()
	require.Regexp(t, `^cgw_[A-Z2-7]{52}$`, token)
	hash := keys.HashToken(token)
	require.True(t, hash.Matches(token))
	for _, wrong := range []string{"", other, token[:len(token)-1], token + "A", strings.ToLower(token), string(hash[:])} {
		require.False(t, hash.Matches(wrong), wrong)
	}
	require.False(t, keys.TokenHash{}.Matches(""), "an unset hash admits nobody")

	require.Equal(t, hash.Bind("cookie"), keys.HashToken(token).Bind("cookie"))
	require.NotEqual(t, hash.Bind("cookie"), hash.Bind("another"))
	require.NotEqual(t, hash.Bind("cookie"), keys.HashToken(other).Bind("cookie"))
}
