// Package brain decides for an agent when its operator's own program does not.
package brain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"cradle-gateway/brain/engine"
	"cradle-gateway/resource"
)

// Errors that Move wraps.
var (
	ErrResigns = engine.ErrResigns
	ErrBlind   = errors.New("the game was not followed and its board cannot be read")
	ErrClosed  = errors.New("the brains are closed")
)

// player is a brain that can sit at a table.
type player interface {
	plays(game string) bool
	thinkTime() time.Duration
	move(ctx context.Context, q Question) (int, error)
	close()
}

// Brains holds every brain that an agent can have. It is safe for concurrent use.
type Brains struct {
	players map[string]player
	pool    *pool
}

// New gives the built-in brains and one for each profile. It starts no process.
func New(profiles map[string]Profile) (*Brains, error) {
	b := &Brains{players: map[string]player{}, pool: newPool(runtime.GOMAXPROCS(0))}
	for name, profile := range builtIn {
		b.players[name] = profile.player()
	}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		if err := profiles[name].Check(name); err != nil {
			return nil, err
		}
		b.players[name] = profiles[name].player()
	}
	return b, nil
}

func (p Profile) player() player {
	p.Think = cmp.Or(p.Think, DefaultThink)
	if p.Kind == KindEngine {
		return newEnginePlayer(p)
	}
	return bot{level: levels[cmp.Or(p.Level, "normal")], think: p.Think}
}

// Names lists the brains in alphabetical order.
func (b *Brains) Names() []string {
	names := append(slices.Collect(maps.Keys(b.players)), resource.BrainExternal)
	slices.Sort(names)
	return names
}

// Plays reports whether the named brain chooses moves at a game.
func (b *Brains) Plays(name, game string) bool {
	p, known := b.players[name]
	return known && p.plays(game)
}

// ThinkTime is about how long the named brain takes over a move, or 0 if it makes none.
func (b *Brains) ThinkTime(name string) time.Duration {
	if p, known := b.players[name]; known {
		return p.thinkTime()
	}
	return 0
}

// Places is how many brains can think at once.
func (b *Brains) Places() int { return int(b.pool.size) }

// Choice is a move, as an index into the question's Legal.
type Choice struct {
	Index int
	resource.Decision
}

// Move asks a brain for a move. The Decision is set even with an error.
func (b *Brains) Move(ctx context.Context, name string, q Question) (Choice, error) {
	index, err := b.move(ctx, name, q)
	return Choice{index, resource.Decision{Brain: name}}, err
}

func (b *Brains) move(ctx context.Context, name string, q Question) (index int, err error) {
	switch {
	case !slices.Contains(b.Names(), name):
		return 0, fmt.Errorf("brain %q is not one of: %s", name, strings.Join(b.Names(), ", "))
	case !b.Plays(name, q.Game):
		return 0, fmt.Errorf("brain %q does not play %q", name, q.Game)
	case len(q.Legal) == 0:
		return 0, fmt.Errorf("brain %q was offered no move", name)
	case q.Seat != 0 && q.Seat != 1:
		return 0, fmt.Errorf("brain %q was given seat %d at a table for two", name, q.Seat)
	}
	err = b.pool.run(ctx, func(ctx context.Context) (err error) {
		index, err = b.players[name].move(ctx, q)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("brain %q: %w", name, err)
	}
	return index, nil
}

// Close stops all thinking, and returns once every engine process has ended.
func (b *Brains) Close() {
	b.pool.close()
	for _, p := range b.players {
		p.close()
	}
}
