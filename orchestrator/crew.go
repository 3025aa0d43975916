package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/store"
)

// Job is one session or activity, for as long as this node owns it.
type Job struct {
	ID    string
	Fence store.Fence

	clock    *clock.Clock
	news     chan struct{}
	stopping <-chan struct{}
}

// Worker carries a job on from what is stored, and returns nil when there is nothing left to do.
// After an error it is started again. Its context ends if the job moves to another node.
type Worker func(context.Context, Job) error

// ErrStopping is what Sleep returns when the node is shutting down.
var ErrStopping = errors.New("the node is stopping")

// Sleep waits for news of the job, for a signal on also (which may be nil), or until the given time.
// It reports whether there is news. A time in the past only checks.
func (j Job) Sleep(ctx context.Context, until clock.Time, also <-chan struct{}) (news bool, err error) {
	select {
	case <-j.stopping:
		return false, ErrStopping
	case <-j.news:
		return true, nil
	default:
	}
	wait := j.clock.Until(until)
	if wait <= 0 {
		return false, ctx.Err()
	}
	// A machine that was suspended finds its timers late, so none runs long.
	timer := time.NewTimer(min(wait, time.Minute))
	defer timer.Stop()
	select {
	case <-j.news:
		return true, nil
	case <-also:
		return true, nil
	case <-timer.C:
		return false, nil
	case <-j.stopping:
		return false, ErrStopping
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// Host has this node run a worker for each of its jobs of a kind. Call it before Run.
func (f *Fleet) Host(kind store.WorkKind, worker Worker) {
	f.crews[kind] = &crew{fleet: f, kind: kind, worker: worker, running: map[string]chan struct{}{}, stopping: make(chan struct{})}
}

// crew keeps at most one goroutine for each job, and none for one without work.
type crew struct {
	fleet  *Fleet
	kind   store.WorkKind
	worker Worker

	mu       sync.Mutex
	running  map[string]chan struct{} // each job's news
	stopping chan struct{}
	done     sync.WaitGroup
}

// wake tells a job of news, starting it if need be. It does nothing for another node's job.
func (c *crew) wake(id string) {
	if c.fleet.node.tenureOf(id).lease == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	news, running := c.running[id]
	if !running && !c.stopped() {
		news = make(chan struct{}, 1)
		c.running[id] = news
		c.done.Go(func() { c.serve(id, news) })
		return
	}
	notify(news)
}

func (c *crew) stopped() bool {
	select {
	case <-c.stopping:
		return true
	default:
		return false
	}
}

func (c *crew) serve(id string, news chan struct{}) {
	for again := true; again; again = c.hasMore(id, news) {
		t := c.fleet.node.tenureOf(id)
		if t.lease == "" {
			continue
		}
		job := Job{ID: id, Fence: store.Fence{Partition: store.PartitionOf(id), Lease: t.lease}, clock: c.fleet.clock, news: news, stopping: c.stopping}
		err := c.work(t.ctx, job)
		if err == nil || errors.Is(err, ErrStopping) || t.ctx.Err() != nil {
			continue
		}
		pause := retryPause
		if !errors.Is(err, store.ErrUnavailable) && !errors.Is(err, store.ErrStale) {
			c.fleet.Log.Error("a job failed, and will start again from the store", "kind", c.kind, "id", id, "error", err)
			pause = 10 * time.Second
		}
		select {
		case <-time.After(pause):
		case <-c.stopping:
		}
		notify(news)
	}
}

// work confines a panic to the one job.
func (c *crew) work(ctx context.Context, job Job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return c.worker(ctx, job)
}

// hasMore takes news that came as the worker ended, or else retires the job. The lock lets none slip between.
func (c *crew) hasMore(id string, news chan struct{}) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(news) > 0 && !c.stopped() {
		<-news
		return true
	}
	delete(c.running, id)
	return false
}

func (c *crew) stop() {
	c.mu.Lock()
	close(c.stopping)
	c.mu.Unlock()
	c.done.Wait()
}
