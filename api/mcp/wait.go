package mcp

import (
	"time"

	"cradle-gateway/resource"
)

type waitInput struct {
	subject
	patience
	Again bool `json:"again,omitempty" jsonschema:"Repeat the last events too, if the call that had them was cancelled or failed"`
}

func (s *Server) wait(c character, in waitInput, a *answer) error {
	if err := s.pilots.Fleet.KeepLooking(c, c.id); err != nil {
		return err
	}
	news, err := c.reader.Hear(c, time.Until(in.deadline()), in.Again)
	if err != nil {
		return err
	}
	if news.Empty() {
		a.say("Nothing happened. Wait again, or do something else.")
	}
	for _, event := range news.Events {
		switch event.Type {
		case resource.EventSpeech:
			quoteLine(*event.Speech, a)
		case resource.EventCommand:
			a.quote("command ended", event.Command)
		case resource.EventResult:
			event.Match.Reason = "" // it is the match's, so the loser too would read WON
			a.quote("game ended", event.Match)
		case resource.EventTalk: // the talk is described as it stands now
		case resource.EventSession:
			a.say("%s ago: %s", span(time.Since(event.At)), obstacles[event.State])
		default:
			a.say("Some events since your last wait are too old to be kept. Look to see how things stand.")
		}
	}
	for _, event := range news.Events {
		if command := event.Command; command != nil && advice[resource.Code(command.Reason)] != "" {
			a.say("After %s: %s", command.Reason, advice[resource.Code(command.Reason)])
		}
	}
	s.describeOpen(c, news.Tables, a)
	describeTalks(news.Talks, a)
	if news.More {
		a.say("There may be more; wait again.")
	}
	return nil
}
