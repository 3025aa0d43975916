package activity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// The subjects of the answers to an invitation.
const (
	SubjectAccept  = "accept"
	SubjectDecline = "decline"
)

// An external brain's time for a turn, or for an invitation.
const (
	defaultAnswerTime = 2 * time.Minute
	minAnswerTime     = time.Second
	maxAnswerTime     = time.Hour
)

const maxReason = 200

// CheckAnswerTime refuses a field's number of seconds, unless it is 0 for the default.
func CheckAnswerTime(field string, seconds float64) error {
	if seconds != 0 && (seconds < minAnswerTime.Seconds() || seconds > maxAnswerTime.Seconds()) {
		return resource.Invalid(field, "must be from %.0f to %.0f seconds", minAnswerTime.Seconds(), maxAnswerTime.Seconds())
	}
	return nil
}

// AnswerTime converts a number of seconds that has been checked.
func AnswerTime(seconds float64) time.Duration { return cmp.Or(Seconds(seconds), defaultAnswerTime) }

// MemberOf gives an agent's index among the members, by its ID, or -1.
func (r *Record) MemberOf(agent string) int {
	return slices.IndexFunc(r.Members, func(member Member) bool { return member.ID == agent })
}

// HasMember reports whether an agent, given by its ID, takes part in an activity.
func (k *Desk[S, R]) HasMember(ctx context.Context, id, agent string) (bool, error) {
	record, _, err := k.Read(ctx, id)
	return record.MemberOf(agent) >= 0, err
}

// FindMember reads the agent that a request's field "agent" names, if it takes part.
func (k *Desk[S, R]) FindMember(ctx context.Context, record *Record, ref string) (orchestrator.Agent, error) {
	agent, err := k.Fleet.FindIn(ctx, "agent", ref)
	if err == nil && record.MemberOf(agent.ID) < 0 {
		err = resource.Invalid("agent", "is %s, who is not in this %s", agent.Name, k.kind.Noun())
	}
	return agent, err
}

// Answer tells an activity that has not ended a member's answer. object, which may be nil, can refuse it first.
func (k *Desk[S, R]) Answer(ctx context.Context, id, subject string, answer resource.Answer, object func(*Record) error) (shown R, _ error) {
	record, _, err := k.Read(ctx, id)
	if err != nil {
		return shown, err
	}
	agent, err := k.FindMember(ctx, &record, answer.Agent)
	switch {
	case err != nil:
	case cradle.Length(answer.Reason) > maxReason:
		err = resource.Invalid("reason", "has %d characters; the most is %d", cradle.Length(answer.Reason), maxReason)
	case record.State.Ended():
		err = ErrEnded
	case object != nil:
		err = object(&record)
	}
	if err = cmp.Or(err, k.Fleet.CheckSecrecy("reason", cradle.Clip(answer.Reason, maxReason))); err != nil {
		return shown, err
	}
	return k.Tell(ctx, id, orchestrator.Message{Agent: agent.ID, Subject: subject, Text: answer.Reason})
}
