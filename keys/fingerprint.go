package keys

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
)

// Fingerprint recognises a key without holding it: the key's length in two
// bytes, the sum of its bytes modulo 256, and its HMAC under the master key.
type Fingerprint []byte

const fingerprintHead = 3

// Fingerprint makes the fingerprint of a key.
func (m *Master) Fingerprint(key Key) Fingerprint {
	text := key.reveal()
	var sum byte
	for i := range len(text) {
		sum += text[i]
	}
	head := append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), sum)
	return append(head, m.fingerprint(text)...)
}

// Finds reports whether the fingerprinted key appears anywhere in the text.
func (m *Master) Finds(fingerprint Fingerprint, text string) bool {
	if len(fingerprint) <= fingerprintHead {
		return false
	}
	length, wantSum, wantMAC := int(binary.BigEndian.Uint16(fingerprint)), fingerprint[2], fingerprint[fingerprintHead:]
	for word := range strings.FieldsFuncSeq(text, outsideKey) {
		// The rolling sum spares the HMAC for all but one position in 256.
		var sum byte
		for end := range len(word) {
			sum += word[end]
			start := end + 1 - length
			if start > 0 {
				sum -= word[start-1]
			}
			if start >= 0 && sum == wantSum && hmac.Equal(m.fingerprint(word[start:end+1]), wantMAC) {
				return true
			}
		}
	}
	return false
}

// FindsInJSON is Finds for JSON, where the key may hide behind escapes.
func (m *Master) FindsInJSON(fingerprint Fingerprint, document []byte) bool {
	if m.Finds(fingerprint, string(document)) {
		return true
	}
	return bytes.ContainsRune(document, '\\') && slices.ContainsFunc(jsonString.FindAll(document, -1), func(literal []byte) bool {
		var plain string
		return json.Unmarshal(literal, &plain) == nil && m.Finds(fingerprint, plain)
	})
}

func sign(secret []byte, text string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
