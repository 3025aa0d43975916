package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cradle-gateway/resource"
)

// Report draws what came of an operation for each agent, where done is its word for success, such as "paused".
// The failures come last, beside the total, so that a long report does not scroll them away.
func Report(report resource.FleetReport, done string) string {
	var good, bad []resource.AgentReport
	for _, agent := range report.Agents {
		if agent.Error == nil {
			good = append(good, agent)
		} else {
			bad = append(bad, agent)
		}
	}
	rows := list(slices.Concat(good, bad), "No agents.", []string{"AGENT", "RESULT"}, func(a resource.AgentReport) []string {
		if a.Error != nil {
			return []string{a.Name, fmt.Sprintf("failed (%s): %s", a.Error.Code, a.Error.Message)}
		}
		return []string{a.Name, strings.Join(append([]string{done}, a.Commands...), " ")}
	})
	return rows + fmt.Sprintf("\n%d %s, %d failed.\n", report.Succeeded, done, report.Failed)
}

// Tokens draws a token a row, never with its secret.
func Tokens(tokens []resource.Token) string {
	return list(tokens, "No tokens.", []string{"ID", "NAME", "VERBS", "MEMORIES", "CREATED", "EXPIRES"}, func(t resource.Token) []string {
		verbs := "all"
		if t.Verbs != nil {
			verbs = cmp.Or(strings.Join(t.Verbs, ","), "none")
		}
		return []string{t.PublicID, t.Name, verbs, string(t.Memories), moment(&t.CreatedAt), cmp.Or(moment(t.ExpiresAt), "never")}
	})
}

// Inspection draws the steps in order, and then how things stand, unless the last step has said so.
func Inspection(inspection resource.Inspection) string {
	var steps table
	last := ""
	for _, step := range inspection.Steps {
		if last = step.Text; step.Command != "" {
			last += " (command " + step.Command + ")"
		}
		steps.add(moment(&step.At), string(step.Kind), last)
	}
	if last == inspection.Summary {
		return steps.String()
	}
	return steps.String() + "\n" + Safe(inspection.Summary) + "\n"
}
