package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
)

func (s Services) tournamentRoutes(v1 *gin.RouterGroup) {
	routes := activityRoutes(s, v1, resource.Tournaments, s.Tournaments)
	routes.POST("", func(c *gin.Context) {
		var request resource.NewTournament
		err := decode(c, &request)
		status, body := http.StatusOK, any(nil)
		if err == nil && request.DryRun {
			body, err = s.Tournaments.Forecast(c.Request.Context(), request)
		} else if err == nil {
			status = http.StatusCreated
			body, err = starting(s.Tournaments.Start)(c, request)
		}
		s.conclude(c, status, body, err)
	})
	routes.POST("/:id/pause", about(s, "id", s.Tournaments.Pause))
	routes.POST("/:id/resume", about(s, "id", s.Tournaments.Resume))
	routes.POST("/:id/withdraw", answering(s, s.Tournaments.Withdraw))
	routes.GET("/:id/games", s.answer(http.StatusOK, withPage(func(c *gin.Context, page resource.Page) (any, error) {
		return s.Tournaments.Games(c.Request.Context(), Param(c, "id"), page)
	})))
	routes.GET("/:id/record", s.download(s.Tournaments.Record))
}
