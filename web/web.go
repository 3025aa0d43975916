// Package web serves the dashboard.
package web

import (
	"github.com/gin-gonic/gin"

	"cradle-gateway/api"
)

// Options configure the dashboard.
type Options struct {
	// DemoCode is set only by the demo. It lets anyone read the pages, and signs in whoever opens SignInPath(DemoCode).
	DemoCode string
}

// Dashboard is the mounted dashboard.
type Dashboard struct{}

// Mount adds the dashboard to a router.
func Mount(*gin.Engine, api.Services, Options) *Dashboard { return &Dashboard{} }

// Close drops every websocket, and waits for its goroutines.
func (*Dashboard) Close() {}

// SignInPath is the demo's link that signs a browser in.
func SignInPath(code string) string { return "/signin?code=" + code }
