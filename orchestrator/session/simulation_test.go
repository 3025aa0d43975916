package session_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

var (
	full      = flag.Bool("full", false, "simulate 2,000 schedules and an hour's backlog, and not 60 and five minutes")
	schedules = flag.Int("schedules", 0, "simulate so many random schedules instead")
)

func bySize[T any](usual, atFull T) T {
	if *full {
		return atFull
	}
	return usual
}

const (
	say  = `{"verb":"say","args":{"text":"hello"}}`
	rest = `{"verb":"rest"}`
)

var repertoire = []string{
	say, say, say, say, rest, `{"verb":"eat"}`, `{"verb":"read"}`, `{"verb":"wait","args":{"minutes":3}}`,
	`{"verb":"move","args":{"scene":"f3"}}`, `{"verb":"move","args":{"scene":"f1"}}`, `{"verb":"hunt"}`,
	`{"verb":"talk","args":{"target":"nobody"}}`, `{"verb":"gameMove","args":{"match":"none","column":3}}`,
}

// In these schedules a reload erases a command in doubt: while the observation
// still shows the old page, and on the first send after the ID was parked.
func TestACommandInDoubtIsNotRunAgainAfterAReload(t *testing.T) {
	simulate(t, 9473)
	simulate(t, 17584)
}

// TestSimulation plays seeded schedules of load and faults. Replay one with -run Simulation/SEED$.
func TestSimulation(t *testing.T) {
	for seed := range uint64(cmp.Or(*schedules, bySize(60, 2000))) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed)
		})
	}
}

