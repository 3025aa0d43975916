package missions

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

const (
	// confirmTries, with their growing pauses, outlast a receptionist who takes 300 ticks over a reply.
	confirmTries = 10
	// confirmsBeforeResending is how many must fail before a reply whose outcome is unknown is taken for lost.
	confirmsBeforeResending = 6
)

// reply is the worker's answer to a message.
type reply struct {
	Text string `json:"text,omitempty"`
	// Asked is set while the worker's own program is awaited, and For has its command until the reply is handed in.
	Asked bool                 `json:"asked,omitempty"`
	For   orchestrator.Message `json:"for,omitzero"`
	// Given is set once a command has it.
	Given bool `json:"given,omitempty"`
	// Delivered is set once it has been handed in, or with Doubted once it may have been.
	Delivered bool `json:"delivered,omitempty"`
	Doubted   bool `json:"doubted,omitempty"`
	Resent    bool `json:"resent,omitempty"`
}

// answer gets the reply, and hands it in.
func (m *script) answer(ctx context.Context, s *activity.Stage) {
	r := &m.Reply
	if r.Text == "" {
		m.askForReply(ctx, s)
		return
	}
	m.begin(s, worker, cradle.VerbReplyMission)
	r.Given = true
	// One that may have arrived is not repeated for now: the confirmation will tell.
	r.Doubted = !m.underway(s, worker) && m.Errand.Failure == resource.ReasonOutcomeUnknown
	if r.Doubted || m.deliver(s, worker, cradle.VerbReplyMission, map[string]any{"mission": m.Board.ID, "text": r.Text}, true) {
		if r.Delivered = true; !r.Doubted {
			m.settleReply(s, cradle.Completed, "", "")
		}
	}
}

func (m *script) askForReply(ctx context.Context, s *activity.Stage) {
	author := s.Actors[worker]
	if author.Brain == resource.BrainExternal {
		if !m.Reply.Asked {
			m.Reply.Asked = true
			s.Expect(m.AnswerTime, "waiting for %s's own program to reply", author.Name)
			s.Also(orchestrator.Announce(store.EventProgress, author.ID, s.PublicID, resource.ActivityNews{
				ActivityRef: resource.ActivityRef{Kind: resource.Missions, PublicID: s.PublicID}, State: s.State, Detail: s.Detail,
			}))
		} else if s.Overdue() {
			s.Fail(activity.ReasonNoAnswer, "%s's own program did not reply in time; give the mission a reply, or the agent a brain", author.Name)
		}
		return
	}
	var written mind.Utterance
	err := s.Think(ctx, worker, func(ctx context.Context, self mind.Self) (_ resource.Decision, err error) {
		asker := s.Members[client].Name
		written, err = m.fleet.Brains.Compose(ctx, author.Brain, mind.Conversation{
			Self: self, Seed: m.Seed, Topic: m.Title, Others: []string{asker}, Lines: []mind.Line{{Speaker: asker, Text: m.Body}}, TurnsLeft: 1,
		}, cradle.MaxReply)
		return written.Decision, err
	})
	switch {
	case errors.Is(err, activity.ErrUndecided):
	case err != nil:
		s.Fail(activity.ReasonBrainFailed, "%s got no reply from its brain %s", author.Name, author.Brain)
	default:
		s.Decided(written.Decision, "wrote the reply for "+author.Name)
		m.Reply = reply{Text: written.Text}
		s.Expect(activity.StepTime, "about to hand in the reply")
	}
}

// confirm has the client confirm the reply. That works only once the receptionist has recorded it, which the board
// need not show in any way that the gateway can read, so it is tried ever more slowly.
func (m *script) confirm(s *activity.Stage) {
	m.begin(s, client, cradle.VerbConfirmMission)
	r, e := &m.Reply, &m.Errand
	recorded := slices.ContainsFunc(m.Board.Correspondence, func(l resource.Letter) bool { return stands(r.Text, l.Text) })
	switch {
	case m.underway(s, client):
	case slices.Contains(hopeless, e.Failure):
		s.Fail(e.Failure, "%s", m.setback(s, client))
	// One that completed may only be waiting for the receptionist itself, so the reply's showing is no reason to repeat it.
	case !m.due(s, client, recorded && !e.delivered()):
	case e.Tries == confirmTries:
		s.Fail(ReasonNotConfirmed, "%s tried %d times to confirm the reply, and the board never showed the request as ready", s.Members[client].Name, e.Tries)
	case e.Tries == confirmsBeforeResending && r.Doubted && !r.Resent && !recorded:
		s.Decide("Took the reply for lost: Cradle lost track of it, and it cannot be confirmed.")
		r.Delivered, r.Resent = false, true
	default:
		m.give(s, client, map[string]any{"mission": m.Board.ID})
	}
}

