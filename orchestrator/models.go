package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/games"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const (
	day = 24 * time.Hour
	// recalledEntries is how much of its journal a model is told of.
	recalledEntries = 20
)

// Shares of the caps on model use, in percent.
const (
	// AllCaps is for talks and games.
	AllCaps = 100
	// LifeCaps is for what an agent does of its own accord, and leaves the rest for what an operator starts.
	LifeCaps = 60
)

func usageDay(at clock.Time) string { return at.UTC().Format(time.DateOnly) }

// CapsResetAt is when the next day of model use begins.
func CapsResetAt(now clock.Time) clock.Time { return clock.At(now.UTC().Truncate(day).Add(day)) }

func (f *Fleet) capsAt(percent int) resource.ModelCaps {
	part := func(c resource.Cost) resource.Cost {
		return resource.Cost{Calls: (c.Calls*percent + 99) / 100, Tokens: c.Tokens * percent / 100}
	}
	return resource.ModelCaps{Agent: part(f.ModelCaps.Agent), Fleet: part(f.ModelCaps.Fleet)}
}

// Self is an agent as its brain needs it, with the use of so many percent of the caps.
func (f *Fleet) Self(agent *Agent, percent int) mind.Self {
	return mind.Self{
		Name: agent.Name, Secret: f.detector.Finds,
		Recall: func(ctx context.Context) (mind.Recollection, error) { return f.recall(ctx, agent.ID) },
		Charge: func(ctx context.Context, most int) (func(int), error) {
			return f.charge(ctx, agent.ID, most, f.capsAt(percent))
		},
	}
}

func (f *Fleet) recall(ctx context.Context, agent string) (past mind.Recollection, _ error) {
	entries, err := f.LatestEntries(ctx, agent, "", recalledEntries)
	if err == nil {
		past.Memories, err = f.ChosenMemories(ctx, agent)
	}
	for _, entry := range entries {
		past.Journal = append(past.Journal, entry.At.UTC().Format("Jan 2 15:04 ")+entry.Sentence())
	}
	return past, err
}

// charge counts the worst case first, so that neither a crash nor many calls at once can pass a cap.
func (f *Fleet) charge(ctx context.Context, agent string, most int, caps resource.ModelCaps) (settle func(tokens int), err error) {
	today := usageDay(f.Now())
	switch err := f.Store.Charge(ctx, today, agent, resource.Cost{Calls: 1, Tokens: most}, caps); {
	case errors.Is(err, store.ErrAgentCap):
		return nil, mind.ErrAgentCap
	case errors.Is(err, store.ErrFleetCap):
		return nil, mind.ErrFleetCap
	case err != nil:
		return nil, err
	}
	return func(tokens int) {
		_ = f.Store.Charge(context.WithoutCancel(ctx), today, agent, resource.Cost{Tokens: tokens - most}, caps) // else the worst case stands
	}, nil
}

// BrainFailure gives the code for a model's failure that is not its agent's fault, or "".
func BrainFailure(err error) resource.Code {
	switch {
	case errors.Is(err, mind.ErrAgentCap):
		return resource.DailyLimit
	case errors.Is(err, mind.ErrFleetCap):
		return resource.DailyCap
	case errors.Is(err, mind.ErrUnavailable):
		return resource.AIUnavailable
	default:
		return ""
	}
}

// CheckCaps refuses to begin something for agents of which one has a model brain, and has used so many percent of a cap.
func (f *Fleet) CheckCaps(ctx context.Context, percent int, agents ...Agent) error {
	now, caps := f.Now(), f.capsAt(percent)
	for _, agent := range agents {
		if habits, _ := f.Brains.Habits(agent.Brain); !habits.Model {
			continue
		}
		for _, payer := range []struct {
			id, name string
			most     resource.Cost
			code     resource.Code
		}{{agent.ID, agent.Name, caps.Agent, resource.DailyLimit}, {"", "the fleet", caps.Fleet, resource.DailyCap}} {
			used, err := f.Store.Used(ctx, usageDay(now), payer.id)
			if err != nil {
				return err
			} else if used.Calls >= payer.most.Calls || used.Tokens >= payer.most.Tokens {
				refusal := resource.Errorf(payer.code, "%s has used %s of models today, and may use %s; the count begins again at midnight UTC", payer.name, used, payer.most)
				refusal.RetryAfter = CapsResetAt(now).Sub(now)
				return refusal
			}
		}
	}
	return nil
}

// Usage reports what has been asked of models.
func (f *Fleet) Usage(ctx context.Context) (resource.Usage, error) {
	now := f.Now()
	usage := resource.Usage{Caps: f.ModelCaps, ResetsAt: CapsResetAt(now).UTC(), Agents: []resource.AgentUsage{}}
	for ago := range store.UsageDays {
		date := usageDay(now.Add(-time.Duration(ago) * day))
		used, err := f.Store.Used(ctx, date, "")
		if err != nil {
			return usage, err
		}
		usage.Days = append(usage.Days, resource.DayUsage{Day: date, Cost: used})
	}
	usage.Today = usage.Days[0].Cost
	byAgent, err := f.Store.UsedByAgent(ctx, usageDay(now))
	if err != nil || len(byAgent) == 0 {
		return usage, err
	}
	agents, err := f.ByID(ctx, slices.Collect(maps.Keys(byAgent)))
	names := map[string]string{}
	for _, agent := range agents {
		names[agent.ID] = agent.Name
	}
	for id, used := range byAgent {
		usage.Agents = append(usage.Agents, resource.AgentUsage{Agent: names[id], PublicID: id, Cost: used})
	}
	slices.SortFunc(usage.Agents, func(a, b resource.AgentUsage) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(a.PublicID, b.PublicID))
	})
	return usage, err
}

// UsedToday is what an agent, given by its ID, has asked of models today.
func (f *Fleet) UsedToday(ctx context.Context, agent string) (resource.Cost, error) {
	return f.Store.Used(ctx, usageDay(f.Now()), agent)
}

// BrainList describes the brains that an agent can be given.
func (f *Fleet) BrainList() (list resource.BrainList) {
	for _, name := range f.Brains.Names() {
		habits, lives := f.Brains.Habits(name)
		played := slices.DeleteFunc(games.Names(), func(game string) bool { return !f.Brains.Plays(name, game) })
		list.Brains = append(list.Brains, resource.BrainInfo{Name: name, Lives: lives, Model: habits.Model, Games: played})
	}
	return list
}
