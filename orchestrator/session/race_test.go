//go:build race

package session_test

// The simulation has one goroutine a schedule, so the race detector would only make it ten times slower.
const defaultSchedules = 200
