package display

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cradle-gateway/resource"
)

// Brains draws a brain a row.
func Brains(brains []resource.BrainInfo) string {
	yesNo := map[bool]string{true: "yes", false: "no"}
	return list(brains, "No brains.", []string{"NAME", "LIVES BY ITSELF", "CALLS A MODEL", "PLAYS"}, func(b resource.BrainInfo) []string {
		return []string{b.Name, yesNo[b.Lives], yesNo[b.Model], strings.Join(b.Games, ", ")}
	})
}

// Journal draws an entry a row.
func Journal(entries []resource.JournalEntry) string {
	return list(entries, "The journal is empty.", []string{"TIME", "KIND", "ENTRY"}, func(e resource.JournalEntry) []string {
		return []string{moment(&e.At), string(e.Kind), e.Text}
	})
}

// Advice draws what came of advice, by its ground and in all.
func Advice(report resource.AdviceReport) string {
	if report.Accepted+report.Ignored == 0 {
		return "No command that has ended had advice.\n"
	}
	grounds := append(slices.Clone(report.ByCode), resource.AdviceGround{Code: "in all", AdviceTally: report.AdviceTally})
	heading := []string{"ADVICE", "ACCEPTED", "IGNORED", "PROVED RIGHT", "PROVED WRONG", "RIGHT WHEN IGNORED"}
	return list(grounds, "", heading, func(g resource.AdviceGround) []string {
		share := ""
		if g.RightShare != nil {
			share = fmt.Sprintf("%.0f%%", *g.RightShare*100)
		}
		return []string{string(g.Code), strconv.Itoa(g.Accepted), strconv.Itoa(g.Ignored), strconv.Itoa(g.ProvedRight), strconv.Itoa(g.ProvedWrong), share}
	})
}

// AdviceOn words the advice on one command, with what came of it so far.
func AdviceOn(advice resource.Advice) string {
	notes := []string{string(advice.Code)}
	if advice.Response != "" {
		notes = append(notes, string(advice.Response))
	}
	if advice.ProvedRight != nil {
		notes = append(notes, map[bool]string{true: "proved right", false: "proved wrong"}[*advice.ProvedRight])
	}
	return Safe(advice.Reason + " (" + strings.Join(notes, ", ") + ")")
}

// Usage draws each agent's use of models today, the last days', and how the caps stand.
func Usage(usage resource.Usage) string {
	ofCap := func(used, most resource.Cost) []string {
		return []string{fmt.Sprintf("%d of %d", used.Calls, most.Calls), fmt.Sprintf("%d of %d", used.Tokens, most.Tokens)}
	}
	agents := list(usage.Agents, "No agent has used a model today.", []string{"AGENT", "CALLS", "TOKENS"}, func(a resource.AgentUsage) []string {
		return append([]string{cmp.Or(a.Agent, a.PublicID+" (removed)")}, ofCap(a.Cost, usage.Caps.Agent)...)
	})
	days := list(usage.Days, "No days.", []string{"DAY (UTC)", "CALLS", "TOKENS"}, func(d resource.DayUsage) []string {
		return []string{d.Day, strconv.Itoa(d.Calls), strconv.Itoa(d.Tokens)}
	})
	var caps table
	today := ofCap(usage.Today, usage.Caps.Fleet)
	caps.field("Fleet today", today[0]+" calls, "+today[1]+" tokens")
	caps.field("Cap for an agent", usage.Caps.Agent.String())
	caps.field("Resets", moment(&usage.ResetsAt))
	return agents + "\n" + days + "\n" + caps.String()
}

// Idleness draws the latest decisions of an agent's brain, and then how things stand.
func Idleness(idleness resource.Idleness) string {
	if len(idleness.Decisions) == 0 {
		return Safe(idleness.Summary) + "\n"
	}
	return Inspection(resource.Inspection{Summary: idleness.Summary, Steps: idleness.Decisions})
}
