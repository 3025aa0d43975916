package pilot

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"cradle-gateway/resource"
)

// What one agent's tokens may ask of one node: some 170 times what Cradle allows.
const (
	requestsPerSecond = 250
	requestBurst      = 1000
	// maxOpen counts streams, and requests that wait or are held back.
	maxOpen = 512
)

// pace keeps a flooding agent from slowing the others. It delays requests, and refuses them only when too many are open.
type pace struct {
	agents sync.Map // ID → *share
}

type share struct {
	limiter *rate.Limiter
	open    atomic.Int32
}

// admit counts the request as open until ctx ends.
func (p *pace) admit(ctx context.Context, agent string) error {
	stored, known := p.agents.Load(agent)
	if !known {
		stored, _ = p.agents.LoadOrStore(agent, &share{limiter: rate.NewLimiter(requestsPerSecond, requestBurst)})
	}
	s, _ := stored.(*share)
	if s.open.Add(1) > maxOpen {
		s.open.Add(-1)
		return resource.Errorf(resource.RateLimited, "this agent has %d requests and streams open, which is the most", maxOpen)
	}
	context.AfterFunc(ctx, func() { s.open.Add(-1) })
	return s.limiter.Wait(ctx)
}
