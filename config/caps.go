package config

import (
	"cmp"
	"strconv"
	"strings"

	"cradle-gateway/resource"
)

// ModelCaps gives the caps on model use, with the defaults where the file sets none.
func (f File) ModelCaps() resource.ModelCaps { return cmp.Or(f.caps, resource.DefaultModelCaps) }

type capsSection struct {
	Agent capSection `yaml:"agent"`
	Fleet capSection `yaml:"fleet"`
}

type capSection struct {
	Calls  scalar `yaml:"calls_per_day"`
	Tokens scalar `yaml:"tokens_per_day"`
}

func (s capsSection) check() (resource.ModelCaps, error) {
	const most = 2_000_000_000
	caps := resource.DefaultModelCaps
	for _, limit := range []struct {
		key     string
		written scalar
		target  *int
	}{
		{"calls_per_day", s.Agent.Calls, &caps.Agent.Calls}, {"tokens_per_day", s.Agent.Tokens, &caps.Agent.Tokens},
		{"calls_per_day", s.Fleet.Calls, &caps.Fleet.Calls}, {"tokens_per_day", s.Fleet.Tokens, &caps.Fleet.Tokens},
	} {
		if limit.written.token == nil {
			continue
		}
		value, err := strconv.Atoi(strings.ReplaceAll(limit.written.text(), "_", ""))
		if err != nil || value < 1 || value > most {
			return caps, limit.written.errorf("%s must be a whole number from 1 to %d, such as 1000000 or 1_000_000", limit.key, most)
		}
		*limit.target = value
	}
	return caps, nil
}
