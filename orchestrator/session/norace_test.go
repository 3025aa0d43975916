//go:build !race

package session_test

import "time"

const defaultSchedules, backlogTime = 2000, time.Hour
