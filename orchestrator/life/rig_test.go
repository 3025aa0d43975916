package life_test

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"cradle-gateway/brain"
	"cradle-gateway/brain/mind"
	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/journal"
	"cradle-gateway/orchestrator/life"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
	"cradle-gateway/sandbox"
)

var epoch = clock.At(time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC))

// village is one world of the sandbox, whose inhabitants live on simulated time. It stands in for the store and the runners.
type village struct {
	t           *testing.T
	cradle      *sandbox.Sandbox
	brains      *brain.Brains
	now         clock.Time
	inhabitants []*inhabitant
	// meddle changes each plan, if it is set.
	meddle func(*mind.Plan)
}

// inhabitant is an agent's life and session, and what the test has seen of them.
type inhabitant struct {
	*village
	account sandbox.Account
	header  http.Header
	agent   orchestrator.Agent
	habits  mind.Habits
	life    life.State
	machine *session.Machine // nil while parked

	commands            map[string]*session.Command // of the life's orders
	arrived             []*session.Command
	news                []journal.Entry
	seq                 int64
	lifeAt, sessionAt   clock.Time
	ended               []*session.Command
	invitations         int
	lowestNeed, dayLeft int
}

func newVillage(t *testing.T, options sandbox.Options, kind sandbox.WorldKind, profiles map[string]brain.Profile, brains ...string) *village {
	v := &village{t: t, cradle: sandbox.New(options), now: epoch}
	var err error
	v.brains, err = brain.New(profiles)
	require.NoError(t, err)
	t.Cleanup(v.brains.Close)
	characters := make([]sandbox.Character, len(brains))
	for i := range characters {
		characters[i] = sandbox.Character{Name: "Villager " + strconv.Itoa(i), Fighter: (int(options.Seed)+i)%2 == 0}
	}
	for i, account := range v.cradle.AddWorld(v.now.UTC(), kind, characters...) {
		in := &inhabitant{
			village: v, account: account, life: life.State{Seed: options.Seed<<8 + uint64(i)}, commands: map[string]*session.Command{},
			agent:  orchestrator.Agent{Name: account.Name, Brain: brains[i], Orders: session.Orders{Limits: cradle.ManualLimits}},
			header: http.Header{"Authorization": {"Bearer " + account.Key}, cradle.AgentHeader: {cradle.AgentHeaderValue}, "Content-Type": {"application/json"}},
			lifeAt: epoch, sessionAt: clock.Never, lowestNeed: 100, dayLeft: cradle.ManualLimits.CommandsPerDay,
		}
		in.agent.ID = account.ID
		in.habits, _ = v.brains.Habits(brains[i])
		v.inhabitants = append(v.inhabitants, in)
	}
	return v
}

func (v *village) runFor(d time.Duration) {
	for end := v.now.Add(d); v.now < end; {
		next := end
		for _, in := range v.inhabitants {
			if in.lifeAt <= v.now {
				in.stepLife()
			}
			if in.sessionAt <= v.now {
				in.stepSession()
			}
			next = min(next, in.lifeAt, in.sessionAt)
		}
		v.now = max(v.now, next)
	}
}

func (in *inhabitant) stepLife() {
	facts := life.Facts{Now: in.now, Agent: &in.agent, Habits: in.habits, News: in.news, Outcomes: map[string]resource.Command{}}
	for id, c := range in.commands {
		if facts.Outcomes[id] = c.Resource(); c.Phase.Ended() {
			delete(in.commands, id)
		}
	}
	in.agent.Open, in.news = len(in.commands), nil
	choices, inBout := in.life.Choices, in.life.Bout != nil
	if _, in.lifeAt = in.life.Step(in.t.Context(), facts, in); in.lifeAt <= in.now {
		in.t.Fatalf("the life would spin: %+v", in.life)
	}
	if choices != in.life.Choices || inBout != (in.life.Bout != nil) {
		in.lifeAt = in.now
	}
	for _, order := range in.life.Orders {
		if in.commands[order.Command.ID] == nil {
			c := order.Pending()
			in.seq++
			c.Seq, in.commands[c.ID], in.arrived, in.sessionAt = in.seq, c, append(in.arrived, c), in.now
		}
	}
	if until := in.life.HoldUntil(); until != in.agent.BoutUntil {
		in.agent.BoutUntil, in.agent.Orders.AttendedUntil, in.sessionAt = until, until, in.now
	}
	if inBout && in.life.Bout == nil {
		in.dayLeft = min(in.dayLeft, in.agent.Budget(in.now).DayLeft)
	}
}

