package session

import (
	"slices"
	"time"

	"cradle-gateway/clock"
	"cradle-gateway/cradle"
)

// resendWithin is how long after its first try a command may still be sent again.
const resendWithin = 10 * time.Minute

// Doubt follows a send whose fate is not known. Its commands keep their slots,
// and nothing new goes until it is settled, which is what keeps the order.
type Doubt struct {
	Step doubtStep `cbor:"1,keyasint,omitzero"`
	// Stream is the last page seen before the first try, however long before: a doubt is better than a second run.
	Stream cradle.ID `cbor:"2,keyasint,omitzero"`
	// Refusal is what Cradle seemed to say. It stands if the results do not list the commands.
	Refusal *refusal `cbor:"3,keyasint,omitzero"`
	// AskedAt is when the results last left the commands out.
	AskedAt clock.Time `cbor:"5,keyasint,omitzero"`
	// Resend spaces out the tries. The results between them succeed, so Hold never grows.
	Resend Backoff `cbor:"4,keyasint,omitzero"`
}

type refusal struct {
	Kind    cradle.FailureKind `cbor:"1,keyasint"`
	Code    string             `cbor:"2,keyasint,omitzero"`
	Message string             `cbor:"3,keyasint,omitzero"`
}

type doubtStep int

const (
	noDoubt     doubtStep = iota
	doubtAsk              // ask results
	doubtLook             // Cradle does not know them: see whether a reload could have made it forget
	doubtResend           // they never arrived
)

func (m *Machine) doubts() []*Command {
	return slices.DeleteFunc(slices.Clone(m.sent), func(c *Command) bool { return !c.inDoubt() })
}

// doubt notes that the reply to a send, if there was one, did not settle this command.
func (m *Machine) doubt(c *Command, failure *cradle.Failure) {
	m.Doubt.Step, m.Doubt.Refusal = doubtAsk, nil
	if failure != nil && failure.Unconfirmed {
		m.Doubt.Refusal = &refusal{failure.Kind, failure.Code, failure.Message}
	} else {
		c.Lost = true
		m.changed(c)
	}
}

func (m *Machine) settleAt(now clock.Time) clock.Time {
	switch {
	case m.Doubt.Step != doubtAsk:
		return clock.Never
	case m.Offline.active() && m.ResultsAt >= m.Sight.NewsAt && m.ResultsAt > m.doubts()[0].SentAt:
		return clock.Never // asked already; ask again after the next probe
	default:
		return now
	}
}

// resolveDoubt goes on once the results have been asked for: what is still in doubt is unknown to Cradle.
func (m *Machine) resolveDoubt(now clock.Time) {
	unknown := m.doubts()
	if m.Doubt.Step != doubtAsk {
		return
	}
	if r := m.Doubt.Refusal; r != nil && len(unknown) > 0 {
		failure := &cradle.Failure{Kind: r.Kind, Code: r.Code, Message: r.Message}
		m.refused(now, unknown, failure)
		m.backOff(now, cradle.OpActions, failure)
	}
	m.Doubt.Step, m.Doubt.Refusal, m.Doubt.AskedAt = doubtLook, nil, now
	if m.Doubt.Stream == "" {
		m.Doubt.Step = doubtResend
	}
}

// barsResend reports whether, and why, a command that Cradle does not know is no longer wanted or safe to send.
func (m *Machine) barsResend(now clock.Time, c *Command) (lostCause, bool) {
	switch {
	case m.Doubt.Step == doubtLook && m.Doubt.Stream != m.Sight.Stream: // "unknown" may also mean begun and then forgotten
		return lostInReload, true
	case m.withdrawn(c) != "" || m.Release.GiveUpAt != 0:
		return lostUnwanted, true
	default:
		return lostTooLate, now >= m.resendBy(c)
	}
}

func (m *Machine) resendBy(c *Command) clock.Time { return c.SentAt.Add(resendWithin - m.timeout) }

// following reports whether Cradle may have news of a sent command. It has none of those that wait to be resent.
func (m *Machine) following() bool {
	return slices.ContainsFunc(m.sent, func(c *Command) bool { return !c.inDoubt() || m.Doubt.Step != doubtResend })
}
