// Package sandbox is an offline stand-in for Cradle, for rehearsals and tests.
//
// It follows Cradle's manuals and guesses, in two dialects, where they are
// silent. It shares no limiting code with the gateway, so its ledger is an
// independent judge of a client. The core starts no goroutine and reads no
// clock: a world catches up with its ticks when a call tells it the time, and
// the same seed and calls give the same replies. Handler adds the real clock
// and network faults.
//
// Every id parameter is an Account.ID. Passing another is a bug and panics.
package sandbox

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/google/uuid"
)

// KeyPrefix begins every key that the sandbox generates.
const KeyPrefix = "sandbox_"

// ReloadEffect is what a reload or a session change does to unfinished commands.
type ReloadEffect int

// The three things that Cradle might do. Finished commands are remembered in each case.
const (
	// ReloadCancels ends them as cancelled.
	ReloadCancels ReloadEffect = iota
	// ReloadForgets drops them, so that results no longer knows them.
	ReloadForgets
	// ReloadHangs leaves them in their phase, holding their slots until control ends.
	ReloadHangs
)

// ReloadEffects lists every effect.
var ReloadEffects = []ReloadEffect{ReloadCancels, ReloadForgets, ReloadHangs}

func (e ReloadEffect) String() string { return [...]string{"cancel", "forget", "hang"}[e] }

// Options shape a sandbox. The zero value follows the manuals in the Plain dialect.
type Options struct {
	Seed     uint64
	Dialect  Dialect
	Tick     time.Duration // 0 is five seconds
	Jitter   time.Duration // each tick comes up to this late
	Skew     time.Duration // the sandbox's clock minus the caller's
	Limits   Limits
	OnReload ReloadEffect
	// SessionCommands is how many commands a runtime begins before it changes session: 0 is 300, negative is never.
	SessionCommands int
}

// WorldKind tells the full game from the NEW world, which has fewer verbs.
type WorldKind int

// The kinds of world.
const (
	Original WorldKind = iota
	NewStyle
)

// Character describes one ID to create.
type Character struct {
	Name    string
	Key     string // generated when empty
	Fighter bool   // only a fighter may hunt or enter the ruins
}

// Account is what a client needs to know of one ID.
type Account struct {
	ID          string `json:"id"` // the UUID
	Name        string `json:"name"`
	Key         string `json:"key"`          // the latest issued
	CharacterID string `json:"character_id"` // observation.agent.id
	World       int    `json:"world"`        // counted from 1
}

// Sandbox is a set of worlds behind Cradle's protocol. It is safe for concurrent use.
type Sandbox struct {
	opts Options

	mu       sync.Mutex
	entropy  *rand.ChaCha8 // IDs, keys and the seeds of worlds
	dice     *rand.Rand    // faults alone, so that they never disturb a world
	worlds   int
	accounts []*account
	byID     map[string]*account
	byKey    map[string]*account // revoked keys too, so that their use shows in the ledger
	faults   map[string]*Faults
}

// New makes a sandbox with no worlds.
func New(opts Options) *Sandbox {
	if opts.Tick <= 0 {
		opts.Tick = 5 * time.Second
	}
	opts.SessionCommands = cmp.Or(opts.SessionCommands, 300)
	opts.Limits = opts.Limits.orManual()
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], opts.Seed)
	s := &Sandbox{
		opts:    opts,
		entropy: rand.NewChaCha8(seed),
		byID:    map[string]*account{},
		byKey:   map[string]*account{},
		faults:  map[string]*Faults{},
	}
	s.dice = s.newDice()
	return s
}

func (s *Sandbox) newDice() *rand.Rand {
	return rand.New(rand.NewPCG(s.entropy.Uint64(), s.entropy.Uint64()))
}

// AddWorld opens one browser with the given characters in its lobby, f1. It panics if a key is already in use.
func (s *Sandbox) AddWorld(now time.Time, kind WorldKind, characters ...Character) []Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.worlds++
	w := newWorld(&s.opts, s.newDice(), kind, now)
	added := make([]Account, len(characters))
	for i, c := range characters {
		id := uuid.Must(uuid.NewRandomFromReader(s.entropy)).String()
		a := newAccount(Account{ID: id, Name: c.Name, CharacterID: s.opts.Dialect.characterID(id, i), World: s.worlds})
		w.admit(a, c.Fighter)
		s.grant(a, c.Key)
		s.accounts = append(s.accounts, a)
		s.byID[id] = a
		added[i] = a.Account
	}
	return added
}

// Accounts lists every ID in the order of creation.
func (s *Sandbox) Accounts() []Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Account, len(s.accounts))
	for i, a := range s.accounts {
		all[i] = a.Account
	}
	return all
}

// grant makes key, or a new one if it is empty, valid for the account.
func (s *Sandbox) grant(a *account, key string) {
	if key == "" {
		key = fmt.Sprintf("%s%016x%016x", KeyPrefix, s.entropy.Uint64(), s.entropy.Uint64())
	}
	if s.byKey[key] != nil {
		panic("sandbox: two characters were given the same key")
	}
	a.Key, a.keys[key], s.byKey[key] = key, true, a
}

// with runs do on an account, under the lock.
func (s *Sandbox) with(id string, do func(*account)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.byID[id]
	if a == nil {
		panic(fmt.Sprintf("sandbox: no account has the ID %q", id))
	}
	do(a)
}

// at is with, after the account has caught up with now.
func (s *Sandbox) at(now time.Time, id string, do func(*account)) {
	s.with(id, func(a *account) {
		a.catchUp(now)
		do(a)
	})
}
