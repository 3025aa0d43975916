package orchestrator

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/unicode/norm"

	"cradle-gateway/keys"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const (
	maxNameLength = 64
	maxTags       = 32
)

// labeller tidies a name or a tag, and refuses one that breaks a rule or holds a key, even a new one that comes with it.
func (f *Fleet) labeller(newKey keys.Fingerprint) func(field, text string) (string, error) {
	return func(field, text string) (string, error) {
		text = norm.NFC.String(strings.TrimSpace(text))
		switch {
		case len(text) <= maxScanned && (f.detector.Finds(text) || f.Master.Detector(newKey).Finds(text)):
			return "", holdsKey(field)
		case text == "":
			return "", resource.Invalid(field, "must not be blank")
		case utf8.RuneCountInString(text) > maxNameLength:
			return "", resource.Invalid(field, "has %d characters; the most is %d", utf8.RuneCountInString(text), maxNameLength)
		case strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }):
			return "", resource.Invalid(field, "must not have line breaks or other control characters")
		default:
			return text, nil
		}
	}
}

// checkProfile tidies a profile, checks it and encodes it.
func (f *Fleet) checkProfile(p *Profile, newKey keys.Fingerprint) (stored store.Profile, err error) {
	label := f.labeller(newKey)
	if p.Name, err = label("name", p.Name); err != nil {
		return stored, err
	}
	// The name goes in URLs, where it takes turns with the ID.
	if uuid.Validate(p.Name) == nil || p.Name == "." || p.Name == ".." {
		return stored, resource.Invalid("name", `must not be a UUID, "." or ".."`)
	}
	if len(p.Tags) > maxTags {
		return stored, resource.Invalid("tags", "has %d entries; the most is %d", len(p.Tags), maxTags)
	}
	tags := make([]string, 0, len(p.Tags))
	for i, tag := range p.Tags {
		if tag, err = label(fmt.Sprintf("tags[%d]", i), tag); err != nil {
			return stored, err
		}
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	p.Tags = tags
	if !slices.Contains(f.Brains.Names(), p.Brain) {
		return stored, resource.Invalid("brain", "must be one of: %s", strings.Join(f.Brains.Names(), ", "))
	}
	if err := checkPolicy(&p.Policy, label); err != nil {
		return stored, err
	}
	// Any other name may come to stand for a brain that lives, when the config file changes.
	stored.MayLive = p.Brain != resource.BrainExternal && p.Brain != resource.BrainBot
	stored.Record, err = json.Marshal(p)
	return stored, err
}
