package tournaments

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cradle-gateway/clock"
	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/orchestrator/matches"
	"cradle-gateway/pairing"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// The subjects of an organiser's messages.
const (
	subjectPause    = "pause"
	subjectResume   = "resume"
	subjectWithdraw = "withdraw"
)

// runner is the worker of one tournament. After any error it is dropped, and rebuilt from the store.
type runner struct {
	Tournaments
	*ledger
	script
	record activity.Record
	// effects are the journal's entries that the next save will add.
	effects []store.Effect
	// arranged holds the matches known to exist, and stopped those that have been told to stop.
	arranged, stopped map[string]bool
}

func (t Tournaments) run(ctx context.Context, job orchestrator.Job) error {
	r, fleet := &runner{Tournaments: t, arranged: map[string]bool{}, stopped: map[string]bool{}}, t.desk.Fleet
	for {
		stored, err := fleet.Store.Activity(ctx, job.ID)
		if err != nil {
			return err
		}
		r.script = script{}
		if r.record, err = activity.Decode(stored.Record, &r.script); err != nil || r.record.State.Ended() && len(stored.Inbox) == 0 {
			return err
		}
		if before := r.record.Activity; !before.State.Ended() {
			if err := r.step(ctx, stored); err != nil {
				return err
			}
			r.effects = append(r.effects, r.record.Tidings(fleet.Now(), before)...)
		}
		step := store.ActivityStep{
			ID: job.ID, Kind: string(resource.Tournaments), Revision: stored.Revision,
			Ended: r.record.State.Ended(), Taken: len(stored.Inbox), Effects: r.effects,
		}
		if step.Record, err = r.record.Encode(r.script); err != nil {
			return err
		}
		wakeAt := clock.Never
		if step.Taken > 0 || len(step.Effects) > 0 || !bytes.Equal(step.Record, stored.Record) {
			err, wakeAt, r.effects = fleet.Store.SaveActivity(ctx, job.Fence, step), 0, nil
		}
		if err == nil {
			_, err = job.Sleep(ctx, wakeAt, nil)
		}
		if err != nil {
			return err
		}
	}
}

// step first acts on what the journal already holds, and then decides what to add to it.
func (r *runner) step(ctx context.Context, stored store.Activity) (err error) {
	if settings := r.script; r.ledger == nil {
		if r.ledger, err = r.readLedger(ctx, r.record.PublicID, settings.Config); err != nil {
			return err
		}
	}
	inbox, err := activity.Inbox(stored)
	if err == nil {
		err = r.arrange(ctx, stored.Cancelled)
	}
	for i := 0; i < len(inbox) && err == nil; i++ {
		err = r.hear(ctx, inbox[i], stored.Cancelled)
	}
	if err != nil {
		return err
	}
	if !stored.Cancelled {
		room := r.Parallel - len(r.Running())
		if r.Paused {
			room = 0
		}
		for _, event := range r.Advance(room) {
			r.effects = append(r.effects, entry{Event: &event}.effect(r.id))
		}
	}
	r.summarise(stored.Cancelled)
	return nil
}

// arrange sees to it that each running game has its match, and that one without a future is stopped.
func (r *runner) arrange(ctx context.Context, cancelled bool) error {
	for _, game := range r.Running() {
		id, play := r.matchID(game.Number), r.Play
		if r.retried[game.Number] && play.Venue != resource.VenueWorld {
			play.Venue = resource.VenueGateway
		}
		if !r.arranged[id] {
			fixture := matches.Fixture{Tournament: r.id, Number: game.Number, Round: game.Round, Event: r.Name}
			if err := r.matches.Arrange(ctx, id, fixture, play, [2]activity.Member{r.entrants[game.First], r.entrants[game.Second]}); err != nil {
				return err
			}
			r.arranged[id] = true
		}
		if (cancelled || r.withdrawn[game.First] || r.withdrawn[game.Second]) && !r.stopped[id] {
			if err := r.desk.Fleet.Store.CancelActivity(ctx, id); err != nil && !errors.Is(err, store.ErrEnded) {
				return err
			}
			r.stopped[id] = true
		}
	}
	return nil
}

