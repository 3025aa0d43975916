package pilot

import (
	"context"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// CheckTalker refuses an agent's token any talk but its own.
func (p *Pilots) CheckTalker(ctx context.Context, caller Caller, talk string) error {
	return checkMember(ctx, caller, p.Talks.HasMember, talk)
}

// TalkResponse is Accept or Decline of talks.Talks.
type TalkResponse func(ctx context.Context, talk string, answer resource.Answer) (resource.Talk, error)

// AnswerTalk gives an agent's response to a talk.
func (p *Pilots) AnswerTalk(ctx context.Context, caller Caller, respond TalkResponse, talk string, answer resource.Answer) (_ resource.Talk, err error) {
	if answer.Agent, err = p.answerer(ctx, caller, answer.Agent, cradle.VerbTalk, p.Talks.HasMember, talk); err != nil {
		return resource.Talk{}, err
	}
	return respond(ctx, talk, answer)
}

// Speak takes an agent's turn in a talk.
func (p *Pilots) Speak(ctx context.Context, caller Caller, talk string, line resource.NewLine) (_ resource.Talk, err error) {
	if line.Agent, err = p.answerer(ctx, caller, line.Agent, cradle.VerbTalk, p.Talks.HasMember, talk); err != nil {
		return resource.Talk{}, err
	}
	return p.Talks.Speak(ctx, talk, line)
}
