package cradle

import (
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
	// AsOf dates the runtime's last upload.
	AsOf Timestamp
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
			Online json.RawMessage
			AsOf   Timestamp `json:"as_of"`
		}
	}
	isJSON := decodeLoosely(body, &wire)
	if failure := wire.failure(status, header, isJSON); failure != nil {
		return Reply{Failure: failure}
	}
	reply := Reply{Observation: ParseObservation(wire.Observation), AsOf: wire.Runtime.AsOf}
	switch {
	case op == OpObserve && string(wire.Runtime.Online) == "false":
		return Reply{Failure: &Failure{Kind: RuntimeOffline, Code: CodeRuntimeOffline}}
	case op == OpActions && wire.Commands == nil:
		return Reply{Failure: &Failure{Kind: Uncertain, Message: "the reply has no list of commands"}}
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
	return Identity{ID: string(wire.ID)}, nil
}

// An ID goes into Redis keys and URLs, so only the characters of a UUID's kind are let in.
var identityPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
