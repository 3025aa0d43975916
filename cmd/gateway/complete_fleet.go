package main

import (
	"slices"

	"cradle-gateway/client"
	"cradle-gateway/cradle"
	"cradle-gateway/resource"
)

// The completers that ask the gateway. A read that fails gives an empty list, so its error is of no use.
var (
	agentNames = asking(func(p prompt, gateway *client.Client) []string {
		return each(visibleAgents(p, gateway, resource.AgentFilter{Search: p.word}), func(a resource.Agent) string { return a.Name })
	})
	fleetTags = gathered(func(a resource.Agent) []string { return a.Tags })
	brains    = asking(func(p prompt, gateway *client.Client) []string {
		list, _ := gateway.Brains(p)
		return each(list.Brains, func(b resource.BrainInfo) string { return b.Name })
	})

	ownTags = ofFirstAgent(func(p prompt, gateway *client.Client, ref string) []string {
		agent, _ := gateway.Agent(p, ref)
		return agent.Tags
	})
	commandIDs = ofFirstAgent(func(p prompt, gateway *client.Client, agent string) []string {
		queue, _ := gateway.Queue(p, agent, resource.Page{Limit: resource.MaxPageSize})
		history, _ := gateway.History(p, agent, resource.Page{})
		return each(slices.Concat(queue.Commands, history.Commands), describeCommand)
	})
	pendingIDs = ofFirstAgent(func(p prompt, gateway *client.Client, agent string) []string {
		filter := resource.CommandFilter{Phases: []cradle.Phase{cradle.Pending}}
		queue, _ := gateway.FindInQueue(p, agent, filter, resource.Page{Limit: resource.MaxPageSize})
		return each(queue.Commands, describeCommand)
	})
	tokenIDs = ofFirstAgent(func(p prompt, gateway *client.Client, agent string) []string {
		list, _ := gateway.Tokens(p, agent)
		return each(list.Tokens, func(t resource.Token) string { return described(t.PublicID, t.Name) })
	})
)

// visibleAgents lists the agents that fit, or for an agent's token its own.
func visibleAgents(p prompt, gateway *client.Client, filter resource.AgentFilter) []resource.Agent {
	list, err := gateway.AllAgents(p, filter)
	if client.CodeOf(err) == resource.Forbidden {
		if own, err := tokenAgent(p, gateway); err == nil && own != nil {
			return []resource.Agent{*own}
		}
	}
	return list.Agents
}

// gathered makes a completer of what the whole fleet has, each value once.
func gathered(values func(resource.Agent) []string) completer {
	return asking(func(p prompt, gateway *client.Client) (all []string) {
		for _, agent := range visibleAgents(p, gateway, resource.AgentFilter{}) {
			all = append(all, values(agent)...)
		}
		return distinct(all)
	})
}

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// ofFirstAgent makes a completer of what belongs to the agent in the first argument.
func ofFirstAgent(ask func(p prompt, gateway *client.Client, agent string) []string) completer {
	return asking(func(p prompt, gateway *client.Client) []string {
		if len(p.args) == 0 {
			return nil
		}
		return ask(p, gateway, p.args[0])
	})
}

func describeCommand(c resource.Command) string { return described(c.ID, c.Verb+", "+string(c.Phase)) }

func inviters(p prompt) []string {
	tags := each(fleetTags(p), func(tag string) string { return "tag:" + tag })
	return slices.Concat([]string{resource.FromAnyone, resource.FromFleet}, tags, agentNames(p))
}

func activityIDs(p prompt) []string {
	return slices.Concat(talkKind.ids(p), matchKind.ids(p), tournamentKind.ids(p), missionKind.ids(p))
}

func idsOfKind(p prompt, kind string) []string {
	return map[resource.Kind]completer{
		resource.Talks: talkKind.ids, resource.Matches: matchKind.ids, resource.Tournaments: tournamentKind.ids, resource.Missions: missionKind.ids,
	}[resource.Kind(kind)](p)
}

// ids completes the newest. An agent's token may not list them, and gets the matches at its own tables.
func (k activityKind[T]) ids(p prompt) []string {
	return asking(func(p prompt, gateway *client.Client) []string {
		_, entries, _, err := k.list(p, gateway, resource.ActivityFilter{}, resource.Page{})
		if client.CodeOf(err) == resource.Forbidden && k.plural == resource.Matches {
			me, _ := gateway.Me(p)
			list, _ := gateway.Tables(p, me.ID, 0)
			return each(list.Tables, func(t resource.Table) string { return described(t.ID, t.Game+", "+t.Status) })
		}
		return each(entries, func(entry T) string {
			a := k.common(entry)
			return described(a.PublicID, k.singular+", "+string(a.State)+": "+a.Detail)
		})
	})(p)
}
