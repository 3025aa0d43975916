package display

import (
	"cmp"
	"fmt"
	"strings"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// titleWidth keeps a row on one line.
const titleWidth = 48

// Memories draws a memory or a draft a row, or says that there are none.
func Memories(memories []resource.Memory, none string) string {
	rows := list(memories, none, []string{"ID", "STAGE", "CREATED", "STATE", "TITLE"}, func(m resource.Memory) []string {
		return []string{m.PublicID, string(m.Stage), moment(m.CreatedAt), memoryState(m), cradle.Clip(m.Title, titleWidth)}
	})
	for _, m := range memories {
		if m.Problem != "" {
			rows += Safe(m.PublicID+": "+m.Problem) + "\n"
		}
	}
	return rows
}

func memoryState(m resource.Memory) string {
	state := cmp.Or(string(m.Verification), string(m.State))
	if m.Chosen {
		state += ", chosen"
	}
	return state
}

// MemoryList draws the latest memories, and under them the drafts.
func MemoryList(l resource.MemoryList) string {
	text := Memories(l.Memories, "No memories yet.")
	if l.LatestRevision > len(l.Memories) {
		text += fmt.Sprintf("These are the latest %d of %d. Read an older one by its revision.\n", len(l.Memories), l.LatestRevision)
	}
	if len(l.Drafts) > 0 {
		text += "\nDrafts, which Cradle does not have:\n" + Memories(l.Drafts, "")
	}
	if l.Revision == 0 {
		text += "\nThe agent has no persona, and needs one to save memories: see `gateway memories persona --help`.\n"
	}
	return text
}

// Memory draws all of one memory.
func Memory(m resource.Memory) string {
	var t table
	t.field("ID", m.PublicID)
	t.field("State", memoryState(m))
	t.field("Problem", m.Problem)
	t.field("Not compared", strings.Join(m.Unchecked, ", "))
	t.field("Waiting until", moment(m.WaitingUntil))
	t.field("Stage", string(m.Stage))
	t.field("Title", m.Title)
	t.field("Reason", m.Reason)
	t.field("Next intention", m.NextIntention)
	t.field("Created", moment(m.CreatedAt))
	t.field("SHA-256", m.RecordHash)
	text := t.String() + "\n"
	for line := range strings.Lines(m.Summary) {
		text += "  " + Safe(strings.TrimRight(line, "\r\n")) + "\n" // indented, so that it cannot pass for a field
	}
	return text
}

// Persona draws an agent's public profile.
func Persona(p resource.Persona) string {
	if p.Revision == 0 {
		return "No persona.\n"
	}
	var t table
	t.field("Revision", fmt.Sprint(p.Revision))
	t.field("Profile", string(p.Profile))
	return t.String()
}
