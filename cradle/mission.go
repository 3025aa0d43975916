package cradle

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// The verbs of the reception desk, and those that fill its requests.
const (
	VerbRequestMission = "requestMission"
	VerbAcceptMission  = "acceptMission"
	VerbReplyMission   = "replyMission"
	VerbConfirmMission = "confirmMission"
	VerbReportMission  = "reportMission"
	VerbCancelMission  = "cancelMission"
	VerbDeleteMission  = "deleteMission"
	VerbGather         = "gather"
	VerbHunt           = "hunt"
)

// The kinds of request.
const (
	MissionMessage = "message"
	MissionGather  = "gather"
	MissionHunt    = "hunt"
)

// MissionKinds lists them.
var MissionKinds = []string{MissionMessage, MissionGather, MissionHunt}

// The states of a request on the board.
const (
	MissionSubmitted  = "submitted"
	MissionPosted     = "posted"
	MissionAccepted   = "accepted"
	MissionReady      = "ready"
	MissionReported   = "reported"
	MissionCancelling = "cancelling"
	MissionFailed     = "failed"
)

// MissionCourse is the states of a request that goes well, in order.
var MissionCourse = []string{MissionSubmitted, MissionPosted, MissionAccepted, MissionReady, MissionReported}

const (
	// BoardSize is the most requests that an observation shows.
	BoardSize = 12
	// MaxReply is the most UTF-16 units that a reply to a request may have.
	MaxReply = 400
)

// Mission is a request on the board, as one character sees it.
type Mission struct {
	// ID is a number or a string, and must go back to Cradle as it came.
	ID                       json.RawMessage
	Title, Body, Kind, State string
	// Client is a name or an ID.
	Client, Scene, Target                    Label
	Quantity, Progress                       Count
	Mine, AssignedToMe, CanAccept, CanReport bool
	// Letters is the end of the correspondence, if it could be found.
	Letters []Letter `json:"-"`
}

// Letter is one entry of a request's correspondence.
type Letter struct{ Name, Text string }

// UnmarshalJSON takes what it can. The manuals do not name the correspondence, so it is whichever field lists texts.
func (m *Mission) UnmarshalJSON(data []byte) error {
	type named Mission
	decodeLoosely(data, (*named)(m))
	var fields map[string]json.RawMessage
	decodeLoosely(data, &fields)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fields[name][0] != '[' {
			continue
		}
		var letters []Letter
		decodeLoosely(fields[name], &letters)
		m.Letters = append(m.Letters, slices.DeleteFunc(letters, func(l Letter) bool { return l.Text == "" })...)
	}
	return nil
}

// Key is the ID as text, or "" if it has none that can be used.
func (m *Mission) Key() (key ID) {
	decodeLoosely(m.ID, &key)
	return key
}

// MissionClosed reports whether nothing more happens to a request in the state.
func MissionClosed(state string) bool { return state == MissionReported || state == MissionFailed }

// ShowsWholeBoard reports whether a request that the observation does not list is not on the board.
func (o *Observation) ShowsWholeBoard() bool { return o.Missions != nil && len(o.Missions) < BoardSize }

// Count is an amount that Cradle may write as a number or a string. It is 0 in any other shape.
type Count int

// UnmarshalJSON drops any fraction.
func (c *Count) UnmarshalJSON(data []byte) error {
	var text ID
	err := text.UnmarshalJSON(data)
	if n, _ := strconv.ParseFloat(string(text), 64); n > 0 && n < 1e9 {
		*c = Count(n)
	}
	return err
}
