//go:build race

package session_test

import "time"

// The simulation has one goroutine a schedule, so the race detector would only make it ten times slower.
const defaultSchedules, backlogTime = 60, 5 * time.Minute