func (r *runner) hear(ctx context.Context, message orchestrator.Message, cancelled bool) error {
	switch message.Subject {
	case subjectPause, subjectResume:
		r.Paused = message.Subject == subjectPause
	case subjectWithdraw:
		return r.withdraw(r.entrantOf(message.Agent), "on request")
	case matches.SubjectEnded:
		game, counts := r.gameOf(message.Text)
		if !counts {
			return nil
		}
		delete(r.arranged, message.Text)
		result, err := r.matches.Result(ctx, message.Text)
		if err != nil {
			return err
		}
		if result.Played && !slices.Contains(r.Venues, result.Venue) {
			r.Venues = append(r.Venues, result.Venue)
		}
		if result.Failed && !r.retried[game.Number] && !cancelled {
			r.decide("Game %d gets a second match, because %s failed.", game.Number, message.Text)
			return r.write(entry{Retry: game.Number})
		}
		score := r.score(game, result)
		if err := r.write(entry{Event: new(pairing.Ended(game.Number, score))}); err != nil || result.Played {
			return err
		}
		r.decide("Game %d was not played, and counts as %s; the match %s says why.", game.Number, score, message.Text)
		return r.withdrawRemoved(ctx, game)
	}
	return nil
}

func (r *runner) withdrawRemoved(ctx context.Context, game pairing.Game) error {
	players, err := r.desk.Fleet.Observed(ctx, r.entrants[game.First].ID, r.entrants[game.Second].ID)
	for i := 0; i < len(players) && err == nil; i++ {
		if players[i].Removed {
			err = r.withdraw(r.entrantOf(players[i].ID), "because it was removed from the fleet")
		}
	}
	return err
}

func (r *runner) withdraw(entrant int, why string) error {
	if r.withdrawn[entrant] || r.Done() {
		return nil
	}
	r.decide("%s was withdrawn %s.", r.entrants[entrant].Name, why)
	return r.write(entry{Event: new(pairing.Withdrew(entrant))})
}

func (r *runner) decide(format string, values ...any) {
	step := resource.Step{Kind: resource.StepDecided, Text: fmt.Sprintf(format, values...)}
	r.effects = append(r.effects, activity.Note(r.id, r.desk.Fleet.Now(), step))
}

func (r *runner) write(e entry) error {
	r.effects = append(r.effects, e.effect(r.id))
	return r.apply(e)
}

func (r *runner) score(game pairing.Game, result matches.Result) pairing.Result {
	first, second := result.AtFault[0] || r.withdrawn[game.First], result.AtFault[1] || r.withdrawn[game.Second]
	switch {
	case result.Played && result.Winner == nil:
		return pairing.Draw
	case result.Played && *result.Winner == 0:
		return pairing.FirstWins
	case result.Played:
		return pairing.SecondWins
	case first && second:
		return pairing.DoubleForfeit
	case first:
		return pairing.SecondWinsByForfeit
	case second:
		return pairing.FirstWinsByForfeit
	default:
		return pairing.Void
	}
}

// summarise brings the record up to date with the journal. A cancelled tournament
// first hears from its running matches, so that one that finished anyway counts.
func (r *runner) summarise(cancelled bool) {
	s, now := &r.script, r.desk.Fleet.Now()
	s.Round, s.Progress.Running = r.ledger.Round(), len(r.Running())
	s.Progress.Ended, s.Progress.Total = r.ledger.Progress()
	r.record.State = resource.Running
	if r.record.Venue = cmp.Or(s.Play.Venue, resource.VenueAuto); len(s.Venues) == 1 {
		r.record.Venue = s.Venues[0]
	}
	s.Paused = s.Paused && !r.Done() && !cancelled
	switch {
	case r.Done() && !slices.ContainsFunc(r.ledger.Games(), func(g pairing.Game) bool { return g.Result != pairing.Void && g.Result != pairing.Bye }):
		r.record.End(now, resource.Failed, ReasonNonePlayed, "every game was void; each match says why")
	case r.Done():
		detail := "first place is shared"
		if standings := r.Standings(); standings[1].Rank > 1 {
			s.Winner = &r.entrants[standings[0].Entrant].Name
			detail = *s.Winner + " won"
		}
		r.record.End(now, resource.Finished, ReasonAllPlayed, detail)
	case cancelled && s.Progress.Running == 0:
		r.record.End(now, resource.Cancelled, activity.ReasonStopped, "stopped on request")
	default:
		r.record.Detail = s.standing()
	}
}

// standing is the detail of a tournament that is running.
func (s *script) standing() string {
	if s.Paused {
		return fmt.Sprintf("round %d of %d, paused: no new game starts", s.Round, s.Rounds)
	}
	return fmt.Sprintf("round %d of %d", s.Round, s.Rounds)
}
