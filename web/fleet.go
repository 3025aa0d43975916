package web

import (
	"context"
	"net/url"

	"github.com/a-h/templ"
	"github.com/gin-gonic/gin"

	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

func (d *Dashboard) fleetPage(c *gin.Context, _ visitor) (page, error) {
	paging := resource.Page{Cursor: c.Query("cursor")}
	p := page{
		title: "Fleet", socket: "/live", topic: orchestrator.Everything,
		draw: func(ctx context.Context) (templ.Component, error) { return d.drawFleet(ctx, paging) },
	}
	if paging.Cursor != "" {
		p.socket += "?cursor=" + url.QueryEscape(paging.Cursor)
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
	if view.Tournaments, err = d.tournaments.read(ctx); err != nil {
		return nil, err
	}
	// A large fleet's census may be late, or not yet made, when its tournaments already know their games.
	games := 0
	for _, t := range view.Tournaments {
		games += t.Progress.Running
	}
	games = max(games, len(whole.holding[resource.Matches]))
	if view.Matches, err = d.desks[resource.Matches].showcase(ctx, whole.running[resource.Matches], games, view.Now); err != nil {
		return nil, err
	}
	view.Talks, err = d.desks[resource.Talks].showcase(ctx, whole.running[resource.Talks], len(whole.holding[resource.Talks]), view.Now)
	return templates.Fleet(view), err
}
