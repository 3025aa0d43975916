package life

import (
	"context"
	"errors"
	"slices"

	"cradle-gateway/brain/mind"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/talks"
	"cradle-gateway/resource"
)

const (
	// matesSampled keeps the search for company as cheap in a large fleet as in a small one.
	matesSampled = 12
	matesOffered = 3
	invitedTurns = 6
)

// staging is for what agents begin themselves. At the gateway it takes no control, and none of either's budget.
var staging = resource.Staging{Venue: resource.VenueGateway, Pace: 1}

// Next implements Aid.
func (r *runner) Next(ctx context.Context, s mind.Situation) (mind.Plan, error) {
	s.Self = r.fleet.Self(&r.agent, orchestrator.LifeCaps)
	plan, err := r.fleet.Brains.Next(ctx, r.agent.Brain, s)
	return plan, r.heed(err)
}

// Say implements Aid.
func (r *runner) Say(ctx context.Context, c mind.Conversation) (mind.Utterance, error) {
	c.Self = r.fleet.Self(&r.agent, orchestrator.LifeCaps)
	said, err := r.fleet.Brains.Say(ctx, r.agent.Brain, c)
	return said, r.heed(err)
}

// Mates implements Aid.
func (r *runner) Mates(ctx context.Context) (names []string) {
	agents, _ := r.fleet.SomeAgents(ctx, matesSampled) // without the store there is no company, and the step will not be saved
	for _, mate := range agents {
		if len(names) < matesOffered && r.mayInvite(ctx, &mate) {
			names = append(names, mate.Name)
		}
	}
	return names
}

// mayInvite leaves alone an operator's own programs, and any agent that is busy, asleep, or would have to be asked.
func (r *runner) mayInvite(ctx context.Context, mate *orchestrator.Agent) bool {
	habits, _ := r.fleet.Brains.Habits(mate.Brain)
	now, policy := r.fleet.Now(), mate.Policy()
	if mate.ID == r.agent.ID || mate.Brain == resource.BrainExternal || !slices.Contains(r.fleet.Brains.Names(), mate.Brain) ||
		mate.Paused || mate.Open > 0 || mate.Reserved.Activity != "" || mate.AttendedUntil > now || habits.Hours.Next(now.UTC()).After(now.UTC()) ||
		policy.Accept != resource.AcceptAuto || policy.Talks != resource.AcceptAuto || !mate.MayBeInvitedBy(&r.agent) {
		return false
	}
	cooling, err := r.fleet.Store.Cooling(ctx, r.agent.ID, mate.ID)
	return err == nil && !cooling && r.fleet.CheckCaps(ctx, orchestrator.LifeCaps, r.agent, *mate) == nil
}

// Invite implements Aid. The claim on the pair also keeps a step that is taken again from inviting twice.
func (r *runner) Invite(ctx context.Context, invitation mind.Invitation) error {
	mate, err := r.fleet.IDOf(ctx, invitation.Mate)
	if err != nil {
		return err
	}
	claimed, err := r.fleet.Store.ClaimPair(ctx, r.agent.ID, mate, talks.CoolingOff)
	switch pair := []string{r.agent.ID, mate}; {
	case err != nil:
	case !claimed:
		err = errors.New("the two are cooling off")
	case invitation.Game != "":
		_, err = r.matches.Start(ctx, resource.NewMatch{Players: pair, Play: resource.Play{Game: invitation.Game, Staging: staging}}, "")
	default:
		_, err = r.talks.Start(ctx, resource.NewTalk{Agents: pair, Topic: invitation.Topic, Turns: invitedTurns, Staging: staging}, "")
	}
	return err
}
