package web

import (
	"context"
	"slices"
	"sync/atomic"

	"cradle-gateway/resource"
)

// tournamentsAtOnce is the size of the pages in which tournaments are listed.
const tournamentsAtOnce = 10

// noticeboard keeps the tournaments that the fleet page shows, for all its viewers.
// Standings take a whole journal to read, so they are read again only when a tournament has moved on.
type noticeboard struct {
	source activitySource[resource.Tournament]
	// posted is what was last shown, newest first. It is replaced, and never changed.
	posted atomic.Pointer[[]resource.Tournament]
}

// read gives every tournament that is under way and the one that ended last, newest first, with their standings.
func (n *noticeboard) read(ctx context.Context) ([]resource.Tournament, error) {
	var before []resource.Tournament
	if posted := n.posted.Load(); posted != nil {
		before = *posted
	}
	shown, err := n.listSince(ctx, before)
	if err != nil {
		return nil, err
	}
	var last resource.Tournament
	for _, t := range shown {
		if t.State.Ended() && (last.EndedAt == nil || t.EndedAt.After(*last.EndedAt)) {
			last = t
		}
	}
	shown = slices.DeleteFunc(shown, func(t resource.Tournament) bool { return t.State.Ended() && t.PublicID != last.PublicID })

	for i, t := range shown {
		known := slices.IndexFunc(before, func(b resource.Tournament) bool {
			return b.PublicID == t.PublicID && b.Progress == t.Progress && b.State == t.State
		})
		if known >= 0 {
			shown[i].Standings = before[known].Standings
			continue
		}
		whole, err := n.source.Get(ctx, t.PublicID, 0)
		if err != nil {
			return nil, err
		}
		shown[i].Standings = whole.Standings
	}
	n.posted.Store(&shown)
	return shown, nil
}

// listSince lists back to the oldest that was shown before, since any older one had ended by then.
func (n *noticeboard) listSince(ctx context.Context, before []resource.Tournament) (all []resource.Tournament, _ error) {
	isOldest := func(t resource.Tournament) bool {
		return len(before) > 0 && t.PublicID == before[len(before)-1].PublicID
	}
	for paging := (resource.Page{Limit: tournamentsAtOnce}); ; {
		listed, next, err := n.source.List(ctx, resource.ActivityFilter{}, paging)
		if all = append(all, listed...); err != nil || next == nil || slices.ContainsFunc(listed, isOldest) {
			return all, err
		}
		paging.Cursor = *next
	}
}
