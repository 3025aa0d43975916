package cradle

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
)

// Reply is how a call to PathAgent ended.
type Reply struct {
	// Failure is nil on success.
	Failure *Failure
	// Results answers actions and results. A command that is missing is unknown to Cradle.
	Results []Result
	// Observation answers observe, and is nil until the runtime has uploaded one.
	Observation *Observation
	// Envelope is the reply that the Observation came in, with null in its place.
	Envelope json.RawMessage
	// AsOf dates the runtime's last upload.
	AsOf Timestamp
	// ControlUntil is when the lease ends. EpochTimes is set if it, or AsOf, came as a number.
	ControlUntil Timestamp
	EpochTimes   bool
}

// ParseReply reads Cradle's answer to a request.
func ParseReply(op Op, status int, header http.Header, body []byte) Reply {
	var wire struct {
		complaint
		Commands []struct {
			ID           ID
			Verb, Reason string
			Phase        Phase
		}
		Observation json.RawMessage
		Runtime     struct {
			Online  json.RawMessage
			AsOf    json.RawMessage `json:"as_of"`
			Expires json.RawMessage `json:"control_expires_at"`
		}
	}
	isJSON := decodeLoosely(body, &wire)
	if failure := wire.failure(status, header, isJSON); failure != nil {
		return Reply{Failure: failure}
	}
	reply := Reply{Observation: ParseObservation(wire.Observation)}
	decodeLoosely(wire.Runtime.AsOf, &reply.AsOf)
	decodeLoosely(wire.Runtime.Expires, &reply.ControlUntil)
	reply.EpochTimes = IsNumber(wire.Runtime.AsOf) || IsNumber(wire.Runtime.Expires)
	switch {
	case op == OpObserve && string(wire.Runtime.Online) == "false":
		return Reply{Failure: &Failure{Kind: RuntimeOffline, Code: CodeRuntimeOffline}}
	case op == OpActions && wire.Commands == nil:
		return Reply{Failure: &Failure{Kind: Uncertain, Message: "the reply has no list of commands"}}
	}
	if reply.Observation != nil {
		reply.Envelope = bytes.Replace(body, wire.Observation, []byte("null"), 1)
	}
	for _, c := range wire.Commands {
		result := Result{ID: string(c.ID), Verb: c.Verb, Phase: c.Phase, Reason: Clip(c.Reason, 200)}
		if result.Phase.After(Pending) || result.Postponed() != nil {
			reply.Results = append(reply.Results, result)
		}
	}
	return reply
}

// Identity is whom a key belongs to.
type Identity struct {
	ID string // the Cradle UUID
	// Raw is the whole reply.
	Raw json.RawMessage
}

func parseIdentity(status int, header http.Header, body []byte) (Identity, *Failure) {
	var wire struct {
		complaint
		Authenticated json.RawMessage
		ID            ID
	}
	isJSON := decodeLoosely(body, &wire)
	failure := wire.failure(status, header, isJSON)
	switch {
	case failure != nil:
		return Identity{}, failure
	case string(wire.Authenticated) == "false":
		return Identity{}, &Failure{Kind: BadKey, Message: "not authenticated"}
	case string(wire.Authenticated) != "true" || !identityPattern.MatchString(string(wire.ID)):
		return Identity{}, &Failure{Kind: Uncertain, Message: "the reply names no ID"}
	}
	return Identity{ID: string(wire.ID), Raw: body}, nil
}

// An ID goes into Redis keys and URLs, so only the characters of a UUID's kind are let in.
var identityPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
