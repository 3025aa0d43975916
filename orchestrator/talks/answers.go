package talks

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const subjectLine = "line"

// Invite puts the invitation to each guest's policy, and then waits for those that want to be asked.
func (t *script) Invite(s *activity.Stage) bool {
	for i, guest := range s.Actors {
		switch policy := guest.Policy().Talks; {
		case t.Agreed[i]:
		case policy == resource.TalksNever:
			s.Cancel(activity.ReasonDeclined, "%s declined: its policy does not allow talks", guest.Name)
		case !guest.MayBeInvitedBy(s.Actors[0].Agent):
			s.Cancel(activity.ReasonDeclined, "%s declined: its policy does not allow invitations from %s", guest.Name, s.Actors[0].Name)
		case policy == resource.AcceptAuto:
			t.Agreed[i] = true
			s.Decide("%s accepted by its policy.", guest.Name)
		}
	}
	switch waiting := strings.Join(t.undecided(s.Record), " and "); {
	case s.State.Ended():
	case waiting == "":
		t.Asked = false
		return true
	case !t.Asked:
		s.Expect(t.AnswerTime, "waiting for %s to accept", waiting)
		for i, agreed := range t.Agreed {
			if !agreed {
				t.ask(s, i, 0)
			}
		}
	case s.Overdue():
		s.Cancel(resource.ReasonExpired, "%s did not accept in time", waiting)
	}
	return false
}

func (t *script) undecided(record *activity.Record) (names []string) {
	for i, agreed := range t.Agreed {
		if !agreed {
			names = append(names, record.Members[i].Name)
		}
	}
	return names
}

// ask tells a member's listeners that its answer is due by the present deadline.
func (t *script) ask(s *activity.Stage, member, turn int) {
	t.Asked = true
	s.Also(orchestrator.Announce(store.EventTalk, s.Members[member].ID, s.PublicID, resource.TalkNews{
		PublicID: s.PublicID, Topic: t.Topic, Agents: s.Names(), Turn: turn, AnswerBy: s.Deadline.UTC(),
	}))
}

// Hear takes an agent's answer. One that is refused changes nothing.
func (t *script) Hear(s *activity.Stage, message orchestrator.Message) bool {
	member := s.MemberOf(message.Agent)
	switch message.Subject {
	case activity.SubjectAccept:
		t.agree(s, member)
	case activity.SubjectDecline:
		s.Cancel(activity.ReasonDeclined, "%s declined: %s", s.Members[member].Name, cmp.Or(message.Text, "no reason given"))
	default:
		if message.Command.Verb == cradle.VerbTalk {
			var args struct{ Text string }
			_ = json.Unmarshal(message.Command.Args, &args) // it has been checked, and with no text it passes
			message.Text = args.Text
		}
		if refusal := t.refuse(s.Record, s.Actors[member].Agent, message.Turn); refusal != nil {
			s.Reply(message, cradle.Failed, commandCodes[refusal.Code], refusal.Message)
			return true
		}
		t.agree(s, member)
		s.Reply(message, cradle.Queued, "", "")
		s.Decide("%s's own program took turn %d.", s.Members[member].Name, t.taken()+1)
		t.take(s, message.Text, orchestrator.Message{Agent: message.Agent, At: message.At, Command: message.Command})
	}
	return true
}

// commandCodes gives the reason of a talk command that is refused, in words that a program written for Cradle knows if there are any.
var commandCodes = map[resource.Code]string{
	resource.BudgetExhausted: string(resource.BudgetExhausted), resource.NotYourTurn: cradle.CodeTargetBusy,
	resource.AlreadyEnded: cradle.CodeNotAvailable, resource.ValidationFailed: cradle.CodeNotAvailable,
}

func (t *script) agree(s *activity.Stage, member int) {
	if !t.Agreed[member] && !s.State.Ended() {
		t.Agreed[member] = true
		s.Decide("%s accepted.", s.Members[member].Name)
	}
}

