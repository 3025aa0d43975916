package client

import (
	"context"
	"io"
	"time"

	"cradle-gateway/resource"
)

// StartTournament starts a tournament. A repeat with the same idempotencyKey, unless that is empty, returns the first one.
func (c *Client) StartTournament(ctx context.Context, tournament resource.NewTournament, idempotencyKey string) (resource.Tournament, error) {
	tournament.DryRun = false
	return call[resource.Tournament](ctx, c, post(tournament, "tournaments").once(idempotencyKey))
}

// Forecast says what a tournament would take, and starts nothing.
func (c *Client) Forecast(ctx context.Context, tournament resource.NewTournament) (resource.Forecast, error) {
	tournament.DryRun = true
	return call[resource.Forecast](ctx, c, post(tournament, "tournaments"))
}

// Tournament reads a tournament as soon as it has ended, or as it stands after wait.
func (c *Client) Tournament(ctx context.Context, id string, wait time.Duration) (resource.Tournament, error) {
	return call[resource.Tournament](ctx, c, get("tournaments", id).waiting(wait))
}

// Tournaments lists one page of tournaments, newest first, without their standings.
func (c *Client) Tournaments(ctx context.Context, page resource.Page) (resource.TournamentList, error) {
	return c.FindTournaments(ctx, resource.ActivityFilter{}, page)
}

// FindTournaments is Tournaments with a filter. Only the last page is short.
func (c *Client) FindTournaments(ctx context.Context, filter resource.ActivityFilter, page resource.Page) (resource.TournamentList, error) {
	return gather(ctx, c, activitiesFitting(resource.Tournaments, filter).paged(page), page.Size(),
		func(list *resource.TournamentList) (*[]resource.Tournament, *string) {
			return &list.Tournaments, list.NextCursor
		})
}

// Games lists one page of a tournament's games.
func (c *Client) Games(ctx context.Context, id string, page resource.Page) (resource.PairingList, error) {
	return call[resource.PairingList](ctx, c, get("tournaments", id, "games").paged(page))
}

// PauseTournament lets the running games end, and starts no more.
func (c *Client) PauseTournament(ctx context.Context, id string) (resource.Tournament, error) {
	return call[resource.Tournament](ctx, c, post(nil, "tournaments", id, "pause"))
}

// ResumeTournament undoes PauseTournament.
func (c *Client) ResumeTournament(ctx context.Context, id string) (resource.Tournament, error) {
	return call[resource.Tournament](ctx, c, post(nil, "tournaments", id, "resume"))
}

// CancelTournament ends a tournament early.
func (c *Client) CancelTournament(ctx context.Context, id string) (resource.Tournament, error) {
	return call[resource.Tournament](ctx, c, post(nil, "tournaments", id, "cancel"))
}

// Withdraw takes an entrant out of a tournament.
func (c *Client) Withdraw(ctx context.Context, id, agent string) (resource.Tournament, error) {
	return call[resource.Tournament](ctx, c, post(resource.Answer{Agent: agent}, "tournaments", id, "withdraw"))
}

// TournamentRecord writes a tournament's games as pgn, sgf or json, or its standings as csv. No format is the game's own.
func (c *Client) TournamentRecord(ctx context.Context, w io.Writer, id, format string) error {
	return c.download(ctx, w, get("tournaments", id, "record").as(format))
}
