package brain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"cradle-gateway/brain/mind"
	"cradle-gateway/brain/model"
	"cradle-gateway/brain/phrasebook"
)

// modelThink is a guess, for forecasts, at how long a model takes over a move.
const modelThink = 5 * time.Second

// modelBrain waits on the network, so it has a pool of its own and takes no place among the bots.
type modelBrain struct {
	*model.Model
	pool    *pool
	timeout time.Duration
}

func newModelBrain(p Profile) *modelBrain {
	language := map[string]string{phrasebook.English: "English", phrasebook.Korean: "Korean"}[p.Language]
	return &modelBrain{model.New(p.Settings, language), newPoolOf(cmp.Or(p.Parallel, DefaultParallel)), cmp.Or(p.Timeout, DefaultTimeout)}
}

// consult runs one decision within the timeout, the wait for a place included.
func (m *modelBrain) consult(ctx context.Context, decide func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	var decided, begun bool
	err := m.pool.run(limited, func(ctx context.Context) error {
		err := decide(ctx)
		decided, begun = err == nil, true
		return err
	})
	switch {
	case ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded):
		return err
	case decided:
		return nil
	case begun:
		return fmt.Errorf("%w within %s", mind.ErrUnavailable, m.timeout)
	default:
		return fmt.Errorf("%w: all %d of the profile's parallel calls were busy for %s", mind.ErrUnavailable, m.pool.size, m.timeout)
	}
}

func (m *modelBrain) close() {
	m.pool.close()
	m.Close()
}