// refuse says why an agent's own program may not take the next turn, which it may name, or returns nil.
func (t *script) refuse(record *activity.Record, agent *orchestrator.Agent, turn int) *resource.Error {
	switch next := record.Members[t.memberAt(t.taken())]; {
	case t.taken() == t.Turns:
		return resource.Errorf(resource.BudgetExhausted, "all %d turns of the talk have been taken", t.Turns)
	case record.State.Ended():
		return resource.Errorf(resource.AlreadyEnded, "the talk has ended: %s", record.Detail)
	case agent.Brain != resource.BrainExternal:
		return resource.Invalid("agent", "is %s, for whom the brain %s speaks", agent.Name, agent.Brain)
	case next.ID != agent.ID || turn != 0 && turn != t.taken()+1:
		return resource.Errorf(resource.NotYourTurn, "the next turn is number %d, and it is %s's", t.taken()+1, next.Name)
	default:
		return nil
	}
}

// Accept accepts an invitation for an agent.
func (t Talks) Accept(ctx context.Context, id string, answer resource.Answer) (resource.Talk, error) {
	return t.Answer(ctx, id, activity.SubjectAccept, answer, nil)
}

// Decline refuses an invitation, or leaves a talk, which ends it.
func (t Talks) Decline(ctx context.Context, id string, answer resource.Answer) (resource.Talk, error) {
	return t.Answer(ctx, id, activity.SubjectDecline, answer, nil)
}

// Speak takes the turn of an agent whose own program decides. It returns once the line is stored, which may be before it is spoken.
func (t Talks) Speak(ctx context.Context, id string, given resource.NewLine) (resource.Talk, error) {
	record, talk, err := t.Read(ctx, id)
	if err != nil {
		return resource.Talk{}, err
	}
	agent, err := t.FindMember(ctx, &record, given.Agent)
	if err = cmp.Or(err, t.checkLine(given)); err != nil {
		return resource.Talk{}, err
	}
	message := orchestrator.Message{Agent: agent.ID, Subject: subjectLine, Text: given.Text, Turn: cmp.Or(given.Turn, talk.taken()+1)}
	if talk.has(&record, message) {
		return show(&record, talk), nil
	} else if refusal := talk.refuse(&record, &agent, message.Turn); refusal != nil {
		return resource.Talk{}, refusal
	}
	if _, err = t.Tell(ctx, id, message); err == nil {
		record, talk, err = t.Read(ctx, id)
	}
	if err != nil {
		return resource.Talk{}, err
	}
	if refusal := talk.refuse(&record, &agent, message.Turn); refusal != nil && !talk.has(&record, message) {
		return resource.Talk{}, refusal // another line came first
	}
	return show(&record, talk), nil
}

// has reports whether the message's turn was taken with its very words.
func (t *script) has(record *activity.Record, message orchestrator.Message) bool {
	turn := message.Turn - 1
	return t.Topic != "" && turn < t.taken() && record.Members[t.memberAt(turn)].ID == message.Agent &&
		t.texts()[turn] == strings.Join(mind.Split(message.Text), " ")
}

func (t Talks) checkLine(given resource.NewLine) error {
	switch length := cradle.Length(given.Text); {
	case given.Turn < 0:
		return resource.Invalid("turn", "must be from 1 to %d", maxTurns)
	case given.Pass && given.Text != "":
		return resource.Invalid("text", "must be left out when the turn is passed")
	case !given.Pass && strings.TrimSpace(given.Text) == "":
		return resource.Invalid("text", "is required, unless pass is true")
	case length > mind.MaxUtterance:
		return resource.Invalid("text", "has %d characters; the most is %d", length, mind.MaxUtterance)
	default:
		return t.Fleet.CheckSecrecy("text", given.Text)
	}
}

// Answered implements orchestrator.TalkHost. A partner may be named as the fleet knows it, or as its world does.
func (t Talks) Answered(ctx context.Context, agent *orchestrator.Agent, target string) (string, error) {
	record, talk, err := t.Read(ctx, agent.Orders.Talk)
	if err != nil || talk.Topic == "" || agent.Brain != resource.BrainExternal {
		return "", err
	}
	var partners []string
	for _, member := range record.Members {
		if member.ID != agent.ID {
			partners = append(partners, member.ID)
		}
	}
	seen, err := t.Fleet.Observed(ctx, partners...)
	if slices.ContainsFunc(seen, func(partner orchestrator.Agent) bool {
		sight := cradle.ParseObservation(partner.Observation)
		return target == partner.ID || resource.FoldName(target) == resource.FoldName(partner.Name) ||
			record.Venue != resource.VenueGateway && sight != nil && (cradle.ID(target) == sight.Agent.ID || target == sight.Agent.Name)
	}) {
		return record.PublicID, nil
	}
	return "", err
}
