package brain

import (
	"context"

	"cradle-gateway/brain/mind"
)

// Habits reports whether the named brain lives by itself, and how.
func (b *Brains) Habits(name string) (mind.Habits, bool) { return mind.Habits{}, false }

// Next asks a brain that lives what to do. The plan has passed the situation's Check. Its Decision is set even with an error.
func (b *Brains) Next(ctx context.Context, name string, s mind.Situation) (mind.Plan, error) {
	return mind.Plan{}, mind.ErrUnavailable
}

// Say asks any brain but the external one for a line. The Decision is set even with an error.
func (b *Brains) Say(ctx context.Context, name string, c mind.Conversation) (mind.Utterance, error) {
	return mind.Utterance{}, mind.ErrUnavailable
}
