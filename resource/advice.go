package resource

// AdviceCode says why a command is likely to waste budget.
type AdviceCode string

// The grounds for advice.
const (
	AdviceJustFailed AdviceCode = "JUST_FAILED"         // the same command failed in the last five minutes, and nothing has been done since
	AdviceNotInScene AdviceCode = "TARGET_NOT_IN_SCENE" // the latest observation does not show its person, thing or place
	AdviceDayIsSpent AdviceCode = "DAY_NEARLY_SPENT"    // it would take from the last twentieth of the day's budget
)

// AdviceCodes lists them.
var AdviceCodes = []AdviceCode{AdviceJustFailed, AdviceNotInScene, AdviceDayIsSpent}

// AdviceResponse is what the caller made of advice.
type AdviceResponse string

// The responses.
const (
	AdviceAccepted AdviceResponse = "accepted" // the command was withdrawn before it went
	AdviceIgnored  AdviceResponse = "ignored"  // it went
)

// Advice is the gateway's opinion that a command had better not be sent. It never holds the command back.
type Advice struct {
	Code   AdviceCode `json:"code" cbor:"1,keyasint"`
	Reason string     `json:"reason" cbor:"2,keyasint"`
	// Response is set when the command ends, unless it expired.
	Response AdviceResponse `json:"response,omitempty" cbor:"3,keyasint,omitzero"`
	// ProvedRight is set for ignored advice if the command's end shows whether it was right.
	ProvedRight *bool `json:"proved_right,omitempty" cbor:"4,keyasint,omitzero"`
}

// AdviceTally counts advice on commands that have ended.
type AdviceTally struct {
	Accepted int `json:"accepted"`
	Ignored  int `json:"ignored"`
	// ProvedRight and ProvedWrong are among the ignored. The rest were cancelled, or their outcome is unknown.
	ProvedRight int `json:"proved_right"`
	ProvedWrong int `json:"proved_wrong"`
	// RightShare is ProvedRight as a share of the two, from 0 to 1, or null while there is neither.
	RightShare *float64 `json:"right_share"`
}

// AdviceGround is the tally of one code.
type AdviceGround struct {
	Code AdviceCode `json:"code"`
	AdviceTally
}

// AdviceReport says what came of all the advice that an agent, or the fleet, has had.
type AdviceReport struct {
	AdviceTally
	ByCode []AdviceGround `json:"by_code"`
}
