package api

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
)

func (s Services) agentRoutes(agents *gin.RouterGroup) {
	agents.POST("", s.answer(http.StatusCreated, withBody(func(c *gin.Context, agent resource.NewAgent) (any, error) {
		return s.Fleet.AddAgent(c.Request.Context(), agent)
	})))
	agents.GET("", s.answer(http.StatusOK, withPage(func(c *gin.Context, page resource.Page) (any, error) {
		return s.Fleet.Agents(c.Request.Context(), page)
	})))
	agents.PATCH("/:agent", s.answer(http.StatusOK, withBody(func(c *gin.Context, change resource.AgentChange) (any, error) {
		return s.Fleet.ChangeAgent(c.Request.Context(), Param(c, "agent"), change)
	})))
	agents.GET("/:agent", about(s, "agent", s.Fleet.Agent))
	agents.GET("/:agent/observation", about(s, "agent", s.Fleet.Observation))
	agents.GET("/:agent/speech", about(s, "agent", s.Fleet.Speech))
	agents.POST("/:agent/pause", about(s, "agent", s.Fleet.Pause))
	agents.POST("/:agent/resume", about(s, "agent", s.Fleet.Resume))
	agents.POST("/:agent/release", about(s, "agent", s.Fleet.Release))
}

// about serves a call that takes nothing but one parameter of the path.
func about[T any](s Services, param string, call func(context.Context, string) (T, error)) gin.HandlerFunc {
	return s.answer(http.StatusOK, func(c *gin.Context) (any, error) { return call(c.Request.Context(), Param(c, param)) })
}
