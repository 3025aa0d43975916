//go:build race

package brain_test

// A search has one goroutine, so the race detector would only make it ten times slower.
const underRace = true
