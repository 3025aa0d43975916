package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/gin-gonic/gin"

	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

func (d *Dashboard) fleetPage(c *gin.Context, _ visitor) (page, error) {
	paging := resource.Page{Cursor: c.Query("cursor")}
	p := page{
		title: "Fleet", topics: []orchestrator.Topic{orchestrator.Everything}, assets: []string{"fleet.css"},
		draw: func(ctx context.Context) (templ.Component, error) { return d.drawFleet(ctx, paging) },
	}
	_, err := paging.After()
	return p, err
}

func (d *Dashboard) drawFleet(ctx context.Context, paging resource.Page) (templ.Component, error) {
	list, err := d.services.Fleet.Agents(ctx, resource.AgentFilter{}, paging)
	if err != nil {
		return nil, err
	}
	whole := d.census.of(list)
	view := templates.FleetView{AgentList: list, FirstPage: paging.Cursor == "", Totals: whole.Totals, Now: d.services.Fleet.Now().UTC()}
	return templates.Fleet(view), err
}