func simulate(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	// One schedule in a hundred lasts a full day, and asks for more than the day allows.
	// One in three has only the faults that must cost nothing but time.
	length, load, gentle := time.Duration(1+random.IntN(6))*time.Minute, 1+random.IntN(30), seed%3 == 0
	ticks := []time.Duration{500 * time.Millisecond, 2 * time.Second, 5 * time.Second, 5 * time.Second, 5 * time.Second, 10 * time.Second}
	if seed%100 == 99 {
		length, load, ticks = 25*time.Hour, 1400, ticks[2:]
	}
	options := sandbox.Options{
		Seed: seed, Dialect: pick(random, sandbox.Dialects), Tick: pick(random, ticks), OnReload: pick(random, sandbox.ReloadEffects),
		Skew: time.Duration(random.IntN(7200)-3600) * time.Second, SessionCommands: pick(random, []int{0, 0, 10}),
	}
	options.Jitter = options.Tick * time.Duration(random.IntN(3)) / 20
	limits, kind := cradle.ManualLimits, sandbox.Original
	if random.IntN(5) == 0 && length < time.Hour {
		limits = cradle.Limits{Batch: 5, InFlight: 2 + random.IntN(4), ActionsPerMinute: 1 + random.IntN(12), RequestsPerMinute: 6 + random.IntN(85), CommandsPerDay: 10 + random.IntN(30)}
		options.Limits = sandbox.Limits(limits)
	}
	if gentle {
		options.SessionCommands = -1
	} else if random.IntN(10) == 0 {
		kind = sandbox.NewStyle
	}
	r := newRig(t, options, kind)
	r.orders.Limits, r.latency = limits, pick(random, []time.Duration{5 * time.Millisecond, 200 * time.Millisecond, 3 * time.Second})

	scheduleLoad(r, length, load, gentle)
	scheduleTrouble(r, length, gentle)
	scheduleProgram(r, rand.New(rand.NewPCG(seed, 2)), length, gentle)
	if kind == sandbox.NewStyle { // the sandbox expects its verbs to be known once it has sent them, even in a reply that is lost
		later := r.mishap
		r.mishap = func(request cradle.Request) (fate mishap) {
			if r.machine.Sight.At != 0 {
				fate = later(request)
			}
			return fate
		}
	}
	r.finish()

	if gentle {
		ledger := r.ledger()
		require.Len(t, ledger.Commands, len(r.ids), "every command reaches the game")
		require.False(t, slices.ContainsFunc(r.ids, func(id string) bool { return r.command(id).Phase == cradle.Cancelled }), "none is cancelled")
		require.False(t, slices.ContainsFunc(r.ids, func(id string) bool { return r.command(id).Reason == resource.ReasonOutcomeUnknown }), "none is unknown")
		require.Zero(t, ledger.Lapses, "the character is handed back, and never just dropped")
	}
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func scheduleLoad(r *rig, length time.Duration, load int, gentle bool) {
	for load > 0 {
		burst := 1 + r.random.IntN(min(load, 40))
		load -= burst
		r.at(r.between(0, length), func() {
			for range burst {
				id := r.submit(pick(r.random, repertoire), func(c *session.Command) {
					if !gentle && r.random.IntN(8) == 0 {
						c.ExpiresAt = r.now.Add(r.between(time.Second, 3*time.Minute))
					}
				})
				if !gentle && r.random.IntN(30) == 0 {
					r.world.Refuse(r.account.ID, id)
				}
			}
		})
	}
}

// scheduleProgram has a program observe now and then, and change its mind. It has its own dice, which leaves the other schedules as they are.
func scheduleProgram(r *rig, random *rand.Rand, length time.Duration, gentle bool) {
	if random.IntN(3) > 0 {
		return
	}
	for range 1 + random.IntN(8) {
		r.at(time.Duration(random.Int64N(int64(length))), func() {
			if r.attend(); !gentle && len(r.ids) > 0 {
				r.cancel(pick(random, r.ids))
			}
		})
	}
}

func scheduleTrouble(r *rig, length time.Duration, gentle bool) {
	id, chance, lastCall := r.account.ID, pick(r.random, []float64{0, 0.02, 0.1, 0.3}), none
	r.mishap = func(cradle.Request) mishap {
		// Mishaps in a row can outlast the lease, which is not a gentle thing to happen.
		if r.random.Float64() >= chance || gentle && (lastCall != none || r.orders.Limits.RequestsPerMinute < 20) {
			lastCall = none
		} else {
			lastCall = 1 + mishap(r.random.IntN(int(mishaps-1)))
		}
		return lastCall
	}
	later := func(do func()) {
		r.at(r.now.Sub(epoch)+r.between(time.Second, 15*time.Minute)/time.Duration(1+r.random.IntN(20)), do)
	}
	troubles := []func(){
		func() { r.world.Exhaust(r.now.UTC(), id) },
		func() { r.world.Delay(id, "rest", r.between(0, 4*time.Minute)) },
		func() { r.orders.Paused = true; later(func() { r.orders.Paused = false }) },
		// The rest are harsh.
		func() { r.world.Throttle(r.now.UTC(), id, r.between(time.Second, 3*time.Minute)) },
		func() { r.world.Reload(r.now.UTC(), id) },
		func() { r.submit(`{"verb":"rest","interrupt":true}`) },
		r.release,
		func() {
			r.world.SetOnline(r.now.UTC(), id, false)
			later(func() { r.world.SetOnline(r.now.UTC(), id, true) })
		},
		func() {
			r.world.RevokeKey(id)
			later(func() { r.account.Key, r.orders.KeyCheckedAt = r.world.IssueKey(id), r.now })
		},
		func() {
			before := chance
			chance = 1
			later(func() { chance = min(before, 0.3) })
		},
	}
	if gentle {
		troubles = troubles[:3]
	}
	for range r.random.IntN(5) + int(length/time.Hour) {
		r.at(r.between(0, length), pick(r.random, troubles))
	}
}

// The checks are only worth something if they can fail.
func TestTheLedgerCatchesALimiterThatIsTooGenerous(t *testing.T) {
	generous := map[string]func(*cradle.Limits){
		"action_rate":  func(l *cradle.Limits) { l.ActionsPerMinute++ },
		"request_rate": func(l *cradle.Limits) { l.RequestsPerMinute *= 3 },
		"queue_full":   func(l *cradle.Limits) { l.InFlight += 2 },
		"history_full": func(l *cradle.Limits) { l.CommandsPerDay++ },
	}
	for offence, loosen := range generous {
		t.Run(offence, func(t *testing.T) {
			r := newRig(t, sandbox.Options{Tick: 500 * time.Millisecond, Limits: sandbox.Limits{CommandsPerDay: 30}}, sandbox.Original)
			r.orders.Limits.CommandsPerDay = 30
			loosen(&r.orders.Limits)
			r.submitMany(30, say)
			r.world.Delay(r.account.ID, "rest", time.Minute)
			r.at(0, func() { r.submit(rest) })
			if offence == "request_rate" {
				r.world.Delay(r.account.ID, "say", 10*time.Second)
			}
			r.runFor(5 * time.Minute)
			require.Contains(t, fmt.Sprint(r.brokenPromises()), offence)
		})
	}
}
