// Package server puts a gateway node together: the fleet, its activities, the API and the dashboard.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"cradle-gateway/api"
	"cradle-gateway/brain"
	"cradle-gateway/keys"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/orchestrator/talks"
	"cradle-gateway/orchestrator/tournaments"
	"cradle-gateway/web"
)

// Options are what a node is made of.
type Options struct {
	orchestrator.Options
	// Profiles are the config file's brains, from which New makes the fleet's.
	Profiles  map[string]brain.Profile
	Admin     keys.TokenHash
	Dashboard web.Options
}

// Server is a node that is ready to run.
type Server struct {
	fleet     *orchestrator.Fleet
	dashboard *web.Dashboard
	http      *http.Server
}

// New checks the store and the master key, and wires the node.
func New(ctx context.Context, options Options) (*Server, error) {
	var err error
	if options.Brains, err = brain.New(options.Profiles); err != nil {
		return nil, err
	}
	fleet, err := orchestrator.New(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	director := activity.NewDirector(fleet)
	services := api.Services{Fleet: fleet, Talks: talks.New(director), Matches: matches.New(director), Admin: options.Admin}
	services.Tournaments = tournaments.New(director, services.Matches)
	router := api.NewRouter(services)
	return &Server{fleet: fleet, dashboard: web.Mount(router, services, options.Dashboard), http: &http.Server{
		Handler:           router,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      api.MaxWait + 30*time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(fleet.Log.Handler(), slog.LevelWarn),
	}}, nil
}

// Run serves until ctx ends, lets open requests and calls finish, and hands the work over.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer s.fleet.Brains.Close()
	var running sync.WaitGroup
	running.Go(func() { s.fleet.Run(ctx) })
	running.Go(func() {
		<-ctx.Done()
		s.dashboard.Close()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if s.http.Shutdown(grace) != nil {
			_ = s.http.Close() // whoever is still connected has had their time
		}
	})
	err := s.http.Serve(listener)
	stop()
	running.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
