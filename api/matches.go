package api

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
)

func (s Services) matchRoutes(v1 *gin.RouterGroup) {
	routes := activityRoutes(s, v1, resource.Matches, s.Matches)
	routes.POST("", s.answer(http.StatusCreated, withBody(starting(s.Matches.Start))))
	routes.POST("/:id/accept", answering(s, s.Matches.Accept))
	routes.POST("/:id/decline", answering(s, s.Matches.Decline))
	routes.POST("/:id/resign", answering(s, s.Matches.Resign))
	routes.GET("/:id/record", s.download(s.Matches.Record))

	v1.GET("/agents/:agent/tables", s.answer(http.StatusOK, withWait(func(c *gin.Context, wait time.Duration) (any, error) {
		return s.Matches.Tables(c.Request.Context(), Param(c, "agent"), wait)
	})))
	v1.GET("/leaderboards/:game", s.answer(http.StatusOK, withPage(func(c *gin.Context, page resource.Page) (any, error) {
		return s.Matches.Leaderboard(c.Request.Context(), Param(c, "game"), page)
	})))
}
