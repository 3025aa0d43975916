package web

import (
	"context"
	"net/url"

	"github.com/a-h/templ"
	"github.com/gin-gonic/gin"

	"cradle-gateway/api"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

// How much of each list an agent's page shows.
const (
	queueShown   = 10
	historyShown = 10
	speechShown  = 50
)

func (d *Dashboard) agentPage(c *gin.Context, v visitor) (page, error) {
	agent, err := d.services.Fleet.Find(c.Request.Context(), api.Param(c, "agent"))
	id := agent.ID
	return page{
		title: agent.Name, subject: id, topics: []orchestrator.Topic{orchestrator.AgentTopic(id)},
		assets: append([]string{"agent.css"}, cardAssets...),
		draw: func(ctx context.Context) (templ.Component, error) { return d.drawAgent(ctx, id, v.operator) },
	}, err
}

func (d *Dashboard) drawAgent(ctx context.Context, id string, operator bool) (templ.Component, error) {
	fleet := d.services.Fleet
	agent, err := fleet.Agent(ctx, id)
	if err != nil {
		return nil, err
	}
	queue, err := fleet.Queue(ctx, id, resource.CommandFilter{}, resource.Page{Limit: queueShown})
	if err != nil {
		return nil, err
	}
	history, err := fleet.History(ctx, id, resource.CommandFilter{}, resource.Page{Limit: historyShown})
	if err != nil {
		return nil, err
	}
	speech, err := fleet.Speech(ctx, id)
	if err != nil {
		return nil, err
	}
	view := templates.AgentView{
		Agent: agent, Operator: operator, Queue: queue.Commands, History: history.Commands,
		Speech: speech.Speech[max(len(speech.Speech)-speechShown, 0):], Now: fleet.Now().UTC(),
	}
	if queue.NextCursor != nil {
		view.MoreQueued = max(agent.Pending+agent.Budget.InFlight-queueShown, 1) // the two were read a moment apart
	}
	view.Latest, err = d.latestOf(ctx, agent)
	return templates.Agent(view), err
}

func order(carryOut func(ctx context.Context, ref string) (resource.Agent, error)) action {
	return func(c *gin.Context, _ url.Values) (outcome, error) {
		_, err := carryOut(c.Request.Context(), api.Param(c, "agent"))
		return outcome{}, err
	}
}
