package display

import (
	"fmt"
	"strings"

	"cradle-gateway/resource"
)

// Missions draws a mission a row.
func Missions(missions []resource.Mission) string {
	heading := []string{"ID", "KIND", "CLIENT", "WORKER", "STATE", "ON THE BOARD", "CREATED", "TITLE"}
	return list(missions, "No missions yet.", heading, func(m resource.Mission) []string {
		return []string{m.PublicID, m.Kind, m.Client, m.Worker, State(m.Activity), onBoard(m), moment(&m.CreatedAt), m.Title}
	})
}

// Mission draws a mission.
func Mission(m resource.Mission) string {
	t := summary("Mission", m.Activity, venue(m.Venue))
	t.field("Client", m.Client)
	t.field("Worker", m.Worker)
	t.field("Title", m.Title)
	t.paragraph("Body", m.Body)
	t.paragraph("Reply", m.Reply)
	t.field("Reply by", moment(m.AnswerBy))
	if m.Attempts > 0 {
		t.field("Task", fmt.Sprintf("%s %d %s; %d of %d attempts made", m.Kind, m.Quantity, m.Target, m.AttemptsMade, m.Attempts))
	}
	if m.Board != nil {
		t.field("Board", fmt.Sprintf("%s, under the ID %s", onBoard(m), m.Board.ID))
	}
	if m.LeftOpen {
		t.field("Left open", "the request may still be open at Cradle")
	}
	if r := m.Removal; r != nil {
		t.field("Removal", withReason(string(r.State), r.Reason)+": "+r.Detail)
	}
	return t.String()
}

// paragraph is field for a text that may have several lines.
func (t *table) paragraph(label, text string) {
	for line := range strings.Lines(text) {
		t.field(label, strings.TrimRight(line, "\r\n"))
		label = " "
	}
}

func onBoard(m resource.Mission) string {
	switch {
	case m.Board == nil:
		return ""
	case m.Removal != nil && m.Removal.State == resource.Finished:
		return "deleted"
	default:
		return standing(*m.Board, m.Quantity)
	}
}

func standing(p resource.Posting, quantity int) string {
	if quantity == 0 {
		return p.State
	}
	return fmt.Sprintf("%s, %d of %d", p.State, p.Progress, quantity)
}

// Boards draws each world's requests under a line that says whose world it is.
func Boards(boards []resource.Board) string {
	if len(boards) == 0 {
		return "No world has been observed yet.\n"
	}
	drawn := make([]string, len(boards))
	for i, board := range boards {
		drawn[i] = Safe(fmt.Sprintf("The world of %s, as %s saw it at %s", strings.Join(board.Agents, ", "), board.SeenBy, moment(&board.ObservedAt))) + "\n" +
			list(board.Requests, "No requests.", []string{"ID", "KIND", "CLIENT", "STATE", "TARGET", "TITLE"}, func(r resource.BoardRequest) []string {
				return []string{string(r.ID), r.Kind, r.Client, standing(r.Posting, r.Quantity), r.Target, r.Title}
			})
		if board.Cut {
			drawn[i] += "Cradle shows no more than these.\n"
		}
	}
	return strings.Join(drawn, "\n")
}
