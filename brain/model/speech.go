package model

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cradle-gateway/brain/mind"
	"cradle-gateway/cradle"
)

const (
	truthful = "Claim no deed or finding that your journal does not show."
	lineTask = `You are in a conversation; the lines marked "own" are yours. Put your next line in "text": one or two short sentences, ` +
		`best under 80 characters and at most %d, in the language of the others or of the topic. Answer what was just said, keep to the topic, ` +
		`and repeat nothing. When your_turns_left is 1, bring the talk to a close. An empty "text" passes the turn. ` + truthful
	letterTask = `Put your written reply to the topic and the lines in "text", in their language and in at most %d characters. ` + truthful
)

// Say asks for a line, which is "" to pass.
func (m *Model) Say(ctx context.Context, c mind.Conversation) (mind.Utterance, error) {
	return m.write(ctx, c, lineTask, mind.MaxUtterance, true)
}

// Compose asks for a text of at most limit units, which is never empty.
func (m *Model) Compose(ctx context.Context, c mind.Conversation, limit int) (mind.Utterance, error) {
	return m.write(ctx, c, letterTask, limit, false)
}

func (m *Model) write(ctx context.Context, c mind.Conversation, task string, limit int, mayPass bool) (said mind.Utterance, err error) {
	const mostLines = 24
	data, err := introduce(ctx, c.Self)
	if err != nil {
		return said, err
	}
	data["topic"], data["listeners"], data["lines"], data["your_turns_left"] = c.Topic, c.Others, latest(c.Lines, mostLines), c.TurnsLeft
	said.Decision, err = m.ask(ctx, c.Self, question{"line", fmt.Sprintf(task, limit), data, []field{{name: "text"}}, func(answer map[string]string) error {
		text := answer["text"]
		if mayPass && !c.Secret(text) {
			text = shorten(text, limit)
		}
		switch {
		case text == "" && !mayPass:
			return errors.New("the text was empty")
		case cradle.Length(text) > limit:
			return fmt.Errorf("the text had %d characters, and may have %d", cradle.Length(text), limit)
		case c.Secret(text):
			return errors.New("the text held a secret")
		default:
			said.Text = text
			return nil
		}
	}})
	return said, err
}

// shorten keeps as many of a turn's lines as fit. A model that runs on is cut off, as a person would be, and not asked again.
func shorten(text string, limit int) string {
	for pieces := mind.Split(text); cradle.Length(text) > limit; pieces = pieces[:len(pieces)-1] {
		pieces = pieces[:min(len(pieces), limit)]
		text = strings.Join(pieces, " ")
	}
	return text
}
