package orchestrator

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
	"cradle-gateway/keys"
	"cradle-gateway/store"
)

const (
	leaseLength = 6 * time.Second
	leaseRenew  = time.Second
	// leaseMargin ends the lease early by the node's own reckoning, before a successor can begin.
	leaseMargin = time.Second
	// leaseGap between two renewals means that the node, or the store, was away.
	leaseGap = 3 * time.Second
	// retryPause spaces out attempts on a store that is down.
	retryPause = 250 * time.Millisecond
)

// node is this process's claim to partitions.
type node struct {
	name string

	mu        sync.RWMutex
	renewedAt time.Time
	tenures   [store.Partitions]tenure
	// rescan is set when wake-ups may have been missed.
	rescan atomic.Bool
}

// tenure is one unbroken ownership of a partition. Its context ends with it.
type tenure struct {
	lease string
	ctx   context.Context
	end   context.CancelFunc
	// steadySince is when it began, or when the lease was last renewed after a gap.
	steadySince clock.Time
}

func newNode() *node { return &node{name: rand.Text()} }

// leased reports whether no other node can have taken over yet.
func (n *node) leased() bool {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return time.Since(n.renewedAt) < leaseLength-leaseMargin
}

// tenureOf returns the node's hold on an ID's partition. Its lease is "" if there is none.
func (n *node) tenureOf(id string) tenure {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.tenures[store.PartitionOf(id)]
}

// SteadySince is the time from which a job has been served without a break, so that
// none before it should be held against anyone. It reports false during a break.
func (f *Fleet) SteadySince(job Job) (clock.Time, bool) {
	n := f.node
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.tenures[job.Fence.Partition].steadySince, time.Since(n.renewedAt) <= leaseGap
}

// renewed takes the store's word on a renewal that was sent at asked, and returns the partitions now owned.
func (n *node) renewed(ctx context.Context, leases store.Leases, asked time.Time, now clock.Time) (owned []int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	wasAway := time.Since(n.renewedAt) > leaseGap
	n.renewedAt = asked
	for partition, lease := range leases {
		t := &n.tenures[partition]
		if wasAway {
			t.steadySince = now
		}
		if t.lease != lease {
			if t.lease != "" {
				t.end()
			}
			if *t = (tenure{lease: lease, steadySince: now}); lease != "" {
				t.ctx, t.end = context.WithCancel(ctx)
				n.rescan.Store(true)
			}
		}
		if lease != "" {
			owned = append(owned, partition)
		}
	}
	return owned
}

func (f *Fleet) keepLease(ctx context.Context) {
	for down := false; ; {
		err := f.renewLease(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !down:
			f.Log.Error("Redis is unavailable: writes are refused, and nothing is sent to Cradle", "error", err)
		case err == nil && down:
			f.Log.Info("Redis is back")
		}
		pause := leaseRenew
		if down = err != nil; down {
			pause = retryPause
		}
		sleep(ctx, pause)
	}
}

func (f *Fleet) renewLease(ctx context.Context) error {
	if err := f.followClock(ctx); err != nil {
		return err
	}
	asked := time.Now()
	leases, err := f.Store.Lease(ctx, f.node.name, leaseLength)
	if err != nil {
		return err
	}
	owned := f.node.renewed(ctx, leases, asked, f.Now())
	if !f.node.rescan.Swap(false) {
		return nil
	}
	for kind, c := range f.crews {
		due, err := f.Store.Due(ctx, kind, owned)
		if err != nil {
			f.node.rescan.Store(true)
			return err
		}
		for _, id := range due {
			c.wake(id)
		}
	}
	return nil
}

// followEvents wakes whatever each event concerns: this node's workers, and anyone watching.
func (f *Fleet) followEvents(ctx context.Context) {
	for ; ctx.Err() == nil; sleep(ctx, retryPause) {
		tail, err := f.Store.Tail(ctx)
		for missed := true; err == nil; {
			if missed {
				f.node.rescan.Store(true)
				f.directory.clear()
				f.feed.interrupt()
				f.hub.signalAll()
				if f.learnKeys(ctx) != nil {
					break
				}
			}
			var events []store.Event
			events, missed, err = tail.Next(ctx, leaseRenew/2)
			for _, event := range events {
				f.route(event)
			}
			if missed {
				f.feed.interrupt() // before any listener moves past the gap
			}
			f.feed.publish(events)
		}
	}
}

func (f *Fleet) route(event store.Event) {
	switch {
	case event.Type == store.EventAgent:
		f.detector.Add(keys.Fingerprint(event.State))
		f.directory.forget(event.Agent)
		f.crews[store.Lives].wake(event.Agent)
	case event.Type == store.EventOrders, event.Type == store.EventCommand && event.State == string(cradle.Pending):
		f.crews[store.Sessions].wake(event.Agent)
	case event.Type == store.EventActivity && event.State != store.StateEnded && f.crews[store.Activities] != nil:
		f.crews[store.Activities].wake(event.Subject)
	}
	f.hub.signal(topicsOf(event))
}
