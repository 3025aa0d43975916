package brain

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a container may have no zone files
	"unicode"

	"cradle-gateway/brain/engine"
	"cradle-gateway/brain/mind"
	"cradle-gateway/brain/model"
	"cradle-gateway/brain/phrasebook"
	"cradle-gateway/brain/resident"
	"cradle-gateway/resource"
)

// The kinds of profile.
const (
	KindBot      = "bot"
	KindEngine   = "engine"
	KindResident = "resident"
	KindModel    = "model"
)

// The thinking budget for one move.
const (
	DefaultThink = 100 * time.Millisecond
	minThink     = time.Millisecond
	maxThink     = time.Minute
)

// The bounds on a model's decisions.
const (
	DefaultTimeout  = 40 * time.Second
	minTimeout      = 10 * time.Millisecond
	maxTimeout      = 10 * time.Minute
	DefaultParallel = 16
	maxParallel     = 256
)

// Profile describes a brain. It can name a program to run or a URL to call, so it must never come from an API caller.
type Profile struct {
	Kind  string
	Level string        // bots and residents: random, easy, normal (the default) or hard
	Think time.Duration // 0 is DefaultThink

	Protocol string            // engines: uci or gtp
	Command  []string          // engines: the program and its arguments
	Options  map[string]string // UCI options

	Language string // ko or en
	Hours    string // residents and models: such as 08:00-23:00
	Timezone string // of Hours; "" is this machine's

	Temperament string         // residents
	Weights     map[string]int // residents: in place of the temperament's

	model.Settings
	Timeout  time.Duration // models: for a whole decision; 0 is DefaultTimeout
	Parallel int           // models: decisions at once; 0 is DefaultParallel
}

var builtIn = map[string]Profile{
	resource.BrainBot:      {Kind: KindBot},
	resource.BrainResident: {Kind: KindResident},
	"bot-random":           {Kind: KindBot, Level: "random"},
	"bot-easy":             {Kind: KindBot, Level: "easy"},
	"bot-hard":             {Kind: KindBot, Level: "hard"},
}

// ProfileError is a mistake in a profile.
type ProfileError struct {
	Name  string
	Field string // as the config file spells it, or "name"
	Cause string
}

func (e *ProfileError) Error() string {
	return fmt.Sprintf("brain %q: %s %s", e.Name, e.Field, e.Cause)
}

var wellFormedName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,39}$`)

// Check returns a *ProfileError if New would refuse the profile under this name.
func (p Profile) Check(name string) error {
	if field, cause := p.mistake(name); field != "" {
		return &ProfileError{Name: name, Field: field, Cause: cause}
	}
	return nil
}

func (p Profile) mistake(name string) (field, cause string) {
	_, taken := builtIn[name]
	switch {
	case taken || name == resource.BrainExternal:
		return "name", "belongs to a built-in brain"
	case !wellFormedName.MatchString(name):
		return "name", "must be 1 to 40 letters, digits, dots, hyphens or underscores, and start with a letter or digit"
	case !slices.Contains([]string{KindBot, KindEngine, KindResident, KindModel}, p.Kind):
		return "kind", "must be bot, engine, resident or model"
	}
	for _, check := range []func() (string, string){p.strayField, p.sharedMistake, p.residentMistake, p.engineMistake, p.modelMistake} {
		if field, cause := check(); field != "" {
			return field, cause
		}
	}
	return "", ""
}

// strayField finds one that belongs to another kind.
func (p Profile) strayField() (field, cause string) {
	type set = map[string]bool
	for _, group := range []struct {
		owners string
		fields set
	}{
		{"bots and residents", set{"level": p.Level != ""}},
		{"bots, residents and engines", set{"think": p.Think != 0}},
		{"engines", set{"protocol": p.Protocol != "", "command": len(p.Command) > 0}},
		{"residents and models", set{"hours": p.Hours != "", "timezone": p.Timezone != ""}},
		{"residents", set{"temperament": p.Temperament != "", "weights": len(p.Weights) > 0}},
		{"models", set{
			"url": p.URL != "", "model": p.Model != "", "key_env": p.Key != "", "persona": p.Persona != "",
			"max_tokens": p.MaxTokens != 0, "temperature": p.Temperature != nil, "timeout": p.Timeout != 0, "parallel": p.Parallel != 0,
		}},
	} {
		for _, field := range slices.Sorted(maps.Keys(group.fields)) {
			if group.fields[field] && !strings.Contains(group.owners, p.Kind) {
				return field, "is for " + group.owners + " only"
			}
		}
	}
	return "", ""
}

func (p Profile) sharedMistake() (field, cause string) {
	_, knownLevel := levels[p.Level]
	switch {
	case p.Think != 0 && (p.Think < minThink || p.Think > maxThink):
		return "think", "must be from 1ms to 1m"
	case p.Level != "" && !knownLevel:
		return "level", "must be random, easy, normal or hard"
	case len(p.Options) > 0 && p.Kind != KindEngine:
		return "options", "are for UCI engines only"
	case !slices.Contains([]string{"", phrasebook.Korean, phrasebook.English}, p.Language):
		return "language", "must be ko or en"
	}
	_, field, cause = p.hours()
	return field, cause
}

func (p Profile) hours() (hours mind.Hours, field, cause string) {
	zone, err := time.LoadLocation(cmp.Or(p.Timezone, "Local"))
	if err != nil {
		return hours, "timezone", "must be a zone's name, such as Asia/Seoul or UTC"
	}
	if p.Hours == "" {
		return hours, "", ""
	}
	hours, ok := mind.ParseHours(p.Hours, zone)
	if !ok {
		return hours, "hours", "must be two different times of day, such as 08:00-23:00"
	}
	return hours, "", ""
}

func (p Profile) residentMistake() (field, cause string) {
	if p.Temperament != "" && !slices.Contains(resident.Temperaments(), p.Temperament) {
		return "temperament", "must be one of: " + strings.Join(resident.Temperaments(), ", ")
	}
	for interest, weight := range p.Weights {
		if !slices.Contains(resident.Interests, interest) || weight < 0 || weight > resident.MaxWeight {
			return "weights", fmt.Sprintf("must give a whole number from 0 to %d to any of: %s", resident.MaxWeight, strings.Join(resident.Interests, ", "))
		}
	}
	return "", ""
}

func (p Profile) modelMistake() (field, cause string) {
	switch {
	case p.Kind != KindModel:
		return "", ""
	case p.Timeout != 0 && (p.Timeout < minTimeout || p.Timeout > maxTimeout):
		return "timeout", "must be from 10ms to 10m"
	case p.Parallel < 0 || p.Parallel > maxParallel:
		return "parallel", fmt.Sprintf("must be from 1 to %d", maxParallel)
	}
	return p.Mistake()
}

func (p Profile) engineMistake() (field, cause string) {
	switch {
	case p.Kind != KindEngine:
		return "", ""
	case p.Protocol != engine.UCI && p.Protocol != engine.GTP:
		return "protocol", "must be uci or gtp"
	case len(p.Options) > 0 && p.Protocol != engine.UCI:
		return "options", "are for UCI engines only"
	case len(p.Command) == 0:
		return "command", "must list a program and its arguments"
	}
	for _, option := range slices.Sorted(maps.Keys(p.Options)) {
		// A line break would begin another command.
		if option == "" || strings.ContainsFunc(option+p.Options[option], unicode.IsControl) {
			return "options", fmt.Sprintf("must each have a name and fit on one line, unlike %q", option)
		}
	}
	if _, err := exec.LookPath(p.Command[0]); err != nil {
		return "command", "cannot be run: " + err.Error()
	}
	return "", ""
}
