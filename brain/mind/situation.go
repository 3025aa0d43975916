package mind

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// Situation asks what a character is to do next, in a bout of its life.
type Situation struct {
	Self
	Now time.Time
	// Seed differs from one question to the next.
	Seed uint64
	// Sight is the observation since the last deed. It is nil if none came.
	Sight *cradle.Observation
	// Deeds are its latest commands that the game ran, oldest first.
	Deeds []Deed
	// Left counts the commands that the bout may still have, this one included.
	Left int
	// Greetable are the people in sight whom it has not lately talked with.
	Greetable []cradle.Person
	// Mates are the names of agents that it may invite now. Mostly there are none.
	Mates []string
}

// Deed is a command that has completed or failed.
type Deed struct {
	At   time.Time       `json:"at"`
	Verb string          `json:"verb"`
	Args json.RawMessage `json:"args,omitempty"`
	// Scene is where the character stood when it was chosen.
	Scene string `json:"scene,omitempty"`
	// Failure is the reason, or "" if it completed.
	Failure string `json:"failure,omitempty"`
}

// Plan is a command, or else an invitation, or else the end of the bout.
type Plan struct {
	// Command comes from cradle.NewCommand, with no ID.
	Command    cradle.Command
	Invitation Invitation
	resource.Decision
}

// Invitation asks a fleet-mate to a game, or else to a talk on a topic.
type Invitation struct {
	Mate, Game, Topic string
}

// MaxTopic is the most UTF-16 units that a topic may have.
const MaxTopic = 200

// Verbs are those that a brain may choose. Games and missions need more than one bout, and so are activities.
var Verbs = []string{
	"craft", "eat", "fish", "forage", "gather", cradle.VerbGoto, "hunt", cradle.VerbMove, "pray", "read", "rest", "routine",
	cradle.VerbSay, "sleep", cradle.VerbTalk, cradle.VerbWait, "write",
}

// Games are those that a brain may invite a mate to: the short ones, which keep neither from its work for long.
var Games = []string{"connect4", "gomoku", "poker", "reversi"}

// Offers reports whether a verb may be chosen here.
func (s Situation) Offers(verb string) bool {
	return slices.Contains(Verbs, verb) && (s.Sight == nil || s.Sight.Verbs.Allows(verb))
}

// Check says what is wrong with a plan, in words for whoever made it, or returns nil. Every brain is held to it.
func (s Situation) Check(plan Plan) error {
	switch invitation := plan.Invitation; {
	case plan.Command.Verb != "" && invitation != Invitation{}:
		return errors.New("a plan is a command or an invitation, not both")
	case plan.Command.Verb != "":
		return s.checkCommand(plan.Command)
	case invitation == Invitation{}:
		return nil
	case !slices.Contains(s.Mates, invitation.Mate):
		return fmt.Errorf("the mate is not one of the %d that may be invited now", len(s.Mates))
	case invitation.Game != "" && !slices.Contains(Games, invitation.Game):
		return fmt.Errorf("the game must be one of %v", Games)
	case (invitation.Game == "" || invitation.Topic != "") && cradle.CheckText(invitation.Topic, MaxTopic) != "":
		return fmt.Errorf("an invitation needs a game, or a topic of at most %d characters", MaxTopic)
	case s.Secret(invitation.Topic):
		return errSecret
	default:
		return nil
	}
}

var errSecret = errors.New("the text holds a secret")

func (s Situation) checkCommand(c cradle.Command) error {
	var args map[string]any
	_ = json.Unmarshal(c.Args, &args) // there may be none
	scene, _ := args["scene"].(string)
	target, _ := args["target"].(string)
	switch {
	case !s.Offers(c.Verb) || c.Interrupt:
		return fmt.Errorf("the verb %s is not offered", c.Verb)
	case scene != "" && (s.Sight == nil || !s.Sight.CanEnter(scene)):
		return errors.New("the scene is not among the places")
	case s.Secret(c.Note):
		return errSecret
	case c.Verb == cradle.VerbTalk && !slices.ContainsFunc(s.Greetable, func(p cradle.Person) bool { return string(p.ID) == target }):
		return errors.New("the target is not the id of someone who may be talked to now")
	case s.failedTwice(c):
		return errors.New("this very command has just failed twice; choose another")
	}
	for _, value := range args {
		if text, _ := value.(string); s.Secret(text) {
			return errSecret
		}
	}
	return nil
}

// failureMemory is how long two failures bar a third try. After that the world may have changed.
const failureMemory = 6 * time.Hour

func (s Situation) failedTwice(c cradle.Command) bool {
	last := s.Deeds[max(len(s.Deeds)-2, 0):]
	return len(last) == 2 && !slices.ContainsFunc(last, func(d Deed) bool {
		return d.Failure == "" || d.Verb != c.Verb || !bytes.Equal(d.Args, c.Args) || s.Now.Sub(d.At) > failureMemory
	})
}
