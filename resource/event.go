package resource

import (
	"time"

	"cradle-gateway/cradle"
)

// EventType says what an event tells of.
type EventType string

// The types of event.
const (
	EventCommand    EventType = "command"    // a command came, or reached another phase
	EventSession    EventType = "session"    // an agent's state changed
	EventSpeech     EventType = "speech"     // an agent said or heard a line
	EventInvitation EventType = "invitation" // an agent was invited to a game
	EventTurn       EventType = "turn"       // a match waits for the move of an agent's own program
	EventTalk       EventType = "talk"       // a talk waits for the consent or the line of an agent's own program
	EventResult     EventType = "result"     // an agent's match ended
	EventActivity   EventType = "activity"   // a talk, match or tournament reached another state
	EventAgent      EventType = "agent"      // an agent was added, changed or removed
	EventGap        EventType = "gap"        // events were missed, and are no longer kept; no filter hides it
)

// EventTypes lists the types that a filter may name.
var EventTypes = []EventType{EventCommand, EventSession, EventSpeech, EventInvitation, EventTurn, EventTalk, EventResult, EventActivity, EventAgent}

// Event is one entry of the stream. Its type decides which of the last fields it has.
type Event struct {
	// ID is what to resume after.
	ID   string    `json:"id"`
	Type EventType `json:"type"`
	At   time.Time `json:"at"`
	// Agent is the present name of the agent concerned, and AgentID its public_id.
	Agent   string `json:"agent,omitempty"`
	AgentID string `json:"agent_id,omitempty"`

	// Command comes with a command event.
	Command *CommandNews `json:"command,omitempty"`
	// State comes with a session event.
	State AgentState `json:"state,omitempty"`
	// Speech comes with a speech event.
	Speech *Speech `json:"speech,omitempty"`
	// Match comes with an invitation, a turn or a result.
	Match *MatchNews `json:"match,omitempty"`
	// Talk comes with a talk event.
	Talk *TalkNews `json:"talk,omitempty"`
	// Activity comes with an activity event.
	Activity *ActivityNews `json:"activity,omitempty"`
	// Change comes with an agent event.
	Change string `json:"change,omitempty" enum:"added,changed,removed"`
}

// CommandNews is a command's new phase.
type CommandNews struct {
	ID     string       `json:"id"`
	Verb   string       `json:"verb"`
	Phase  cradle.Phase `json:"phase"`
	Reason string       `json:"reason,omitempty"`
}

// MatchNews is a match as it concerns one of its players.
type MatchNews struct {
	PublicID string `json:"public_id"`
	Game     string `json:"game" schema:"Game"`
	Opponent string `json:"opponent"`
	// AnswerBy is when the player's answer is due. An invitation without it was accepted by policy.
	AnswerBy *time.Time `json:"answer_by,omitempty"`
	// Outcome comes with a result.
	Outcome string `json:"outcome,omitempty" enum:"won,lost,drawn,unplayed"`
	Reason  string `json:"reason,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// ActivityNews is an activity's new state.
type ActivityNews struct {
	ActivityRef
	State  ActivityState `json:"state"`
	Reason string        `json:"reason,omitempty"`
	Detail string        `json:"detail"`
}

// EventFilter picks events. One must fit every field that is given, and any entry of a list.
type EventFilter struct {
	// Agents are names or public IDs.
	Agents []string `query:"agent"`
	// Tags picks the events of agents that have any of them.
	Tags []string `query:"tag"`
	// Types picks events by their type. A gap always comes, and may not be named.
	Types []EventType `query:"type"`
	// Activity is the public_id of a talk, a match, or a tournament with its matches.
	Activity string `query:"activity"`
}
