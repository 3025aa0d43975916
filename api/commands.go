package api

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
)

func (s Services) commandRoutes(commands *gin.RouterGroup) {
	commands.POST("", s.answer(http.StatusAccepted, withBody(func(c *gin.Context, submission resource.Submission) (any, error) {
		return s.Fleet.Submit(c.Request.Context(), Param(c, "agent"), submission)
	})))
	commands.GET("", s.answer(http.StatusOK, withPage(func(c *gin.Context, page resource.Page) (any, error) {
		switch c.DefaultQuery("list", "queue") {
		case "queue":
			return s.Fleet.Queue(c.Request.Context(), Param(c, "agent"), page)
		case "history":
			return s.Fleet.History(c.Request.Context(), Param(c, "agent"), page)
		default:
			return nil, resource.Invalid("list", "must be queue or history")
		}
	})))
	commands.GET("/:id", s.answer(http.StatusOK, withWait(func(c *gin.Context, wait time.Duration) (any, error) {
		return s.Fleet.Command(c.Request.Context(), Param(c, "agent"), Param(c, "id"), wait)
	})))
}
