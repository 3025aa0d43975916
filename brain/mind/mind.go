// Package mind has the questions that a brain is asked about life and talk, and the form of its answers.
package mind

import (
	"context"
	"errors"

	"cradle-gateway/resource"
)

// Errors that a brain's failures wrap.
var (
	ErrUnavailable = errors.New("the model gave no answer")
	ErrUnusable    = errors.New("the model's answers could not be used")
	ErrAgentCap    = errors.New("the agent has used its model calls or tokens for today")
	ErrFleetCap    = errors.New("the fleet has used its model calls or tokens for today")
)

// Self is the agent for which a brain decides. Its functions are called only by a brain that needs them.
type Self struct {
	Name string
	// Recall gives what it remembers. All of it is untrusted text.
	Recall func(context.Context) (Recollection, error)
	// Secret reports whether a text holds a key or a token.
	Secret func(text string) bool
	// Charge counts a call and the most tokens that it can take, before it is made, or returns the error of a cap.
	// settle then puts the tokens that it did take in their place.
	Charge func(ctx context.Context, tokens int) (settle func(tokens int), err error)
}

// Recollection is an agent's past, as a model is told of it.
type Recollection struct {
	// Journal is its latest entries, oldest first, a sentence each.
	Journal []string
	// Memories are those that an operator has chosen for its brain.
	Memories []string
}

// Conversation asks for an agent's next line.
type Conversation struct {
	Self
	Seed uint64
	// Topic is an operator's or a brain's text. It is empty in a chance meeting.
	Topic string
	// Others are the names of those who listen.
	Others []string
	// Lines is what has been said, oldest first. The last is never the agent's own, unless all the others have passed.
	Lines []Line
	// TurnsLeft counts the agent's own, this one included.
	TurnsLeft int
}

// Line is one turn of a conversation.
type Line struct {
	Speaker string `json:"speaker"`
	Text    string `json:"text"`
	Own     bool   `json:"own,omitempty"`
}

// MaxUtterance is the most UTF-16 units that one turn may have. It is spoken in pieces of 80.
const MaxUtterance = 400

// Utterance is a turn's text, which is on one line, or "" to pass.
type Utterance struct {
	Text string
	resource.Decision
}
