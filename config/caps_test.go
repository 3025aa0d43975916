package config_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"cradle-gateway/config"
	"cradle-gateway/resource"
)

func TestModelCaps(t *testing.T) {
	require.Equal(t, resource.DefaultModelCaps, config.File{}.ModelCaps())
	file, err := config.Load(write(t, "model_caps:\n  agent: {calls_per_day: 7}\n  fleet:\n    tokens_per_day: 2_000_000\n"))
	require.NoError(t, err)
	want := resource.DefaultModelCaps
	want.Agent.Calls, want.Fleet.Tokens = 7, 2_000_000
	require.Equal(t, want, file.ModelCaps())

	for _, value := range []string{"0", "-1", "1.5", "1,000", "2M", "[1]", "99999999999"} {
		_, err := config.Load(write(t, "model_caps:\n  fleet:\n    tokens_per_day: "+value+"\n"))
		require.ErrorContains(t, err, "gateway.yaml:3: tokens_per_day must be a whole number", value)
	}
	_, err = config.Load(write(t, "model_caps:\n  agent:\n    calls: 5\n"))
	require.ErrorContains(t, err, `gateway.yaml:3: unknown field "calls"`)
}
