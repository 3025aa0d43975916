package mcp

import (
	"slices"
	"strconv"
	"time"

	"cradle-gateway/orchestrator/pilot"
	"cradle-gateway/resource"
)

type talkView struct {
	Talk   string   `json:"talk"`
	With   []string `json:"with"`
	Topic  string   `json:"topic,omitempty"`
	Detail string   `json:"detail,omitempty"`
}

// describeTalks says how each talk stands for the agent, and what to call next.
func describeTalks(talks []pilot.Talk, a *answer) {
	for _, t := range talks {
		view := talkView{Talk: t.PublicID, With: slices.Delete(slices.Clone(t.Agents), t.Seat, t.Seat+1), Topic: t.Topic}
		if t.Ending != nil {
			view.Detail = t.Detail
		}
		a.quote("talk", view)
		due := ""
		if t.AnswerBy != nil {
			due = " within " + span(time.Until(*t.AnswerBy))
		}
		switch {
		case t.Ending != nil:
			a.say("This talk is over: %s.", *t.Ending)
		case t.Invited():
			a.say("You are invited to this talk. Call answer%s.", due)
		case t.WantsAnswer():
			quoteRound(t, a)
			a.say("Your turn in this talk, which has %d of %d left. Call talk%s, with to set to one of those it is with; all of them hear it. Or call answer to pass.",
				t.TurnsLeft, t.Turns, due)
		default:
			a.say("This talk needs nothing of you just now. Call wait.")
		}
	}
}

// quoteRound gives the others' lines since the agent's last turn, since the turn may come before their speech events do.
func quoteRound(t pilot.Talk, a *answer) {
	taken := t.Turns - t.TurnsLeft
	for _, line := range t.Lines {
		if line.Turn > taken-len(t.Agents)+1 && !line.Passed {
			a.quote("said in turn "+strconv.Itoa(line.Turn), map[string]string{"from": line.Agent, "text": line.Text})
		}
	}
}

// talkMeant gives the talk that an answer is for, or "" if it is for a game.
func (s *Server) talkMeant(c character, in answerInput) (string, error) {
	switch forGame := in.Match != "" || in.Answer == answerResign; {
	case forGame && (in.Talk != "" || in.Answer == answerPass):
		return "", resource.Errorf(resource.ValidationFailed, "match and resign are for a game, and talk and pass for a talk; to pass in a game, use move, and to leave a talk, decline")
	case forGame || in.Talk != "":
		return in.Talk, nil
	}
	talks, err := c.reader.Talks(c)
	if err != nil {
		return "", err
	}
	if in.Answer == answerPass {
		if at := slices.IndexFunc(talks, func(t pilot.Talk) bool { return t.State == resource.Running }); at >= 0 {
			return talks[at].PublicID, nil
		}
		return "", resource.Errorf(resource.NotFound, "the agent is in no talk; to pass in a game, use move")
	}
	// Leaving a talk takes its id, lest a late answer to some invitation end it.
	talks = slices.DeleteFunc(talks, func(t pilot.Talk) bool { return !t.Invited() })
	tables, err := s.pilots.Tables(c, c.id)
	switch {
	case err != nil || len(talks) == 0:
		return "", err
	case len(talks) > 1 || slices.ContainsFunc(tables, invited):
		return "", resource.Invalid("talk", "or match is required, because the answer would fit more than one; wait shows them")
	default:
		return talks[0].PublicID, nil
	}
}

func (s *Server) answerTalk(c character, id string, in answerInput, a *answer) (err error) {
	given := resource.Answer{Agent: c.id, Reason: in.Reason}
	switch in.Answer {
	case answerAccept:
		_, err = s.pilots.AnswerTalk(c, c.caller, s.talks.Accept, id, given)
		a.say("You accepted the talk. Call wait, which tells you when it is your turn.")
	case answerPass:
		_, err = s.pilots.Speak(c, c.caller, id, resource.NewLine{Agent: c.id, Pass: true})
		a.say("You passed your turn. Call wait.")
	default:
		_, err = s.pilots.AnswerTalk(c, c.caller, s.talks.Decline, id, given)
		a.say("You declined, which ends the talk.")
	}
	return err
}
