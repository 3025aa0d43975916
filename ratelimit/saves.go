package ratelimit

import (
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
)

// Saves is what one ID has spent of its record saves. A retry counts too. The zero value has spent nothing.
type Saves struct {
	Ended Window `cbor:"1,keyasint"`
	// OpenUntil is the deadline of a save whose end has not been recorded, or 0.
	OpenUntil clock.Time `cbor:"2,keyasint,omitzero"`
}

// At is the earliest that the nth save from now may go.
func (s *Saves) At(now clock.Time, nth int) clock.Time {
	if s.OpenUntil != 0 && s.OpenUntil.Add(minute) > now {
		nth++
	}
	return s.Ended.Turn(now, cradle.SavesPerMinute, nth, minute)
}

// Begin records a save that is about to go. One that is still open may have gone at any time up to its deadline.
func (s *Saves) Begin(now, deadline clock.Time) {
	if s.OpenUntil != 0 && s.OpenUntil.Add(minute) > now {
		s.Ended.Add(now, s.OpenUntil.Add(minute), 1)
	}
	s.OpenUntil = deadline
}

// End records that the open save has ended, and whether it can have reached Cradle.
func (s *Saves) End(now clock.Time, sent bool) {
	if s.OpenUntil = 0; sent {
		s.Ended.Add(now, now.Add(minute), 1)
	}
}
