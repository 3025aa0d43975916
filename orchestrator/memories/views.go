package memories

import (
	"slices"
	"strconv"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

func showAll[T any](all []T, show func(T) resource.Memory) []resource.Memory {
	shown := make([]resource.Memory, len(all))
	for i, each := range all {
		shown[i] = show(each)
	}
	return shown
}

func personaOf(shelf cradle.Shelf) resource.Persona {
	return resource.Persona{Revision: shelf.PersonaRevision, Profile: shelf.Persona}
}

func worded(title, body string) resource.Memory {
	note := cradle.ReadNote(body)
	return resource.Memory{Stage: note.Stage, Title: title, Summary: note.Summary, Reason: note.Reason, NextIntention: note.NextIntention}
}

// Show gives a record as callers see it.
func Show(r cradle.Record) resource.Memory {
	memory := worded(r.Title, r.Body)
	memory.PublicID, memory.State, memory.Revision, memory.CreatedAt = strconv.Itoa(r.Revision), resource.MemorySaved, r.Revision, clock.Time(r.At).OrNil()
	memory.Verified, memory.Verification, memory.Unchecked, memory.Problem = r.Verdict == cradle.Verified, r.Verdict, r.Unchecked, r.Problem
	memory.RecordHash, memory.Canonical = r.Hash, r.Canonical
	return memory
}

func (d *desk) showRecord(r cradle.Record) resource.Memory {
	memory := Show(r)
	memory.Chosen = slices.ContainsFunc(d.Chosen, func(c chosen) bool { return c.Revision == r.Revision })
	return memory
}

func (d *desk) show(held *draft) resource.Memory {
	memory := worded(held.Save.Title, held.Save.Body)
	memory.PublicID, memory.Problem, memory.CreatedAt = held.ID, held.Problem, held.CreatedAt.OrNil()
	switch held.Step {
	case saved:
		memory = d.showRecord(held.record())
	case proposed:
		memory.State = resource.MemoryProposed
	case review:
		memory.State = resource.MemoryReview
	default:
		memory.State, memory.WaitingUntil = resource.MemorySaving, d.turnOf(held.ID).OrNil()
	}
	memory.DraftID, memory.RequestID = held.ID, held.Save.RequestID
	return memory
}

// record is a saved draft as it was read back, held to what was sent. Where it cannot be read, what was sent stands in.
func (d *draft) record() cradle.Record {
	r := cradle.ReadRecord(d.Envelope, d.Save.AgentID)
	switch {
	case d.Envelope == nil:
		r.Problem = d.Problem
	case r.Verdict == cradle.Verified && (r.Title == "" || r.Body == ""):
		r.Unchecked = append(r.Unchecked, "content")
	case r.Verdict == cradle.Verified && !r.Says(d.Save.Title, d.Save.Body):
		r.Verdict, r.Problem = cradle.Mismatch, "what Cradle stored is not what was sent, which is shown here"
	}
	r.Revision, r.Title, r.Body = d.Revision, d.Save.Title, d.Save.Body
	return r
}
