package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"cradle-gateway/api"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

const (
	// Of each kind, the fleet page draws up to maxFeatured running activities, or ended ones to make up leastFeatured.
	maxFeatured   = 6
	leastFeatured = 2
	maxEarlier    = 3
	// showcaseDepth and memberDepth are how many of the newest the fleet's and an agent's page look through.
	showcaseDepth = 12
	memberDepth   = 50
	// linger is how long a tournament's game stays after its end, which the next round would otherwise hide at once.
	linger = 8 * time.Second
)

// desk reads the activities of one kind, ready to draw.
type desk struct {
	get    func(ctx context.Context, id string) (templates.Activity, error)
	newest func(ctx context.Context, limit int) ([]templates.Activity, error)
}

func desksOf(services api.Services) map[resource.Kind]desk {
	return map[resource.Kind]desk{
		resource.Matches: deskOf(services.Matches, templates.OfMatch),
		resource.Talks:   deskOf(services.Talks, templates.OfTalk),
	}
}

type activitySource[T any] interface {
	Get(ctx context.Context, id string, wait time.Duration) (T, error)
	List(ctx context.Context, filter resource.ActivityFilter, page resource.Page) ([]T, *string, error)
}

func deskOf[T any](source activitySource[T], present func(T) templates.Activity) desk {
	return desk{
		get: func(ctx context.Context, id string) (templates.Activity, error) {
			found, err := source.Get(ctx, id, 0)
			return present(found), err
		},
		newest: func(ctx context.Context, limit int) ([]templates.Activity, error) {
			listed, _, err := source.List(ctx, resource.ActivityFilter{}, resource.Page{Limit: limit})
			activities := make([]templates.Activity, len(listed))
			for i, found := range listed {
				activities[i] = present(found)
			}
			return activities, err
		},
	}
}

// showcase picks what the fleet page shows. The running IDs bring in any that are too old to be among the newest,
// and counted is how many are known by other means to be under way.
func (k desk) showcase(ctx context.Context, running []string, counted int, now time.Time) (templates.Showcase, error) {
	var s templates.Showcase
	candidates, err := k.newest(ctx, showcaseDepth)
	for _, id := range running {
		if err == nil && !slices.ContainsFunc(candidates, func(a templates.Activity) bool { return a.PublicID == id }) {
			var older templates.Activity
			older, err = k.get(ctx, id)
			candidates = append(candidates, older)
		}
	}
	if err != nil {
		return s, err
	}

	for _, state := range []resource.ActivityState{resource.Running, resource.Arranging} {
		for _, a := range candidates {
			if a.State == state && len(s.Featured) < maxFeatured {
				s.Featured = append(s.Featured, a)
			} else if a.State == state {
				s.More++
			}
		}
	}
	if len(s.Featured) == maxFeatured {
		s.More = max(s.More, counted-maxFeatured)
	}
	for _, a := range candidates {
		superseded := slices.ContainsFunc(s.Featured, func(shown templates.Activity) bool { return cast(shown) == cast(a) })
		switch {
		case !a.State.Ended():
		case len(s.Featured) < leastFeatured && !superseded,
			len(s.Featured) < maxFeatured && a.Tournament != "" && now.Sub(*a.EndedAt) < linger:
			s.Featured = append(s.Featured, a)
		case len(s.Earlier) < maxEarlier:
			s.Earlier = append(s.Earlier, a)
		}
	}
	slices.SortStableFunc(s.Featured, byPlace)
	return s, nil
}

// byPlace keeps cards from jumping about: a rematch takes the place of the game
// before it, and a tournament's games follow the rest in the order that they began.
func byPlace(a, b templates.Activity) int {
	if a.Tournament == "" && b.Tournament == "" {
		return strings.Compare(cast(a), cast(b))
	}
	return cmp.Or(strings.Compare(a.Tournament, b.Tournament), a.CreatedAt.Compare(b.CreatedAt))
}

// cast is the same for activities of the same agents.
func cast(a templates.Activity) string {
	return strings.Join(slices.Sorted(slices.Values(a.Members)), "\n")
}

// latestOf finds the activity that holds an agent, or else its newest among the fleet's latest. There may be none.
func (d *Dashboard) latestOf(ctx context.Context, agent resource.Agent) (latest *templates.Activity, err error) {
	if held := agent.Activity; held != nil {
		current, err := d.desks[held.Kind].get(ctx, held.PublicID)
		return &current, err
	}
	for _, kind := range slices.Sorted(maps.Keys(d.desks)) {
		newest, err := d.desks[kind].newest(ctx, memberDepth)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(newest, func(a templates.Activity) bool {
			return a.Outsider != agent.Name && slices.Contains(a.Members, agent.Name)
		})
		if i >= 0 && (latest == nil || newest[i].CreatedAt.After(latest.CreatedAt)) {
			latest = &newest[i]
		}
	}
	return latest, nil
}
