package display

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"cradle-gateway/resource"
)

var acceptNotes = map[string]string{
	resource.AcceptAuto: " (at once)",
	resource.AcceptAsk:  " (each invitation waits for an answer)",
}

// Agents draws the fleet, an agent a row.
func Agents(agents []resource.Agent) string {
	heading := []string{"NAME", "STATE", "BRAIN", "TAGS", "PLACE", "PENDING", "ACTIONS LEFT", "DAY LEFT", "WAITING FOR"}
	return list(agents, "No agents yet. Add one with `gateway agents add NAME`.", heading, func(a resource.Agent) []string {
		return []string{
			a.Name, string(a.State), a.Brain, strings.Join(a.Tags, ","), cmp.Or(a.Place, a.Scene), strconv.Itoa(a.Pending),
			strconv.Itoa(a.Budget.ActionsLeft), strconv.Itoa(a.Budget.DayLeft), waiting(a.Wait),
		}
	})
}

// Agent draws all that is known of one agent.
func Agent(a resource.Agent) string {
	var t table
	t.field("Name", a.Name)
	t.field("ID", a.PublicID)
	t.field("State", string(a.State))
	t.field("Brain", a.Brain)
	t.field("Tags", strings.Join(a.Tags, ", "))
	t.field("Plays", cmp.Or(strings.Join(a.Policy.Games, ", "), "no game"))
	t.field("Invited by", cmp.Or(strings.Join(a.Policy.From, ", "), "nobody"))
	t.field("Accepts", a.Policy.Accept+acceptNotes[a.Policy.Accept])
	t.field("Accepts talks", a.Policy.Talks+acceptNotes[a.Policy.Talks])
	t.field("Place", cmp.Or(a.Place, a.Scene))
	t.field("Action", a.Action)
	t.field("Observed", moment(a.ObservedAt))
	t.field("Held until", moment(a.ControlUntil))
	if a.Activity != nil {
		t.field("Reserved by", string(a.Activity.Kind)+"/"+a.Activity.PublicID)
	}
	t.field("Pending", strconv.Itoa(a.Pending))
	t.field("Waiting for", waiting(a.Wait))
	t.field("In flight", fmt.Sprintf("%d of %d", a.Budget.InFlight, a.Limits.InFlight))
	t.field("Actions left", fmt.Sprintf("%d of %d a minute", a.Budget.ActionsLeft, a.Limits.ActionsPerMinute))
	t.field("Requests left", fmt.Sprintf("%d of %d a minute", a.Budget.RequestsLeft, a.Limits.RequestsPerMinute))
	t.field("Commands left", fmt.Sprintf("%d of %d a day", a.Budget.DayLeft, a.Limits.CommandsPerDay))
	return t.String()
}
