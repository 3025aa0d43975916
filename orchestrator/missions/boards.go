package missions

import (
	"cmp"
	"context"
	"slices"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
)

// Boards shows a page of the worlds' boards as they were last observed, or only that of one agent's world. It never calls Cradle.
func (d Missions) Boards(ctx context.Context, agent string, page resource.Page) (list resource.BoardList, err error) {
	var only orchestrator.Agent
	first, err := page.Place()
	if err == nil && agent != "" {
		only, err = d.Fleet.FindIn(ctx, "agent", agent)
	}
	if err != nil {
		return list, err
	}
	fleet, err := d.Fleet.Select(ctx, resource.Selection{All: true})
	worlds := slices.DeleteFunc(worldsOf(fleet), func(ids []string) bool { return agent != "" && !slices.Contains(ids, only.ID) })
	if worlds = worlds[min(int(first), len(worlds)):]; len(worlds) > page.Size() {
		worlds, list.NextCursor = worlds[:page.Size()], resource.CursorAt(first+int64(page.Size()))
	}
	list.Boards = make([]resource.Board, len(worlds))
	for i := 0; i < len(worlds) && err == nil; i++ {
		var dwellers []orchestrator.Agent
		if dwellers, err = d.Fleet.Observed(ctx, worlds[i]...); err == nil {
			list.Boards[i] = boardOf(dwellers)
		}
	}
	return list, err
}

// worldsOf groups the IDs of the agents that have been observed by the page that they were seen in.
func worldsOf(fleet []orchestrator.Agent) (worlds [][]string) {
	places := map[cradle.ID]int{}
	for i := range fleet {
		agent := &fleet[i]
		if agent.State.Sight.At == 0 {
			continue
		}
		stream := cmp.Or(agent.State.Sight.Stream, cradle.ID(agent.ID))
		if _, known := places[stream]; !known {
			places[stream], worlds = len(worlds), append(worlds, nil)
		}
		worlds[places[stream]] = append(worlds[places[stream]], agent.ID)
	}
	return worlds
}

func boardOf(dwellers []orchestrator.Agent) resource.Board {
	latest := slices.MaxFunc(dwellers, func(a, b orchestrator.Agent) int { return cmp.Compare(a.State.Sight.At, b.State.Sight.At) })
	board := resource.Board{SeenBy: latest.Name, ObservedAt: latest.State.Sight.At.UTC(), Agents: []string{}, Requests: []resource.BoardRequest{}}
	var requests []cradle.Mission
	names := map[cradle.Label]string{}
	for i := range dwellers {
		agent := &dwellers[i]
		if sight := cradle.ParseObservation(agent.Observation); sight != nil {
			board.Agents = append(board.Agents, agent.Name)
			if sight.Agent.ID != "" {
				names[cradle.Label(sight.Agent.ID)] = agent.Name
			}
			if agent.ID == latest.ID {
				requests = sight.Missions
			}
		}
	}
	board.Cut = len(requests) >= cradle.BoardSize
	for _, r := range requests {
		if r.Key() == "" {
			continue
		}
		board.Requests = append(board.Requests, resource.BoardRequest{
			Posting: postingOf(&r), Kind: r.Kind, Title: r.Title, Body: r.Body, Scene: string(r.Scene), Target: string(r.Target),
			Quantity: int(r.Quantity), Client: cmp.Or(names[r.Client], string(r.Client)),
		})
	}
	return board
}
