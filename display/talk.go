package display

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

const topicWidth = 30

// Talks draws a talk a row.
func Talks(talks []resource.Talk) string {
	heading := []string{"ID", "AGENTS", "TOPIC", "STATE", "VENUE", "TURNS", "CREATED"}
	return list(talks, "No talks yet.", heading, func(t resource.Talk) []string {
		return []string{
			t.PublicID, strings.Join(t.Agents, ", "), cradle.Clip(t.Topic, topicWidth), State(t.Activity), string(t.Venue), turnsSpoken(t), moment(&t.CreatedAt),
		}
	})
}

// Talk draws a talk and its transcript.
func Talk(talk resource.Talk) string {
	if len(talk.Lines) == 0 {
		return TalkSummary(talk)
	}
	var transcript table
	for _, line := range talk.Lines {
		transcript.add(cmp.Or(moment(line.SpokenAt), "unspoken"), line.Agent, words(line))
	}
	return TalkSummary(talk) + "\n" + transcript.String()
}

// TalkSummary is Talk without the transcript.
func TalkSummary(talk resource.Talk) string {
	t := summary("Talk", talk.Activity, venue(talk.Venue))
	t.field("Agents", strings.Join(talk.Agents, ", "))
	t.field("Topic", talk.Topic)
	t.field("Turns", turnsSpoken(talk))
	if len(talk.Awaited) > 0 {
		t.field("Awaits", strings.Join(talk.Awaited, ", ")+", until "+moment(talk.AnswerBy))
	}
	if talk.Cost.Calls > 0 {
		t.field("Cost", talk.Cost.String())
	}
	if talk.Ending != nil {
		t.field("Ending", strings.ReplaceAll(string(*talk.Ending), "_", " "))
	}
	return t.String()
}

// TalkLine draws one line as it is spoken, in step with those of the other agents.
func TalkLine(line resource.Line, agents []string) string {
	name := Safe(line.Agent)
	width := uniseg.StringWidth(name)
	for _, agent := range agents {
		width = max(width, uniseg.StringWidth(Safe(agent)))
	}
	return moment(line.SpokenAt) + strings.Repeat(" ", columnGap) + padded(name, width) + Safe(words(line)) + "\n"
}

func words(line resource.Line) string {
	if line.Passed {
		return "(passes)"
	}
	return line.Text
}

// turnsSpoken goes by what was spoken, since a script's turns are all taken from the start.
func turnsSpoken(talk resource.Talk) string {
	spoken := 0
	for _, line := range talk.Lines {
		if line.SpokenAt != nil {
			spoken = line.Turn
		}
	}
	return fmt.Sprintf("%d of %d", spoken, talk.Turns)
}
