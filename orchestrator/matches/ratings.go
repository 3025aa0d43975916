package matches

import (
	"context"
	"encoding/json"
	"math"

	"cradle-gateway/clock"
	"cradle-gateway/games"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/rating"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// standing is an agent's record at one game.
type standing struct {
	rating.Rating
	Wins     int        `json:"wins"`
	Draws    int        `json:"draws"`
	Losses   int        `json:"losses"`
	PlayedAt clock.Time `json:"played_at"`
}

// at gives the rating as it stands now: each day without a game makes it less certain.
func (s standing) at(now clock.Time) rating.Rating {
	if s.PlayedAt == 0 {
		return rating.Initial
	}
	return s.Idle(now.Sub(s.PlayedAt).Hours() / 24)
}

func readStandings(ctx context.Context, fleet *orchestrator.Fleet, game string, agents ...string) ([]standing, error) {
	records, err := fleet.Store.Ratings(ctx, game, agents...)
	standings := make([]standing, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		if len(records[i]) > 0 {
			err = json.Unmarshal(records[i], &standings[i])
		}
	}
	return standings, err
}

// rate counts the result. No other match can be rating these agents, since this one still has them reserved.
func (m *script) rate(ctx context.Context, s *activity.Stage) error {
	standings, err := readStandings(ctx, m.fleet, m.Game, s.Members[host].ID, s.Members[guest].ID)
	if err != nil {
		return err
	}
	for side, own := range standings {
		before, outcome := own.at(s.Now), rating.Outcome{Opponent: standings[1-side].at(s.Now)}
		switch {
		case m.Winner == nil:
			own.Draws, outcome.Score = own.Draws+1, 0.5
		case *m.Winner == side:
			own.Wins, outcome.Score = own.Wins+1, 1
		default:
			own.Losses++
		}
		own.Rating, own.PlayedAt = before.After(outcome), s.Now
		record, err := json.Marshal(own)
		if err != nil {
			return err
		}
		s.Also(store.Rate(m.Game, s.Members[side].ID, record, own.Rating.Rating-2*own.Deviation))
		m.Ratings = append(m.Ratings, resource.RatingChange{Agent: s.Members[side].Name, Before: rounded(before.Rating), After: rounded(own.Rating.Rating)})
	}
	return nil
}

func rounded(figure float64) float64 { return math.Round(figure*100) / 100 }

// Strengths gives agents' ratings at a game, for seeding.
func (m Matches) Strengths(ctx context.Context, game string, agents []string) (map[string]float64, error) {
	standings, err := readStandings(ctx, m.Fleet, game, agents...)
	strengths := make(map[string]float64, len(standings))
	for i, s := range standings {
		strengths[agents[i]] = s.at(m.Fleet.Now()).Rating
	}
	return strengths, err
}

// Leaderboard shows a page of a game's ratings. An agent ranks by what it had surely reached at its last game.
func (m Matches) Leaderboard(ctx context.Context, game string, page resource.Page) (resource.Leaderboard, error) {
	board := resource.Leaderboard{Game: game, Ratings: []resource.Rating{}}
	if _, err := games.Lookup(game); err != nil {
		return board, resource.Errorf(resource.NotFound, "the game %s", err)
	}
	skip, err := page.Place()
	if err != nil {
		return board, err
	}
	ids, err := m.Fleet.Store.Ladder(ctx, game, skip, page.Size()+1)
	if err != nil || len(ids) == 0 {
		return board, err
	}
	if len(ids) > page.Size() {
		ids, board.NextCursor = ids[:page.Size()], resource.CursorAt(skip+int64(page.Size()))
	}
	agents, err := m.Fleet.ByID(ctx, ids)
	if err != nil {
		return board, err
	}
	ids = ids[:0]
	for _, agent := range agents {
		ids = append(ids, agent.ID)
	}
	standings, err := readStandings(ctx, m.Fleet, game, ids...)
	for i, s := range standings {
		now := s.at(m.Fleet.Now())
		board.Ratings = append(board.Ratings, resource.Rating{
			Rank: int(skip) + i + 1, Agent: agents[i].Name, PublicID: agents[i].ID,
			Rating: rounded(now.Rating), Deviation: rounded(now.Deviation), Volatility: now.Volatility, Provisional: now.Provisional(),
			Played: s.Wins + s.Draws + s.Losses, Wins: s.Wins, Draws: s.Draws, Losses: s.Losses, PlayedAt: s.PlayedAt.UTC(),
		})
	}
	return board, err
}