// stepSession makes one call at most.
func (in *inhabitant) stepSession() {
	if in.machine == nil {
		in.machine = session.Resume(in.now, in.agent.State, in.agent.Orders, nil, cradle.DefaultTimeout)
	}
	in.machine.Receive(in.now, in.agent.Orders, in.arrived)
	step := in.machine.Plan(in.now)
	in.arrived, in.sessionAt = nil, step.WakeAt
	if step.Call != nil {
		response := in.cradle.Exchange(in.now.UTC(), sandbox.Request{Method: http.MethodPost, Path: cradle.PathAgent, Header: in.header, Body: step.Call.Encode()})
		in.now = in.now.Add(40 * time.Millisecond)
		in.machine.Settle(in.now, cradle.ParseReply(step.Call.Op, response.Status, response.Header, response.Body))
		in.sessionAt = in.now
	}
	changes := in.machine.TakeChanges()
	if in.agent.State = in.machine.State; changes.Observation != nil {
		in.agent.Observation = changes.Observation
	}
	for _, c := range changes.Commands {
		if c.Phase.Ended() {
			in.ended = append(in.ended, c)
		}
	}
	for _, line := range changes.Heard {
		entry := journal.OfSpeech(line)
		entry.At, in.lifeAt = in.now, in.now
		in.news = append(in.news, entry)
	}
	if in.life.Bout != nil && (step.Call != nil || len(changes.Commands) > 0) {
		in.lifeAt = in.now
	}
	if step.Park {
		in.machine, in.sessionAt = nil, clock.Never
	}
}

// noteNeeds reads the sandbox's two dialects by itself, so that it does not share the resident's mistakes.
func (in *inhabitant) noteNeeds(observation []byte) {
	var seen struct {
		Agent struct{ Health int }
		Needs json.RawMessage
	}
	var keyed struct{ Energy, Fullness int }
	var listed []struct{ Value float64 }
	require.NoError(in.t, json.Unmarshal(observation, &seen))
	if json.Unmarshal(seen.Needs, &keyed) != nil {
		require.NoError(in.t, json.Unmarshal(seen.Needs, &listed))
		keyed.Energy, keyed.Fullness = int(100*listed[0].Value), int(100*listed[1].Value)
	}
	in.lowestNeed = min(in.lowestNeed, seen.Agent.Health, keyed.Energy, keyed.Fullness)
}

func (in *inhabitant) Next(ctx context.Context, s mind.Situation) (mind.Plan, error) {
	plan, err := in.brains.Next(ctx, in.agent.Brain, s)
	if s.Sight != nil {
		in.noteNeeds(s.Sight.Raw)
	}
	if in.meddle != nil {
		in.meddle(&plan)
	}
	return plan, err
}

func (in *inhabitant) Say(ctx context.Context, c mind.Conversation) (mind.Utterance, error) {
	return in.brains.Say(ctx, in.agent.Brain, c)
}

func (*inhabitant) Mates(context.Context) []string { return []string{"someone elsewhere"} }

func (in *inhabitant) Invite(context.Context, mind.Invitation) error {
	in.invitations++
	return nil
}

// talksTo lists when it spoke to another.
func (in *inhabitant) talksTo(other *inhabitant) (times []clock.Time) {
	for _, c := range in.ended {
		var args struct{ Target string }
		if c.Verb == cradle.VerbTalk && c.Phase == cradle.Completed && json.Unmarshal(c.Args, &args) == nil && args.Target == other.account.CharacterID {
			times = append(times, c.CreatedAt)
		}
	}
	return times
}

func (in *inhabitant) did(verb string) bool {
	return slices.ContainsFunc(in.ended, func(c *session.Command) bool { return c.Verb == verb && c.Phase == cradle.Completed })
}
