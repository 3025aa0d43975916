package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cradle-gateway/resource"
)

// The variables that the gateway sets for each runtime.
const (
	RuntimeKeyVariable     = "CRADLE_API_KEY"
	RuntimeProfileVariable = "CRADLE_GAME_PROFILE"
)

const (
	defaultMaxRuntimes = 10
	mostRuntimes       = 10_000
)

// Runtimes says how a node runs browsers, and for whom. Its paths are absolute.
type Runtimes struct {
	Command []string
	Dir     string
	// Env has entries of the form NAME=VALUE.
	Env []string

	All  bool
	Tags []string
	// Agents is keyed by folded name or public ID. A value is the agent's own profile folder, or "".
	Agents map[string]string
	// ProfileDir has a folder for each other ID. If it is "", the data folder does.
	ProfileDir string

	Max                                       int
	Stagger, Backoff, OfflineAfter, StopGrace time.Duration
}

// Runtimes gives the file's section of that name, or nil if it has none.
func (f File) Runtimes() *Runtimes { return f.runtimes }

type runtimesSection struct {
	Command      words             `yaml:"command"`
	Dir          scalar            `yaml:"dir"`
	Env          map[scalar]scalar `yaml:"env"`
	All          scalar            `yaml:"all"`
	Tags         words             `yaml:"tags"`
	Agents       words             `yaml:"agents"`
	Profiles     map[scalar]scalar `yaml:"profiles"`
	ProfileDir   scalar            `yaml:"profile_dir"`
	Max          scalar            `yaml:"max"`
	Stagger      scalar            `yaml:"stagger"`
	Backoff      scalar            `yaml:"backoff"`
	OfflineAfter scalar            `yaml:"offline_after"`
	StopGrace    scalar            `yaml:"stop_grace"`
}

// words is a list of scalars. One that stands alone is kept, to be refused with the remedy.
type words struct {
	list  []scalar
	alone scalar
}

// UnmarshalYAML implements yaml.InterfaceUnmarshaler.
func (w *words) UnmarshalYAML(decode func(any) error) error {
	if decode(&w.list) == nil {
		return nil
	}
	return decode(&w.alone)
}

func (w words) check(key, example string) (texts []string, _ error) {
	if w.alone.token != nil {
		return nil, w.alone.errorf("runtimes.%s must be a list, such as %s", key, example)
	}
	for _, word := range w.list {
		if word.token == nil {
			return nil, errors.New("runtimes." + key + " has an empty entry")
		} else if !word.plain {
			return nil, word.errorf("runtimes.%s must be a list of words, such as %s", key, example)
		}
		texts = append(texts, word.text())
	}
	return texts, nil
}

