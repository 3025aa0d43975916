package brain

import (
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"cradle-gateway/brain/engine"
	"cradle-gateway/resource"
)

// The kinds of profile.
const (
	KindBot    = "bot"
	KindEngine = "engine"
)

// The thinking budget for one move.
const (
	DefaultThink = 100 * time.Millisecond
	minThink     = time.Millisecond
	maxThink     = time.Minute
)

// Profile describes a brain. It can name a program to run, so it must never come from an API caller.
type Profile struct {
	Kind  string
	Level string        // bots: random, easy, normal (the default) or hard
	Think time.Duration // 0 is DefaultThink

	Protocol string            // engines: uci or gtp
	Command  []string          // engines: the program and its arguments
	Options  map[string]string // UCI options
}

var builtIn = map[string]Profile{
	resource.BrainBot: {Kind: KindBot},
	"bot-random":      {Kind: KindBot, Level: "random"},
	"bot-easy":        {Kind: KindBot, Level: "easy"},
	"bot-hard":        {Kind: KindBot, Level: "hard"},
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
	case p.Think != 0 && (p.Think < minThink || p.Think > maxThink):
		return "think", "must be from 1ms to 1m"
	case p.Kind == KindBot:
		return p.botMistake()
	case p.Kind == KindEngine:
		return p.engineMistake()
	}
	return "kind", "must be bot or engine"
}

func (p Profile) botMistake() (field, cause string) {
	_, known := levels[p.Level]
	switch {
	case p.Level != "" && !known:
		return "level", "must be random, easy, normal or hard"
	case p.Protocol != "":
		return "protocol", "is for engines only"
	case len(p.Command) > 0:
		return "command", "is for engines only"
	case len(p.Options) > 0:
		return "options", "are for UCI engines only"
	}
	return "", ""
}

func (p Profile) engineMistake() (field, cause string) {
	switch {
	case p.Level != "":
		return "level", "is for bots only; set an engine's strength in its command or options"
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
