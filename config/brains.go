package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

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
	places := map[string]scalar{"kind": s.Kind, "level": s.Level, "think": s.Think, "protocol": s.Protocol}
	refuse := func(place scalar, field, cause string) (brain.Profile, error) {
		return brain.Profile{}, cmp.Or(place, name).errorf("%v", &brain.ProfileError{Name: name.text(), Field: field, Cause: cause})
	}
	profile := brain.Profile{Kind: s.Kind.text(), Level: s.Level.text(), Protocol: s.Protocol.text()}
	if s.Think.token != nil {
		var err error
		if profile.Think, err = time.ParseDuration(s.Think.text()); err != nil || profile.Think == 0 {
			return refuse(s.Think, "think", "must be a length of time, such as 200ms or 2s")
		}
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
