package web

import (
	"context"
	"net/http"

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
		title: agent.Name, socket: "/live/agents/" + id, topic: orchestrator.AgentTopic(id),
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

// serveOrder carries out an operator's order to an agent, and returns to the agent's page.
func (d *Dashboard) serveOrder(order func(ctx context.Context, ref string) (resource.Agent, error)) gin.HandlerFunc {
	return d.handle(func(c *gin.Context) error {
		v, err := d.identify(c)
		if err != nil {
			return err
		}
		if !v.operator {
			return d.signInForm(c, http.StatusUnauthorized, templates.AgentPath(api.Param(c, "agent")), "Nothing was done. Sign in, and try again.")
		}
		agent, err := order(c.Request.Context(), api.Param(c, "agent"))
		if err == nil {
			c.Redirect(http.StatusSeeOther, templates.AgentPath(agent.Name))
		}
		return err
	})
}
