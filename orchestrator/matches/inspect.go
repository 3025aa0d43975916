package matches

import (
	"context"

	"cradle-gateway/resource"
)

// Inspect is the desk's, except that a brain's reasons are held back until the end of a game with hidden cards, which they could give away.
func (m Matches) Inspect(ctx context.Context, id string) (resource.Inspection, error) {
	record, match, err := m.Read(ctx, id)
	if err != nil {
		return resource.Inspection{}, err
	}
	inspection, err := m.Desk.Inspect(ctx, id)
	for i := range inspection.Steps {
		if step := &inspection.Steps[i]; step.Decision != nil && match.rules().Hidden && !record.State.Ended() {
			step.Decision.Reason = ""
			step.Text = step.Decision.Explain("decided, for a reason that is shown after the game")
		}
	}
	return inspection, err
}
