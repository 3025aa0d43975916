// Package api serves the REST API. It is thin: authorise, decode, call, encode.
package api

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"cradle-gateway/keys"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/orchestrator/talks"
	"cradle-gateway/orchestrator/tournaments"
	"cradle-gateway/resource"
)

// Services is what the API and the dashboard are served from.
type Services struct {
	Fleet       *orchestrator.Fleet
	Talks       talks.Talks
	Matches     matches.Matches
	Tournaments tournaments.Tournaments
	Admin       keys.TokenHash
}

func init() { gin.SetMode(gin.ReleaseMode) }

// NewRouter returns a router with the API and the health checks on it.
func NewRouter(s Services) *gin.Engine {
	router := gin.New()
	// A name may hold a slash or a plus, which gin's own unescaping would mangle: see Param.
	router.UseEscapedPath, router.UnescapePathValues, router.RedirectTrailingSlash = true, false, false
	router.Use(s.recoverPanic)
	router.NoRoute(func(c *gin.Context) {
		s.fail(c, resource.Errorf(resource.NotFound, "there is no such route for %s", c.Request.Method))
	})

	router.GET("/healthz", s.answer(http.StatusOK, func(*gin.Context) (any, error) { return gin.H{"status": "alive"}, nil }))
	router.GET("/readyz", s.answer(http.StatusOK, func(c *gin.Context) (any, error) {
		return gin.H{"status": "ready"}, s.Fleet.Ready(c.Request.Context())
	}))

	v1 := router.Group("/api/v1", s.authorise)
	s.agentRoutes(v1.Group("/agents"))
	s.commandRoutes(v1.Group("/agents/:agent/commands"))
	activityRoutes(s, v1, resource.Talks, s.Talks).POST("", s.answer(http.StatusCreated, withBody(starting(s.Talks.Start))))
	s.matchRoutes(v1)
	s.tournamentRoutes(v1)
	return router
}

// BearsAdminToken reports whether the request's Authorization header has the admin token.
func (s Services) BearsAdminToken(c *gin.Context) bool {
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && s.Admin.Matches(strings.TrimSpace(token))
}

func (s Services) authorise(c *gin.Context) {
	if !s.BearsAdminToken(c) {
		c.Header("WWW-Authenticate", "Bearer")
		s.fail(c, resource.Errorf(resource.Unauthenticated, "send a valid gateway token, as Authorization: Bearer TOKEN"))
	}
}

// Param reads a parameter of the route's path.
func Param(c *gin.Context, name string) string {
	value, _ := url.PathUnescape(c.Param(name)) // the server has refused any path that would fail
	return value
}

// answer turns a function's result into a reply.
func (s Services) answer(status int, handle func(*gin.Context) (any, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		body, err := handle(c)
		s.conclude(c, status, body, err)
	}
}

func (s Services) conclude(c *gin.Context, status int, body any, err error) {
	if err != nil {
		s.fail(c, err)
		return
	}
	keepPrivate(c)
	c.JSON(status, body)
}

func keepPrivate(c *gin.Context) {
	c.Header("Cache-Control", "no-store")
	c.Header("X-Content-Type-Options", "nosniff")
}
