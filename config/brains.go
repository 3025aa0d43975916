package config

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"cradle-gateway/brain"
)

// Brains gives the file's brain profiles by name.
func (f File) Brains() map[string]brain.Profile { return maps.Clone(f.brains) }

type brainSection struct {
	Kind     scalar            `yaml:"kind"`
	Level    scalar            `yaml:"level"`
	Think    scalar            `yaml:"think"`
	Protocol scalar            `yaml:"protocol"`
	Command  []scalar          `yaml:"command"`
	Options  map[scalar]scalar `yaml:"options"`

	Language    scalar            `yaml:"language"`
	Hours       scalar            `yaml:"hours"`
	Timezone    scalar            `yaml:"timezone"`
	Temperament scalar            `yaml:"temperament"`
	Weights     map[scalar]scalar `yaml:"weights"`

	URL         scalar    `yaml:"url"`
	Model       scalar    `yaml:"model"`
	KeyEnv      scalar    `yaml:"key_env"`
	Persona     paragraph `yaml:"persona"`
	Timeout     scalar    `yaml:"timeout"`
	MaxTokens   scalar    `yaml:"max_tokens"`
	Temperature scalar    `yaml:"temperature"`
	Parallel    scalar    `yaml:"parallel"`
}

// paragraph is a scalar that may also be a block of text.
type paragraph struct{ scalar }

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (p *paragraph) UnmarshalYAML(node ast.Node) error {
	if block, isBlock := node.(*ast.LiteralNode); isBlock {
		node = block.Value
	}
	return p.scalar.UnmarshalYAML(node)
}

// brainField is a key that has one value, and how that goes into a profile.
type brainField struct {
	key     string
	written scalar
	read    func(text string) (cause string)
}

func (s brainSection) fields(p *brain.Profile) []brainField {
	return []brainField{
		{"kind", s.Kind, asText(&p.Kind)}, {"level", s.Level, asText(&p.Level)}, {"think", s.Think, asDuration(&p.Think)},
		{"protocol", s.Protocol, asText(&p.Protocol)}, {"language", s.Language, asText(&p.Language)},
		{"hours", s.Hours, asText(&p.Hours)}, {"timezone", s.Timezone, asText(&p.Timezone)},
		{"temperament", s.Temperament, asText(&p.Temperament)}, {"url", s.URL, asText(&p.URL)}, {"model", s.Model, asText(&p.Model)},
		{"key_env", s.KeyEnv, asSecret(&p.Key)}, {"persona", s.Persona.scalar, asText(&p.Persona)},
		{"timeout", s.Timeout, asDuration(&p.Timeout)}, {"max_tokens", s.MaxTokens, asCount(&p.MaxTokens)},
		{"temperature", s.Temperature, asNumber(&p.Temperature)}, {"parallel", s.Parallel, asCount(&p.Parallel)},
	}
}

func asText(target *string) func(string) string {
	return func(text string) string {
		*target = strings.TrimSpace(text)
		return ""
	}
}

func asDuration(target *time.Duration) func(string) string {
	return func(text string) string {
		if *target, _ = time.ParseDuration(text); *target == 0 {
			return "must be a length of time, such as 200ms or 2s"
		}
		return ""
	}
}

func asCount(target *int) func(string) string {
	return func(text string) string {
		if *target, _ = strconv.Atoi(text); *target < 1 {
			return "must be a whole number above 0"
		}
		return ""
	}
}

func asNumber(target **float64) func(string) string {
	return func(text string) string {
		number, err := strconv.ParseFloat(text, 64)
		if *target = &number; err != nil {
			return "must be a number"
		}
		return ""
	}
}

// usualVariable is a name that is safe to quote. Another may be the key itself, written in the wrong place.
var usualVariable = regexp.MustCompile(`^[A-Z_][A-Z0-9_]{0,39}$`)

func asSecret(target *string) func(string) string {
	return func(variable string) string {
		key, set, err := Secret(variable)
		switch *target = key; {
		case err != nil:
			return "cannot be read: " + err.Error()
		case set:
			return ""
		case usualVariable.MatchString(variable):
			return "names " + variable + ", which is not set"
		default:
			return "must be the name of an environment variable that is set, and not the key itself"
		}
	}
}

func checkBrains(sections map[scalar]brainSection) (map[string]brain.Profile, error) {
	if _, nameless := sections[scalar{}]; nameless {
		return nil, errors.New("an entry under brains has no name")
	}
	profiles := map[string]brain.Profile{}
	for _, name := range slices.SortedFunc(maps.Keys(sections), inFileOrder) {
		profile, err := sections[name].check(name)
		if err != nil {
			return nil, err
		}
		profiles[name.text()] = profile
	}
	return profiles, nil
}

func (s brainSection) check(name scalar) (brain.Profile, error) {
	places := map[string]scalar{}
	refuse := func(place scalar, field, cause string) (brain.Profile, error) {
		return brain.Profile{}, cmp.Or(place, name).errorf("%v", &brain.ProfileError{Name: name.text(), Field: field, Cause: cause})
	}
	var profile brain.Profile
	for _, field := range s.fields(&profile) {
		if places[field.key] = field.written; field.written.token == nil {
			continue
		}
		if !field.written.plain {
			return refuse(field.written, field.key, "must be one value")
		}
		if cause := field.read(field.written.text()); cause != "" {
			return refuse(field.written, field.key, cause)
		}
	}
	if _, nameless := s.Weights[scalar{}]; nameless {
		return refuse(name, "weights", "must each have a name")
	}
	for _, interest := range slices.SortedFunc(maps.Keys(s.Weights), inFileOrder) {
		weight, err := strconv.Atoi(s.Weights[interest].text())
		if err != nil {
			return refuse(interest, "weights", "must each be a whole number")
		}
		if profile.Weights == nil {
			profile.Weights, places["weights"] = map[string]int{}, interest
		}
		profile.Weights[interest.text()] = weight
	}
	for _, word := range s.Command {
		if !word.plain {
			return refuse(word, "command", "must be a list of words")
		}
		places["command"] = s.Command[0]
		profile.Command = append(profile.Command, word.text())
	}
	if _, nameless := s.Options[scalar{}]; nameless {
		return refuse(name, "options", "must each have a name")
	}
	for _, option := range slices.SortedFunc(maps.Keys(s.Options), inFileOrder) {
		if !s.Options[option].plain {
			return refuse(option, "options", "must each have one value, on one line")
		}
		if profile.Options == nil {
			profile.Options, places["options"] = map[string]string{}, option
		}
		profile.Options[option.text()] = s.Options[option].text()
	}
	if mistake, found := errors.AsType[*brain.ProfileError](profile.Check(name.text())); found {
		return refuse(places[mistake.Field], mistake.Field, mistake.Cause)
	}
	return profile, nil
}
