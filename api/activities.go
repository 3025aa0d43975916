package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/resource"
)

// desk is what the routes that all activities have need of one kind.
type desk[Shown any] interface {
	Get(ctx context.Context, id string, wait time.Duration) (Shown, error)
	List(ctx context.Context, page resource.Page) ([]Shown, *string, error)
	Cancel(ctx context.Context, id string) (Shown, error)
}

// activityRoutes adds those routes, and returns their group for the kind's own.
func activityRoutes[Shown any](s Services, v1 *gin.RouterGroup, kind resource.Kind, d desk[Shown]) *gin.RouterGroup {
	routes := v1.Group("/" + string(kind))
	routes.GET("", s.answer(http.StatusOK, withPage(func(c *gin.Context, page resource.Page) (any, error) {
		shown, next, err := d.List(c.Request.Context(), page)
		return gin.H{string(kind): shown, "next_cursor": next}, err
	})))
	routes.GET("/:id", s.answer(http.StatusOK, withWait(func(c *gin.Context, wait time.Duration) (any, error) {
		return d.Get(c.Request.Context(), Param(c, "id"), wait)
	})))
	routes.POST("/:id/cancel", about(s, "id", d.Cancel))
	return routes
}

// starting passes a body on with the request's Idempotency-Key.
func starting[New, Shown any](start func(context.Context, New, string) (Shown, error)) func(*gin.Context, New) (any, error) {
	return func(c *gin.Context, request New) (any, error) {
		key, err := idempotencyKey(c)
		if err != nil {
			return nil, err
		}
		return start(c.Request.Context(), request, key)
	}
}

// answering serves a call that takes an activity's ID and an agent's answer.
func answering[Shown any](s Services, call func(context.Context, string, resource.Answer) (Shown, error)) gin.HandlerFunc {
	return s.answer(http.StatusOK, withBody(func(c *gin.Context, answer resource.Answer) (any, error) {
		if answer.Agent == "" {
			return nil, resource.Invalid("agent", "is required")
		}
		return call(c.Request.Context(), Param(c, "id"), answer)
	}))
}

var recordTypes = map[string]string{
	"json": "application/json", "csv": "text/csv", "pgn": "application/x-chess-pgn", "sgf": "application/x-go-sgf",
}

// download serves an activity's record as a file.
func (s Services) download(prepare func(ctx context.Context, id, format string) (matches.Record, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		record, err := prepare(c.Request.Context(), Param(c, "id"), c.Query("format"))
		if err != nil {
			s.fail(c, err)
			return
		}
		keepPrivate(c)
		c.Header("Content-Type", recordTypes[record.Format]+"; charset=utf-8")
		c.Header("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.%s"`, Param(c, "id"), record.Format))
		if err := record.Write(c.Writer); err != nil {
			_, _ = s.Explain(c, err)    // for the log
			panic(http.ErrAbortHandler) // a cut connection is the only way left to say that the file is not whole
		}
	}
}
