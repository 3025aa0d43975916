package mcp

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/resource"
)

// twoTicks is how long an observation may take to show what has happened.
const twoTicks = 2*cradle.Tick + 2*time.Second

// retry is the part of an input that makes a repeat harmless.
type retry struct {
	ID string `json:"id,omitempty" jsonschema:"Your own name for this request: 1-40 of A-Za-z0-9_-. The same call with the same id is never done twice"`
}

// order is one command.
type order struct {
	Verb      string         `json:"verb"`
	Args      map[string]any `json:"args,omitempty" jsonschema:"The verb's arguments, as in {\"scene\":\"study\"}"`
	Interrupt bool           `json:"interrupt,omitempty" jsonschema:"First cancel what the character is doing, and all that waits"`
	retry
}

func (o order) submission() resource.Submission {
	o.ID = cmp.Or(o.ID, orchestrator.NewID())
	return resource.Submission{Commands: []json.RawMessage{cradle.Encode(o)}}
}

type actInput struct {
	subject
	order
	patience
}

type talkInput struct {
	subject
	Text string `json:"text" jsonschema:"At most 80 characters"`
	To   string `json:"to,omitempty" jsonschema:"A person's id from look, or the name of an agent of this gateway. Leave it out to speak to everyone nearby"`
	retry
	patience
}

func (s *Server) addCharacterTools(box toolbox) {
	addForAgent(box, tool{name: "look", title: "Look around", effect: adds,
		description: "See where the character is, how it is, who and what is near, where it can go, what was said, and its games. What is empty is left out. " +
			"This takes control of the character, which pauses its automatic life until two minutes after your last call, or until release."}, s.look)
	addForAgent(box, tool{name: "act", title: "Do one thing", effect: destroys,
		description: "Give the character one command, and wait for its true result. It takes control, as look does. " +
			"Verbs, with their args (? is optional; a refusal says what is wrong): " + verbList() + ". " +
			"Take scene, uid, thing, target and mission from look; resource and recipe are the game's Korean names, such as 약초. " +
			"move walks to a scene, goto to a thing, and routine lets the game choose. For speech and games, prefer the tools talk, invite and move."}, s.act)
	addForAgent(box, tool{name: "wait", title: "Wait for what happens next", effect: adds,
		description: "Wait until someone speaks, you are invited, it is your move or your turn in a talk, a game or a talk ends, or a command that was left running ends. " +
			"It gives all that happened since the last wait, so nothing is missed between calls, and returns at once if anything is waiting. " +
			"It keeps control if you have it, and takes none: the character hears its world only after look or act."}, s.wait)
	addForAgent(box, tool{name: "talk", title: "Say something", effect: adds,
		description: "Say one line, aloud or to someone. It is public, and takes control. " +
			"An agent of this gateway is reached even in another world. In a talk, a line to a partner takes your turn. Use wait to hear the reply."}, s.talk)
	addForAgent(box, tool{name: "release", title: "Hand the character back", effect: destroys,
		description: "Cancel the character's unfinished commands, talks and games, and let it live by itself again. Call it when you are done."}, s.release)
	s.addJournalTool(box)
}

func (s *Server) talk(c character, in talkInput, a *answer) error {
	line := order{Verb: cradle.VerbSay, Args: map[string]any{"text": in.Text}, retry: in.retry}
	if in.To != "" {
		line.Verb, line.Args["target"] = cradle.VerbTalk, in.To
	}
	return s.act(c, actInput{order: line, patience: in.patience}, a)
}

func (s *Server) act(c character, in actInput, a *answer) error {
	end := in.deadline()
	command, err := s.run(c, in.order, end)
	if err != nil {
		return err
	}
	s.report(c, command, a)
	switch {
	case command.Verb == cradle.VerbMove && command.Phase == cradle.Completed:
		s.awaitArrival(c, in.Args["scene"], min(time.Until(end), twoTicks), a)
	case command.Verb == cradle.VerbPlay && !command.Phase.Ended():
		return s.showTables(c, a)
	}
	return nil
}

// run submits a command, and gives it once it has ended or the time is up. A play also gives way to its first turn.
func (s *Server) run(c character, o order, end time.Time) (resource.Command, error) {
	receipt, err := s.pilots.Act(c, c.caller, c.id, o.submission())
	if err != nil {
		return resource.Command{}, err
	}
	fleet, id := s.pilots.Fleet, receipt.Commands[0].ID
	if stored := receipt.Commands[0]; stored.Phase.Ended() || time.Now().After(end) {
		return stored, nil
	} else if o.Verb != cradle.VerbPlay {
		return fleet.Command(c, c.id, id, time.Until(end))
	}
	return orchestrator.Await(c, fleet, orchestrator.AgentTopic(c.id), time.Until(end), func() (resource.Command, bool, error) {
		command, err := fleet.Command(c, c.id, id, 0)
		if err != nil || command.Phase.Ended() {
			return command, true, err
		}
		tables, err := s.pilots.Tables(c, c.id)
		return command, slices.ContainsFunc(tables, myMove), err
	})
}

func myMove(t pilot.Table) bool { return len(t.Legal) > 0 }

// commandView is a command without its times.
type commandView struct {
	resource.CommandNews
	Detail string `json:"detail,omitempty"`
}

type adviceView struct {
	Code   resource.AdviceCode `json:"code"`
	Reason string              `json:"reason"`
}

// report says how far a command has truly come.
func (s *Server) report(c character, command resource.Command, a *answer) {
	reason := orBlank(command.Reason)
	switch {
	case command.Phase == cradle.Completed:
		a.say("Completed.")
	case command.Phase.Ended():
		a.fail(resource.Code(reason))
	case command.WaitingFor == nil && command.Verb == cradle.VerbPlay:
		a.say("Not ended yet: a play lasts until its game is over. Go on with move when it is your move, and else with wait.")
	case command.WaitingFor == nil:
		a.say("Not ended yet: the game has it. Do not give it again; call wait, which tells you when it ends.")
	default:
		a.say("Not ended yet: it waits for %s. Do not give it again; call wait, which tells you when it ends.", command.WaitingFor.Phrase())
		if until := command.WaitingUntil; until != nil && time.Until(*until) > time.Second {
			a.say("It will not go for at least %s.", span(time.Until(*until)))
		}
	}
	a.quote("command", commandView{resource.CommandNews{ID: command.ID, Verb: command.Verb, Phase: command.Phase, Reason: reason}, command.Detail})
	if given := command.Advice; given != nil {
		a.say("The gateway did not hold it back, but judged it a likely waste of the day's commands. Weigh that before your next.")
		a.quote("advice", adviceView{given.Code, given.Reason})
	}
	if command.Phase.Ended() {
		c.reader.Told(c, resource.EventCommand, command.ID)
	}
}

// awaitArrival keeps the next look from showing the place that the character has left.
func (s *Server) awaitArrival(c character, scene any, wait time.Duration, a *answer) {
	fleet := s.pilots.Fleet
	arrived, _ := orchestrator.Await(c, fleet, orchestrator.AgentTopic(c.id), wait, func() (bool, bool, error) {
		agent, err := fleet.Find(c, c.id)
		return agent.State.Sight.Scene == scene, agent.State.Sight.Scene == scene, err
	})
	if !arrived {
		a.say("The observation does not show the character there yet; look to be sure.")
	}
}

func (s *Server) release(c character, _ subject, a *answer) error {
	agent, err := s.pilots.Release(c, c.caller, c.id)
	if agent.ControlUntil == nil {
		a.say("Released: the character lives by itself.")
	} else {
		a.say("The release is ordered, and takes effect as soon as the game answers.")
	}
	return err
}
