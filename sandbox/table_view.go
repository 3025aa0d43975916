package sandbox

import (
	"fmt"
	"slices"

	"cradle-gateway/games"
)

type playerView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type tableView struct {
	ID      string        `json:"id"`
	Game    string        `json:"game,omitempty"`
	Status  string        `json:"status"`
	Players [2]playerView `json:"players"`
	Turn    int           `json:"turn"`
	Board   any           `json:"board"`
	Hands   [][]int       `json:"hands,omitempty"`
	OwnHand []int         `json:"ownHand,omitempty"`
	Legal   []games.Move  `json:"legal,omitempty"`
	Over    bool          `json:"over"`
	Winner  *int          `json:"winner"`
	Reason  string        `json:"reason,omitempty"`
	Score   any           `json:"score,omitempty"`
}

// The manuals name only waiting and playing.
var (
	plainStatuses  = [...]string{"waiting", "waiting", "playing", "finished", "cancelled"}
	nestedStatuses = [...]string{"waiting", "gathering", "playing", "ended", "ended"}
)

// visibleTables lists the character's own tables and, in Nested, the games that it can watch.
func (c *character) visibleTables() (views []tableView) {
	d := c.world.opts.Dialect
	for _, t := range c.world.page.tables {
		if slices.Contains(t.seats[:], c) || d == Nested && !t.closed() && t.furniture.scene == c.scene {
			views = append(views, t.viewFor(c, d))
		}
	}
	return views
}

func (t *table) viewFor(c *character, d Dialect) tableView {
	seat := games.Spectator
	if t.state == tablePlaying || t.state == tableFinished { // nobody sees a card before sitting down
		seat = slices.Index(t.seats[:], c)
	}
	seen := t.game.View(seat)
	view := tableView{
		ID: t.id, Game: pick(d, t.rules.Name, ""), Status: pick(d, plainStatuses, nestedStatuses)[t.state],
		Turn: t.game.Turn(), Board: d.boardView(seen), Hands: seen.Hands, OwnHand: seen.OwnHand,
		Over: t.closed(), Reason: t.outcome.Reason,
	}
	for seat, player := range t.seats {
		view.Players[seat] = playerView{player.id, player.name}
	}
	if t.state == tablePlaying && t.toMove() == c {
		view.Legal = t.game.Legal()
	}
	if t.state == tableFinished {
		points := [2]float64{0.5, 0.5}
		if winner := t.outcome.Winner; winner != games.Draw {
			view.Winner, points[winner], points[1-winner] = &winner, 1, 0
		}
		view.Score = pick[any](d, points, object{"first": points[0], "second": points[1]})
	}
	return view
}

// boardView keeps to the manual for a board of cells. It does not say how a chess board is laid out, or what poker has for one.
func (d Dialect) boardView(seen games.View) any {
	switch {
	case seen.Board != nil:
		return seen.Board
	case seen.Pieces == nil:
		return pick[any](d, []int{}, nil)
	}
	occupied := map[string]string{}
	for at, piece := range seen.Pieces {
		if piece != "" {
			occupied[fmt.Sprintf("%c%d", 'a'+at%8, 8-at/8)] = piece
		}
	}
	return pick[any](d, seen.Pieces, object{"squares": occupied})
}
