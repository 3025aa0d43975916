package activity

import (
	"slices"

	"cradle-gateway/resource"
)

// Reopen has an activity that has ended take one of its members once more, to tidy up in its world. That errand
// is arranged, performed and ended as the activity was, while callers go on seeing the activity's own end.
func (s *Stage) Reopen(member int) {
	if s.Final == nil {
		s.Final = new(s.Activity)
	}
	s.State, s.Reason, s.EndedAt, s.Phase = resource.Arranging, nil, nil, inviting
	s.Members, s.Actors = slices.Clone(s.Members[member:member+1]), s.Actors[member:member+1]
	// An earlier release was from the activity, and not from this.
	s.Members[0].Seq, s.Actors[0].Released = s.Actors[0].Seq, s.Actors[0].Removed
	s.Expect(reserveTime, "about to be arranged")
}

// Shown is the activity as callers see it.
func (r *Record) Shown() resource.Activity {
	if r.Final != nil {
		return *r.Final
	}
	return r.Activity
}
