package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator/session"
	"cradle-gateway/resource"
)

// firstLook is how long a command may wait to learn who is in sight.
const firstLook = cradle.Tick + 2*time.Second

// evidenceLife is how long it is worth remembering that two agents were in different worlds.
const evidenceLife = 10 * time.Minute

// LatelyApart reports whether two agents were lately seen on different pages, which spares taking control only to look.
func (a *Agent) LatelyApart(other *Agent, now clock.Time) bool {
	own, theirs := a.State.Sight, other.State.Sight
	return own.Stream != "" && theirs.Stream != "" && own.Stream != theirs.Stream && now.Sub(min(own.At, theirs.At)) < evidenceLife
}

// encounter is the args of a talk or a play.
type encounter struct{ Target, Text, Game string }

// carryAcross turns each talk to a distant fleet-mate into a relayed line, and each such play into
// an invitation that the command joins. It returns the matches that it began, even with an error.
func (f *Fleet) carryAcross(ctx context.Context, id string, commands []*session.Command) (begun []string, _ error) {
	for _, c := range commands {
		var args encounter
		if c.Answer || c.Verb != cradle.VerbTalk && c.Verb != cradle.VerbPlay || json.Unmarshal(c.Args, &args) != nil || args.Target == "" || args.Text+args.Game == "" {
			continue
		}
		mate, err := f.distantMate(ctx, id, c.ID, args.Target)
		switch {
		case err != nil:
			return begun, err
		case mate == "":
		case c.Verb == cradle.VerbTalk:
			c.RelayTo = mate
		default:
			request := resource.NewMatch{Players: []string{id, mate}}
			request.Game, request.Venue = args.Game, resource.VenueGateway
			match, err := f.Games.Challenge(ctx, id, request, "command "+c.ID)
			if err != nil {
				return begun, err
			}
			c.Activity, c.Answer, c.ExpiresAt, begun = match.PublicID, true, 0, append(begun, match.PublicID)
		}
	}
	return begun, nil
}

// distantMate gives the ID of the agent that a new command targets, if that one is not in sight and its policy lets the sender approach it.
func (f *Fleet) distantMate(ctx context.Context, id, commandID, target string) (string, error) {
	mate, err := f.Find(ctx, target)
	if _, stranger := errors.AsType[*resource.Error](err); stranger || err == nil && mate.ID == id {
		return "", nil
	} else if err != nil {
		return "", err
	}
	if _, repeated, err := f.Store.Commands(ctx, id, commandID); len(repeated) > 0 || err != nil {
		return "", err
	}
	self, err := f.Seen(ctx, id)
	if err != nil || !mate.MayBeInvitedBy(&self) {
		return "", err
	}
	if !self.State.InView() {
		if self.Status(f.Now()) == resource.Offline || self.LatelyApart(&mate, f.Now()) {
			return mate.ID, nil
		}
		if self, err = f.lookFor(ctx, id, firstLook, firstLook, true); err != nil {
			return "", err
		}
	}
	if sight := cradle.ParseObservation(self.Observation); sight != nil && sight.Shows(target) && self.Status(f.Now()) != resource.Offline {
		return "", nil
	}
	return mate.ID, nil
}

// RelayedLine is a line that the gateway carries to a target, as it stands in the speech of one agent. Both are given by their IDs.
func RelayedLine(at clock.Time, speaker *Agent, target, text, agent string) resource.Speech {
	return resource.Speech{
		At: at.UTC(), Speaker: speaker.Name, SpeakerID: speaker.ID, Target: target, Text: text,
		Source: resource.SourceRelay, Own: agent == speaker.ID, ToMe: agent == target,
	}
}
