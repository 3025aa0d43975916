package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/gin-gonic/gin"

	"cradle-gateway/api"
	"cradle-gateway/games"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates"
	"cradle-gateway/web/templates/board"
)

const ratingsOnAPage = 50

// leaderboardPage shows the game that the path names, or else the first at which anyone is rated.
func (d *Dashboard) leaderboardPage(c *gin.Context, v visitor) (page, error) {
	visit, paging := visitOf(c, v), resource.Page{Limit: ratingsOnAPage, Cursor: c.Query("cursor")}
	choices := games.Names()
	if named := api.Param(c, "game"); named != "" {
		choices = []string{named}
	}
	game := choices[0]
	for _, choice := range choices {
		ratings, err := d.services.Matches.Leaderboard(c.Request.Context(), choice, paging)
		if err != nil {
			return page{}, err
		}
		if len(ratings.Ratings) > 0 {
			game = choice
			break
		}
	}
	return page{
		title: board.Title(game) + " leaderboard", subject: game, assets: []string{"play-leaderboard.css"},
		draw: func(ctx context.Context) (templ.Component, error) {
			ratings, err := d.services.Matches.Leaderboard(ctx, game, paging)
			return templates.LeaderboardPage(ratings, visit), err
		},
	}, nil
}