// refuse says why an agent's own program may not give the reply, or returns nil.
func (m *script) refuse(record *activity.Record, agent *orchestrator.Agent) *resource.Error {
	switch {
	case agent.ID != m.Parties[worker].ID:
		return resource.Invalid("agent", "is %s, and only the worker %s may reply", agent.Name, m.Parties[worker].Name)
	case m.Kind != cradle.MissionMessage:
		return resource.Invalid("text", "is for a message, and this is a %s mission", m.Kind)
	case m.Reply.Text != "":
		return resource.Errorf(resource.AlreadyExists, "the mission already has its reply")
	case record.Shown().State.Ended() || record.Ending != nil:
		return activity.ErrEnded
	case agent.Brain != resource.BrainExternal:
		return resource.Invalid("agent", "is %s, for whom the brain %s replies", agent.Name, agent.Brain)
	default:
		return nil
	}
}

type replyArgs struct {
	Mission cradle.ID
	Text    string
}

// takeReply takes the reply of the worker's own program. One that is refused changes nothing.
func (m *script) takeReply(s *activity.Stage, message orchestrator.Message) {
	refusal := activity.ErrEnded
	if s.Final == nil {
		refusal = m.refuse(s.Record, s.Actors[worker].Agent)
	}
	if refusal != nil {
		s.Reply(message, cradle.Failed, cradle.CodeNotAvailable, refusal.Message)
		return
	}
	args := replyArgs{Text: message.Text}
	_ = json.Unmarshal(message.Command.Args, &args) // a command has been checked, and a request has none
	s.Reply(message, cradle.Queued, "", "")
	s.Decide("%s's own program gave the reply.", s.Members[worker].Name)
	if m.Reply.Asked {
		s.Expect(activity.StepTime, "about to hand in the reply")
	}
	m.Reply = reply{Text: args.Text, For: message}
}

// settleReply ends the worker's own replyMission, if there is one.
func (m *script) settleReply(s *activity.Stage, phase cradle.Phase, reason, detail string) {
	s.Reply(m.Reply.For, phase, reason, detail)
	m.Reply.For, m.Reply.Asked = orchestrator.Message{}, false
}

// dropReply is settleReply at the mission's end.
func (m *script) dropReply(s *activity.Stage) {
	switch {
	case s.State == resource.Finished:
		m.settleReply(s, cradle.Completed, "", "")
	case m.Reply.Given:
		m.settleReply(s, cradle.Failed, resource.ReasonOutcomeUnknown, "the mission ended before Cradle confirmed the reply: "+s.Detail)
	default:
		m.settleReply(s, cradle.Cancelled, resource.ReasonActivityEnded, s.Detail)
	}
}

// Answered implements orchestrator.MissionHost. The command may name the request by Cradle's ID, or the mission by its own.
func (d Missions) Answered(ctx context.Context, agentID string, c cradle.Command) (string, error) {
	var args replyArgs
	agent, err := d.Fleet.Find(ctx, agentID)
	if err != nil || agent.Reserved.Kind != string(resource.Missions) || json.Unmarshal(c.Args, &args) != nil {
		return "", err
	}
	record, m, err := d.Read(ctx, agent.Reserved.Activity)
	if err != nil || m.refuse(&record, &agent) != nil || string(args.Mission) != record.PublicID && (m.Board == nil || args.Mission != m.key()) {
		return "", err
	}
	return record.PublicID, nil
}

// Reply gives the reply for a worker whose own program decides. It returns once that is stored, and a repeat is harmless.
func (d Missions) Reply(ctx context.Context, id string, given resource.MissionReply) (resource.Mission, error) {
	record, m, err := d.Read(ctx, id)
	if err != nil {
		return resource.Mission{}, err
	}
	if given.Agent == "" {
		given.Agent = m.Parties[worker].ID
	}
	agent, err := d.Fleet.FindIn(ctx, "agent", given.Agent)
	if err == nil {
		err = d.checkReply("text", given.Text)
	}
	if err == nil && m.refuse(&record, &agent) == nil {
		if _, err = d.Tell(ctx, id, orchestrator.Message{Agent: agent.ID, Subject: subjectReply, Text: given.Text}); err == nil {
			record, m, err = d.Read(ctx, id)
		}
	}
	if err != nil {
		return resource.Mission{}, err
	}
	if refusal := m.refuse(&record, &agent); refusal != nil && (refusal.Code != resource.AlreadyExists || m.Reply.Text != given.Text) {
		return resource.Mission{}, refusal
	}
	return show(&record, m), nil
}