// check takes relative paths from base, which is the config file's folder.
func (s *runtimesSection) check(base string) (*Runtimes, error) {
	if s == nil {
		return nil, nil
	}
	base, err := filepath.Abs(base)
	if err != nil {
		return nil, err
	}
	r := &Runtimes{Agents: map[string]string{}}
	for _, check := range []func(*Runtimes, string) error{s.checkProgram, s.checkEnv, s.checkChoice, s.checkProfiles, s.checkPace} {
		if err := check(r, base); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (s *runtimesSection) checkProgram(r *Runtimes, base string) (err error) {
	const example = "[node, guildtower-runtime.mjs]"
	if r.Command, err = s.Command.check("command", example); err != nil {
		return err
	}
	if len(r.Command) == 0 || r.Command[0] == "" {
		return errors.New("runtimes needs a command, such as " + example)
	}
	if r.Dir, err = folder(s.Dir, "dir", base); err != nil {
		return err
	}
	r.Dir = cmp.Or(r.Dir, base)
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return s.Dir.errorf("runtimes.dir must be a folder that exists, and %s is not", r.Dir)
	}
	for i, word := range r.Command { // no shell is there to do it
		r.Command[i] = expandHome(word)
	}
	return nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (s *runtimesSection) checkEnv(r *Runtimes, _ string) error {
	if _, nameless := s.Env[scalar{}]; nameless {
		return errors.New("an entry under runtimes.env has no name")
	}
	for _, name := range slices.SortedFunc(maps.Keys(s.Env), inFileOrder) {
		switch upper := strings.ToUpper(name.text()); {
		case !variableName.MatchString(name.text()):
			return name.errorf("a name under runtimes.env may have only letters, digits and _")
		case upper == RuntimeKeyVariable || upper == RuntimeProfileVariable:
			return name.errorf("runtimes.env may not set %s: the gateway gives each runtime its own", upper)
		case !s.Env[name].plain:
			return name.errorf("runtimes.env.%s must have one value, on one line", name.text())
		}
		r.Env = append(r.Env, name.text()+"="+s.Env[name].text())
	}
	return nil
}

func (s *runtimesSection) checkChoice(r *Runtimes, _ string) (err error) {
	if r.All, err = strconv.ParseBool(cmp.Or(s.All.text(), "false")); err != nil {
		return s.All.errorf("runtimes.all must be true or false")
	}
	if r.Tags, err = s.Tags.check("tags", "[scouts]"); err != nil {
		return err
	}
	agents, err := s.Agents.check("agents", "[Ari, Bora]; for every agent, write all: true")
	for _, agent := range agents {
		r.Agents[resource.FoldName(agent)] = ""
	}
	return err
}

func (s *runtimesSection) checkProfiles(r *Runtimes, base string) (err error) {
	if r.ProfileDir, err = folder(s.ProfileDir, "profile_dir", base); err != nil {
		return err
	}
	if _, nameless := s.Profiles[scalar{}]; nameless {
		return errors.New("an entry under runtimes.profiles has no name")
	}
	owners := map[string]string{}
	for _, agent := range slices.SortedFunc(maps.Keys(s.Profiles), inFileOrder) {
		path, err := folder(s.Profiles[agent], "profiles."+agent.text(), base)
		if err != nil {
			return err
		}
		folded, resolved := resource.FoldName(agent.text()), throughLinks(path)
		switch {
		case path == "":
			return agent.errorf("runtimes.profiles.%s must be the path of a folder", agent.text())
		case r.Agents[folded] != "":
			return agent.errorf("runtimes.profiles names %q twice", agent.text())
		case owners[resolved] != "":
			return agent.errorf("%q and %q have the same profile folder, %s; each ID needs its own", owners[resolved], agent.text(), resolved)
		}
		r.Agents[folded], owners[resolved] = path, agent.text()
	}
	return nil
}

func (s *runtimesSection) checkPace(r *Runtimes, _ string) (err error) {
	if r.Max, err = strconv.Atoi(cmp.Or(s.Max.text(), strconv.Itoa(defaultMaxRuntimes))); err != nil || r.Max < 1 || r.Max > mostRuntimes {
		return s.Max.errorf("runtimes.max must be a whole number from 1 to %d", mostRuntimes)
	}
	for _, length := range []struct {
		key       string
		written   scalar
		target    *time.Duration
		otherwise string
		least     time.Duration
	}{
		{"stagger", s.Stagger, &r.Stagger, "5s", 0},
		{"backoff", s.Backoff, &r.Backoff, "2s", 10 * time.Millisecond},
		{"offline_after", s.OfflineAfter, &r.OfflineAfter, "2m", 100 * time.Millisecond},
		{"stop_grace", s.StopGrace, &r.StopGrace, "10s", 100 * time.Millisecond},
	} {
		*length.target, err = time.ParseDuration(cmp.Or(length.written.text(), length.otherwise))
		if err != nil || *length.target < length.least || *length.target > time.Hour {
			return length.written.errorf("runtimes.%s must be a length of time from %v to 1h, such as %s", length.key, length.least, length.otherwise)
		}
	}
	return nil
}

// folder makes a path absolute, or gives "" for none.
func folder(written scalar, key, base string) (string, error) {
	if written.token != nil && !written.plain {
		return "", written.errorf("runtimes.%s must be the path of a folder", key)
	}
	switch path := expandHome(written.text()); {
	case path == "":
		return "", nil
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	default:
		return filepath.Join(base, path), nil
	}
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

// throughLinks follows the links in as much of a path as exists.
func throughLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(throughLinks(parent), filepath.Base(path))
	}
	return path
}
