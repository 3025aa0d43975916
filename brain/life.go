package brain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cradle-gateway/brain/mind"
	"cradle-gateway/brain/phrasebook"
	"cradle-gateway/cradle"
)

// Habits reports whether the named brain lives by itself, and how.
func (b *Brains) Habits(name string) (mind.Habits, bool) {
	if m := b.members[name]; m != nil && (m.resident != nil || m.model != nil) {
		return mind.Habits{Hours: m.hours, Model: m.model != nil}, true
	}
	return mind.Habits{}, false
}

// Next asks a brain that lives what to do. The plan has passed the situation's Check. Its Decision is set even with an error.
func (b *Brains) Next(ctx context.Context, name string, s mind.Situation) (plan mind.Plan, err error) {
	s.Self = b.guard(s.Self)
	m, err := b.find(name)
	switch {
	case err != nil:
	case m.model != nil:
		err = m.model.consult(ctx, func(ctx context.Context) (err error) {
			plan, err = m.model.Next(ctx, s)
			return err
		})
	case m.resident != nil:
		plan = m.resident.Next(s)
	default:
		err = errors.New("it does not live by itself")
	}
	plan.Brain = name
	return plan, blame(name, err)
}

// Say asks any brain but the external one for a line. The Decision is set even with an error.
func (b *Brains) Say(ctx context.Context, name string, c mind.Conversation) (mind.Utterance, error) {
	c.Self = b.guard(c.Self)
	return b.utter(ctx, name,
		func(ctx context.Context, m *modelBrain) (mind.Utterance, error) { return m.Say(ctx, c) },
		func(language string) (string, string) { return phrasebook.Line(language, c) })
}

// Compose is Say for a written reply to the conversation's topic and lines, on one line and of 1 to limit units.
// A brain with no model says only that it has nothing to report.
func (b *Brains) Compose(ctx context.Context, name string, c mind.Conversation, limit int) (mind.Utterance, error) {
	c.Self = b.guard(c.Self)
	return b.utter(ctx, name,
		func(ctx context.Context, m *modelBrain) (mind.Utterance, error) { return m.Compose(ctx, c, limit) },
		func(language string) (string, string) {
			letter := phrasebook.Letter(language, c)
			if cradle.Length(letter) > limit {
				letter = cradle.Clip(letter, limit-1)
			}
			return letter, "has no model to write with"
		})
}

func (b *Brains) utter(ctx context.Context, name string,
	ask func(context.Context, *modelBrain) (mind.Utterance, error), recite func(language string) (text, reason string),
) (said mind.Utterance, err error) {
	m, err := b.find(name)
	switch {
	case err != nil:
	case m.model != nil:
		err = m.model.consult(ctx, func(ctx context.Context) (err error) {
			said, err = ask(ctx, m.model)
			return err
		})
	default:
		said.Text, said.Reason = recite(m.language)
	}
	said.Brain = name
	return said, blame(name, err)
}

// guard makes the keys of all the model profiles secrets too.
func (b *Brains) guard(self mind.Self) mind.Self {
	known := self.Secret
	self.Secret = func(text string) bool {
		return known != nil && known(text) || slices.ContainsFunc(b.keys, func(key string) bool { return strings.Contains(text, key) })
	}
	return self
}

func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("brain %q: %w", name, err)
}
