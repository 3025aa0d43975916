//go:build !race

package session_test

const defaultSchedules = 2000
