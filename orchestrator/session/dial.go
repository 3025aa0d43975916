package session

import (
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
)

// Dial is how Cradle tells the time. The manuals do not say, so a program that was
// written against Cradle is given the gateway's own times in the same way.
type Dial struct {
	// Ahead is how far Cradle's clock is ahead of ours.
	Ahead time.Duration `cbor:"1,keyasint,omitzero"`
	Epoch bool          `cbor:"2,keyasint,omitzero"`
}

// learn takes the reply to an observe that was sent at asked, and so renewed the lease then.
func (d *Dial) learn(reply cradle.Reply, asked clock.Time) {
	const latency = 2 * time.Second
	d.Epoch = reply.EpochTimes
	if ahead := clock.Time(reply.ControlUntil).Sub(asked.Add(cradle.Lease)); reply.ControlUntil != 0 && (ahead-d.Ahead).Abs() > latency {
		d.Ahead = ahead
	}
}

// Read gives one of our times on Cradle's clock.
func (d Dial) Read(at clock.Time) cradle.Timestamp { return cradle.Timestamp(at.Add(d.Ahead)) }

// Write gives it as Cradle would put it in JSON.
func (d Dial) Write(at clock.Time) any {
	if d.Epoch {
		return d.Read(at)
	}
	return at.Add(d.Ahead).UTC().Format("2006-01-02T15:04:05.000Z")
}
