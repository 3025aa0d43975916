package resource_test

import (
	"flag"
	"os"
	"testing"
)

// TestMain seeds the properties. Pass -rapid.seed=0 for a new seed on each run.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
