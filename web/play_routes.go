package web

import "github.com/gin-gonic/gin"

// playRoutes adds the pages of talks, matches, tournaments and leaderboards.
func (d *Dashboard) playRoutes(routes *gin.RouterGroup) {
	_ = routes
}
