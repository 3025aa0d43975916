//go:build !race

package brain_test

const underRace = false
