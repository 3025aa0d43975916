package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/gin-gonic/gin"
	"golang.org/x/sync/errgroup"

	"cradle-gateway/api"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
)

// How much of a journal its own page shows, and the agent's.
const (
	entriesOnAPage = 50
	entriesShown   = 5
)

func (d *Dashboard) brainRoutes(routes gin.IRoutes) {
	d.livePage(routes, "/brains", d.brainsPage)
	d.livePage(routes, "/agents/:agent/journal", d.journalPage)
}

func (d *Dashboard) brainsPage(c *gin.Context, v visitor) (page, error) {
	fleet, visit := d.services.Fleet, visitOf(c, v)
	number, err := wholeNumber(visit.Query, "page")
	return page{
		title: "Brains", assets: []string{"brains.css"},
		draw: unhurried(func(ctx context.Context) (templ.Component, error) {
			view := templates.BrainsView{Visit: visit, Page: max(number-1, 0), Brains: fleet.BrainList().Brains}
			var reads errgroup.Group
			reads.Go(func() (err error) { view.Usage, err = fleet.Usage(ctx); return err })
			reads.Go(func() (err error) { view.Advice, err = fleet.FleetAdvice(ctx); return err })
			reads.Go(func() (err error) { view.Count, err = d.census.Read(ctx); return err })
			err := reads.Wait()
			return templates.BrainsPage(view), err
		}),
	}, err
}

func (d *Dashboard) journalPage(c *gin.Context, v visitor) (page, error) {
	fleet, visit := d.services.Fleet, visitOf(c, v)
	found, err := fleet.Find(c.Request.Context(), api.Param(c, "agent"))
	filter, paging := resource.JournalFilter{Search: c.Query("q")}, resource.Page{Limit: entriesOnAPage, Cursor: c.Query("cursor")}
	for _, kind := range c.QueryArray("kind") {
		filter.Kinds = append(filter.Kinds, resource.JournalKind(kind))
	}
	return page{
		title: templates.JournalName(found.Name), subject: found.ID, assets: []string{"brains.css", "find.js"},
		topics: []orchestrator.Topic{orchestrator.AgentTopic(found.ID)},
		draw: unhurried(func(ctx context.Context) (templ.Component, error) {
			agent, err := fleet.Find(ctx, found.ID)
			if err != nil {
				return nil, err
			}
			journal, err := fleet.Journal(ctx, agent.ID, filter, paging)
			return templates.JournalPage(agent.Shown(fleet.Now()), journal, visit), err
		}),
	}, err
}

func (d *Dashboard) readMind(ctx context.Context, agent *orchestrator.Agent) (templates.Mind, error) {
	fleet := d.services.Fleet
	habits, lives := fleet.Brains.Habits(agent.Brain)
	mind := templates.Mind{Lives: lives, Model: habits.Model, Caps: fleet.ModelCaps.Agent}
	var reads errgroup.Group
	reads.Go(func() (err error) { mind.Used, err = fleet.UsedToday(ctx, agent.ID); return err })
	reads.Go(func() (err error) { mind.Advice, err = fleet.Advice(ctx, agent.ID); return err })
	reads.Go(func() error {
		journal, err := fleet.Journal(ctx, agent.ID, resource.JournalFilter{}, resource.Page{Limit: entriesShown})
		mind.Entries = journal.Entries
		return err
	})
	if lives {
		reads.Go(func() error {
			idleness, err := fleet.InspectAgent(ctx, agent.ID)
			mind.Decisions = idleness.Decisions
			return err
		})
	}
	err := reads.Wait()
	return mind, err
}
