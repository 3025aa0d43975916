package brain

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// pool bounds how many brains think at once, first come first served.
type pool struct {
	size   int64
	places *semaphore.Weighted
	open   context.Context
	shut   context.CancelFunc
}

// newPool leaves one of the cores for dispatch, unless there is only one.
func newPool(cores int) *pool { return newPoolOf(max(1, cores-1)) }

func newPoolOf(size int) *pool {
	p := &pool{size: int64(size)}
	p.places = semaphore.NewWeighted(p.size)
	p.open, p.shut = context.WithCancel(context.Background())
	return p
}

// run calls think once there is a place. A thought that ctx or close cut short is an error.
func (p *pool) run(ctx context.Context, think func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.open, cancel)()

	if p.places.Acquire(ctx, 1) != nil {
		return p.interruption(ctx)
	}
	defer p.places.Release(1)
	if err := p.interruption(ctx); err != nil {
		return err
	}
	err := think(ctx)
	if cut := p.interruption(ctx); cut != nil {
		return cut
	}
	return err
}

func (p *pool) interruption(ctx context.Context) error {
	if p.open.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}

// close interrupts every thought and waits for it.
func (p *pool) close() {
	p.shut()
	if p.places.Acquire(context.Background(), p.size) == nil {
		p.places.Release(p.size)
	}
}
