package display

import (
	"cmp"

	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// argsWidth keeps one long command from widening every row.
const argsWidth = 40

// Queue draws unfinished commands, with what each waits for.
func Queue(commands []resource.Command) string {
	return commandList(commands, "The queue is empty.", "WAITING FOR", func(c resource.Command) string { return waiting(c.Wait) })
}

// History draws ended commands.
func History(commands []resource.Command) string {
	return commandList(commands, "The history is empty.", "ENDED", func(c resource.Command) string { return moment(c.EndedAt) })
}

func commandList(commands []resource.Command, none, lastHeading string, last func(resource.Command) string) string {
	return list(commands, none, []string{"ID", "VERB", "ARGS", "PHASE", lastHeading}, func(c resource.Command) []string {
		return []string{c.ID, c.Verb, cradle.Clip(arguments(c), argsWidth), Phase(c), last(c)}
	})
}

// Command draws one command in full.
func Command(c resource.Command) string {
	var t table
	t.field("ID", c.ID)
	t.field("Verb", c.Verb)
	t.field("Args", arguments(c))
	t.field("Note", c.Note)
	if c.Interrupt {
		t.field("Interrupt", "yes")
	}
	t.field("Phase", Phase(c))
	t.field("Detail", c.Detail)
	if c.Advice != nil {
		t.field("Advice", AdviceOn(*c.Advice))
	}
	if c.Decision != nil {
		t.field("Why", c.Decision.Explain("chose it"))
	}
	t.field("Waiting for", waiting(c.Wait))
	t.field("Created", moment(&c.CreatedAt))
	if c.Phase == cradle.Pending {
		t.field("Expires", moment(c.ExpiresAt))
	}
	t.field("Sent", moment(c.SentAt))
	t.field("Ended", moment(c.EndedAt))
	return t.String()
}

// Phase gives a command's phase, with its reason if it has one.
func Phase(c resource.Command) string { return Safe(withReason(string(c.Phase), c.Reason)) }

func arguments(c resource.Command) string {
	if args := string(c.Args); args != "null" && args != "{}" {
		return args
	}
	return ""
}

func waiting(wait resource.Wait) string {
	if wait.WaitingFor == nil {
		return ""
	}
	phrase := cmp.Or(wait.WaitingFor.Phrase(), string(*wait.WaitingFor))
	if wait.WaitingUntil == nil {
		return phrase
	}
	return phrase + ", until " + moment(wait.WaitingUntil)
}
