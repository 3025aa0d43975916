// Package model asks a language model, on a server that speaks OpenAI's chat completions, for actions, lines and moves.
//
// The model is told only what this package writes and the operator's persona. Everything else reaches it as JSON data,
// and only the fields of a JSON answer are ever acted on.
package model

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/sashabaranov/go-openai"

	"cradle-gateway/cradle"
)

// Limits on the settings.
const (
	DefaultMaxTokens = 1024
	fewestTokens     = 16
	mostTokens       = 100_000
	maxPersona       = 4000
)

// Settings say which model to ask, and how.
type Settings struct {
	URL, Model  string
	Key         string
	Persona     string
	MaxTokens   int      // 0 is DefaultMaxTokens
	Temperature *float64 // nil leaves it to the server
}

// Mistake names a setting that cannot work, as the config file spells it, and why. It quotes no value, since any may hold a secret.
func (s Settings) Mistake() (field, cause string) {
	address, err := url.Parse(s.URL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return "url", "must be an http or https address, such as http://127.0.0.1:8080/v1"
	case address.User != nil || strings.ContainsAny(s.URL, "?#"):
		return "url", "must have no user, password, query or fragment; a key goes in the variable that key_env names"
	case s.keyInTheClear() && !mayBePrivate(address.Hostname()):
		return "url", "must be https, since a key goes over plain http only to this machine or a private network"
	case strings.TrimSpace(s.Model) == "":
		return "model", "must be the name that the server knows the model by"
	case strings.ContainsFunc(s.Key, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) }):
		return "key_env", "names a variable whose value is not one line of ASCII"
	case cradle.Length(s.Persona) > maxPersona:
		return "persona", "must have at most 4000 characters"
	case s.MaxTokens != 0 && (s.MaxTokens < fewestTokens || s.MaxTokens > mostTokens):
		return "max_tokens", "must be from 16 to 100000"
	case s.Temperature != nil && !(*s.Temperature >= 0 && *s.Temperature <= 2):
		return "temperature", "must be from 0 to 2"
	case openai.NewReasoningValidator().Validate(s.request()) != nil:
		return "temperature", "cannot be set for this model"
	}
	return "", ""
}

// request is what all of a profile's requests have in common.
func (s Settings) request() openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: s.Model, MaxTokens: s.maxTokens()}
	// OpenAI's reasoning models take the bound only under its new name, and Ollama only under its old one.
	if errors.Is(openai.NewReasoningValidator().Validate(request), openai.ErrReasoningModelMaxTokensDeprecated) {
		request = openai.ChatCompletionRequest{Model: s.Model, MaxCompletionTokens: s.maxTokens()}
	}
	if s.Temperature != nil {
		request.Temperature = max(float32(*s.Temperature), 0.01) // the client would leave out a 0
	}
	return request
}

func (s Settings) maxTokens() int { return cmp.Or(s.MaxTokens, DefaultMaxTokens) }

func (s Settings) keyInTheClear() bool {
	return s.Key != "" && !strings.HasPrefix(strings.ToLower(s.URL), "https:")
}

// mayBePrivate judges a host by how it is written. Where a name really leads is checked at each connection.
func mayBePrivate(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return private(address)
	}
	dot := strings.LastIndex(host, ".")
	return dot < 0 || slices.Contains([]string{".localhost", ".local", ".internal", ".lan", ".arpa", ".svc"}, strings.ToLower(host[dot:]))
}

// sharedSpace is where VPNs such as Tailscale put their hosts.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

func private(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsLoopback() || address.IsPrivate() || sharedSpace.Contains(address)
}
