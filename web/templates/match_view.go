package templates

import (
	"fmt"
	"slices"
	"time"

	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/resource"
	"cradle-gateway/web/templates/board"
)

// MatchView is a match's page.
type MatchView struct {
	matches.Sitting
	Visit
	// Event is the tournament that the match is a game of, if any.
	Event *resource.Tournament
}

// handSeat is the seat that the viewer plays, or -1.
func (v MatchView) handSeat() int {
	if v.Hand == nil {
		return -1
	}
	return slices.Index(v.Seats, v.Hand.Agent)
}

// look has a person's own side nearest, unless the query turns the board round. Their own cards are always nearest.
func (v MatchView) look() board.View {
	look, names := board.View{Match: v.Match, Large: true}, seated(v.Match)
	look.Flipped = (v.Sitters[names[1]].Handled && !v.Sitters[names[0]].Handled) != v.Query.Has("flip")
	if v.handSeat() >= 0 && v.Hand.OwnHand != nil {
		look.Flipped, look.OwnHand = v.handSeat() == 1, v.Hand.OwnHand
	}
	return look
}

// replayPath gives the position after the number of moves that is added to it.
func (v MatchView) replayPath(look board.View) string {
	return fmt.Sprintf("%s/board?flipped=%t&after=", ActivityPath(resource.Matches, v.PublicID), look.Flipped)
}

// verdict is the result as a scoresheet has it, the first seat first.
func verdict(m resource.Match) string {
	switch {
	case m.State != resource.Finished:
		return label(m.State)
	case m.Winner == nil:
		return "½–½"
	case *m.Winner == seated(m)[0]:
		return "1–0"
	}
	return "0–1"
}

func stopwatch(d time.Duration) string {
	seconds := int(d.Round(time.Second).Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
