package api

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/resource"
)

// desk is what the routes need of one kind of activity, which is asked for with New and shown as Shown.
type desk[New, Shown any] interface {
	Start(ctx context.Context, request New, idempotencyKey string) (Shown, error)
	Get(ctx context.Context, id string, wait time.Duration) (Shown, error)
	List(ctx context.Context, page resource.Page) ([]Shown, *string, error)
	Cancel(ctx context.Context, id string) (Shown, error)
}

func (s Services) activityRoutes(v1 *gin.RouterGroup) {
	deskRoutes(s, v1, resource.Talks, s.Talks)
	deskRoutes(s, v1, resource.Matches, s.Matches)
}

func deskRoutes[New, Shown any](s Services, v1 *gin.RouterGroup, kind resource.Kind, d desk[New, Shown]) {
	routes := v1.Group("/" + string(kind))
	routes.POST("", s.answer(http.StatusCreated, withBody(func(c *gin.Context, request New) (any, error) {
		key, err := idempotencyKey(c)
		if err != nil {
			return nil, err
		}
		return d.Start(c.Request.Context(), request, key)
	})))
	routes.GET("", s.answer(http.StatusOK, withPage(func(c *gin.Context, page resource.Page) (any, error) {
		shown, next, err := d.List(c.Request.Context(), page)
		return gin.H{string(kind): shown, "next_cursor": next}, err
	})))
	routes.GET("/:id", s.answer(http.StatusOK, withWait(func(c *gin.Context, wait time.Duration) (any, error) {
		return d.Get(c.Request.Context(), Param(c, "id"), wait)
	})))
	routes.POST("/:id/cancel", about(s, "id", d.Cancel))
}
