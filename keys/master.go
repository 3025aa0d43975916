package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
)

const masterKeySize = 32

// Master seals and fingerprints Cradle keys. Each use has its own key, derived from the master key.
type Master struct {
	// Functions hide the derived keys from fmt, which prints unexported fields by reflection.
	sealer      func() cipher.AEAD
	fingerprint func(text string) []byte
	check       string
}

// NewMasterKey makes a random master key in the form that ParseMaster reads.
func NewMasterKey() string {
	secret := make([]byte, masterKeySize)
	_, _ = rand.Read(secret) // it never fails
	return base64.StdEncoding.EncodeToString(secret)
}

// ParseMaster reads a master key: 32 bytes in base64.
func ParseMaster(text string) (*Master, error) {
	secret, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(secret) != masterKeySize {
		return nil, errors.New("the master key must be 32 bytes in base64, such as `openssl rand -base64 32` prints")
	}
	derived, err := hkdf.Key(sha256.New, secret, nil, "cradle-gateway master key v1", 3*masterKeySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived[:masterKeySize])
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	return &Master{
		sealer:      func() cipher.AEAD { return sealer },
		fingerprint: func(text string) []byte { return sign(derived[masterKeySize:2*masterKeySize], text) },
		check:       hex.EncodeToString(derived[2*masterKeySize:]),
	}, nil
}

// Check tells one master key from another without revealing either.
func (m *Master) Check() string { return m.check }

// Format prints a placeholder under every verb.
func (*Master) Format(out fmt.State, _ rune) { _, _ = fmt.Fprint(out, redacted) }

// Seal encrypts a key with AES-256-GCM, so that it opens only for this agent.
func (m *Master) Seal(agentID string, key Key) []byte {
	return m.sealer().Seal(nil, nil, []byte(key.reveal()), []byte(agentID))
}

// Open undoes Seal.
func (m *Master) Open(agentID string, sealed []byte) (Key, error) {
	text, err := m.sealer().Open(nil, nil, sealed, []byte(agentID))
	if err != nil {
		return Key{}, errors.New("the stored key is damaged, or was sealed for another agent or master key")
	}
	return ParseKey(string(text))
}
