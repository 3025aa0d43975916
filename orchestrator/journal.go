package orchestrator

import (
	"cmp"
	"context"
	"slices"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/journal"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const maxSearch = 200

// Chronicle is the effect that adds an entry to an agent's journal.
func Chronicle(agent string, entry journal.Entry) store.Effect {
	return store.Chronicle(agent, entry.Encode())
}

// journalOf gives what a step of an agent's session adds to its journal.
func journalOf(changes session.Changes, sight session.Sight) (entries []journal.Entry) {
	for _, line := range changes.Heard {
		if line.Scene == sight.Scene {
			line.Scene = sight.Place
		}
		// What it was told to say is entered when that command completes, even if no observation shows it.
		if !line.Own || line.Source == cradle.SourceSimulation {
			entries = append(entries, journal.OfSpeech(line))
		}
	}
	for _, c := range changes.Commands {
		if c.Phase.Ended() && c.SentAt != 0 {
			if entry, worth := journal.OfCommand(c.Resource(), sight.Place); worth {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// Journal shows a page of the entries that fit a filter, newest first.
func (f *Fleet) Journal(ctx context.Context, ref string, filter resource.JournalFilter, page resource.Page) (resource.Journal, error) {
	known, err := f.resolve(ctx, ref)
	if err = cmp.Or(err, resource.CheckChoices("kind", filter.Kinds, resource.JournalKinds)); err != nil {
		return resource.Journal{}, err
	}
	if length := cradle.Length(filter.Search); length > maxSearch {
		return resource.Journal{}, resource.Invalid("q", "has %d characters; the most is %d", length, maxSearch)
	}
	if _, wellFormed := store.ParsePosition(cmp.Or(page.Cursor, "0")); !wellFormed {
		return resource.Journal{}, resource.BadCursor()
	}
	query := journal.ParseQuery(filter.Search)
	entries, next, err := resource.Sift(page, func(e journal.Entry) bool {
		return (len(filter.Kinds) == 0 || slices.Contains(filter.Kinds, e.Kind)) && query.Finds(e)
	}, func(part resource.Page) ([]journal.Entry, *string, error) {
		entries, err := f.readJournal(ctx, known.id, part.Cursor, "", part.Size()+1)
		if len(entries) <= part.Size() {
			return entries, nil, err
		}
		return entries[:part.Size()], &entries[part.Size()].ID, err
	})
	shown := resource.Journal{Entries: make([]resource.JournalEntry, len(entries)), NextCursor: next}
	for i, entry := range entries {
		shown.Entries[i] = entry.Resource()
	}
	return shown, err
}

// LatestEntries reads the last so many entries of an agent's journal, oldest first, leaving out those up to the one named, if any.
func (f *Fleet) LatestEntries(ctx context.Context, agent, after string, most int) ([]journal.Entry, error) {
	entries, err := f.readJournal(ctx, agent, "", after, most)
	slices.Reverse(entries)
	return slices.DeleteFunc(entries, func(e journal.Entry) bool { return e.ID == after }), err
}

func (f *Fleet) readJournal(ctx context.Context, agent, newest, oldest string, limit int) ([]journal.Entry, error) {
	stored, err := f.Store.AgentJournal(ctx, agent, newest, oldest, limit)
	entries := make([]journal.Entry, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		entries[i], err = journal.Decode(stored[i].Position.String(), stored[i].Position.At, stored[i].Record)
	}
	return entries, err
}
