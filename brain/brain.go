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
	"cradle-gateway/brain/mind"
	"cradle-gateway/brain/resident"
	"cradle-gateway/games"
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

// member is one brain. It has a player or else a model.
type member struct {
	player   player
	model    *modelBrain
	resident *resident.Resident
	language string
	hours    mind.Hours
}

// Brains holds every brain that an agent can have. It is safe for concurrent use.
type Brains struct {
	members map[string]*member
	pool    *pool
	keys    []string // of the model profiles
}

// shortestKey tells a key from the stand-ins that local servers take, such as "none" or "ollama", which are ordinary words.
const shortestKey = 7

// New gives the built-in brains and one for each profile. It starts no process and opens no connection.
func New(profiles map[string]Profile) (*Brains, error) {
	b := &Brains{members: map[string]*member{}, pool: newPool(runtime.GOMAXPROCS(0))}
	for name, profile := range builtIn {
		b.members[name] = profile.member()
	}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		profile := profiles[name]
		if err := profile.Check(name); err != nil {
			return nil, err
		}
		if b.members[name] = profile.member(); len(profile.Key) >= shortestKey {
			b.keys = append(b.keys, profile.Key)
		}
	}
	return b, nil
}

func (p Profile) member() *member {
	p.Think = cmp.Or(p.Think, DefaultThink)
	m := &member{language: p.Language}
	m.hours, _, _ = p.hours()
	switch p.Kind {
	case KindModel:
		m.model = newModelBrain(p)
	case KindEngine:
		m.player = newEnginePlayer(p)
	case KindResident:
		m.resident = &resident.Resident{Temperament: resident.Named(cmp.Or(p.Temperament, resident.DefaultTemperament), p.Weights), Language: p.Language}
		fallthrough
	default:
		m.player = bot{level: levels[cmp.Or(p.Level, "normal")], think: p.Think}
	}
	return m
}

// Names lists the brains in alphabetical order.
func (b *Brains) Names() []string {
	names := append(slices.Collect(maps.Keys(b.members)), resource.BrainExternal)
	slices.Sort(names)
	return names
}

func (b *Brains) find(name string) (*member, error) {
	switch m := b.members[name]; {
	case m != nil:
		return m, nil
	case name == resource.BrainExternal:
		return nil, errors.New("the operator's own program decides")
	default:
		return nil, fmt.Errorf("it is not one of: %s", strings.Join(b.Names(), ", "))
	}
}

// Plays reports whether the named brain chooses moves at a game.
func (b *Brains) Plays(name, game string) bool {
	m := b.members[name]
	return m != nil && (m.model != nil && slices.Contains(games.Names(), game) || m.player != nil && m.player.plays(game))
}

// ThinkTime is about how long the named brain takes over a move, or 0 if it makes none.
func (b *Brains) ThinkTime(name string) time.Duration {
	switch m := b.members[name]; {
	case m == nil:
		return 0
	case m.model != nil:
		return modelThink
	default:
		return m.player.thinkTime()
	}
}

// Places is how many bots and engines can think at once.
func (b *Brains) Places() int { return int(b.pool.size) }

// Choice is a move, as an index into the question's Legal.
type Choice struct {
	Index int
	resource.Decision
}

// Move asks a brain for a move. The Decision is set even with an error.
func (b *Brains) Move(ctx context.Context, name string, q Question) (choice Choice, err error) {
	switch m, unknown := b.find(name); {
	case unknown != nil:
		err = unknown
	case !b.Plays(name, q.Game):
		err = fmt.Errorf("it does not play %q", q.Game)
	case len(q.Legal) == 0:
		err = errors.New("it was offered no move")
	case q.Seat != 0 && q.Seat != 1:
		err = fmt.Errorf("it was given seat %d at a table for two", q.Seat)
	case m.model != nil && len(q.Legal) == 1:
		choice.Reason = "the only legal move"
	case m.model != nil:
		err = m.model.consult(ctx, func(ctx context.Context) (err error) {
			choice.Index, choice.Decision, err = m.model.Move(ctx, b.guard(q.Self), q.turn())
			return err
		})
	default:
		err = b.pool.run(ctx, func(ctx context.Context) (err error) {
			choice.Index, err = m.player.move(ctx, q)
			return err
		})
	}
	choice.Brain = name
	return choice, blame(name, err)
}

// Close stops all thinking, and returns once every engine process and model call has ended.
func (b *Brains) Close() {
	b.pool.close()
	for _, m := range b.members {
		if m.model != nil {
			m.model.close()
		} else {
			m.player.close()
		}
	}
}
