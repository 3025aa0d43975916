package display

import (
	"cmp"
	"fmt"
	"strings"

	"cradle-gateway/resource"
)

// Event draws an event as one line.
func Event(e resource.Event) string {
	return Safe(fmt.Sprintf("%s  %-10s  %s  %s", moment(&e.At), e.Type, cmp.Or(e.Agent, e.AgentID, absent), news(e))) + "\n"
}

func news(e resource.Event) string {
	switch {
	case e.Type == resource.EventGap:
		return "events were missed here, and are no longer kept"
	case e.Command != nil:
		return fmt.Sprintf("%s %s %s", e.Command.Verb, e.Command.ID, withReason(string(e.Command.Phase), &e.Command.Reason))
	case e.Speech != nil:
		return spoken(*e.Speech)
	case e.Match != nil:
		return matchNews(*e.Match)
	case e.Talk != nil:
		return talkNews(*e.Talk)
	case e.Activity != nil:
		a := e.Activity
		return withDetail(fmt.Sprintf("%s/%s %s", a.Kind, a.PublicID, withReason(string(a.State), &a.Reason)), a.Detail)
	default:
		return cmp.Or(string(e.State), e.Change)
	}
}

func spoken(line resource.Speech) string {
	who := "heard " + line.Speaker
	if line.Own {
		who = "said"
	}
	if line.Source == resource.SourceRelay {
		who += " (relayed)"
	}
	return withDetail(who, line.Text)
}

func matchNews(m resource.MatchNews) string {
	text := fmt.Sprintf("%s with %s, match %s", m.Game, m.Opponent, m.PublicID)
	if m.AnswerBy != nil {
		text += ", answer by " + moment(m.AnswerBy)
	}
	if m.Outcome != "" {
		text += ", " + withReason(m.Outcome, &m.Reason)
	}
	return withDetail(text, m.Detail)
}

func talkNews(t resource.TalkNews) string {
	wanted := "is invited to"
	if t.Turn > 0 {
		wanted = fmt.Sprintf("has turn %d of", t.Turn)
	}
	return withDetail(fmt.Sprintf("%s talk %s (%s), answer by %s", wanted, t.PublicID, strings.Join(t.Agents, ", "), moment(&t.AnswerBy)), t.Topic)
}

func withDetail(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + ": " + detail
}
