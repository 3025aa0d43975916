package tournaments

import (
	"context"
	"time"

	"cradle-gateway/orchestrator"
	"cradle-gateway/orchestrator/activity"
	"cradle-gateway/pairing"
	"cradle-gateway/resource"
)

// show gives a tournament as a list has it, without reading its journal.
func show(record *activity.Record, s *script) resource.Tournament {
	return resource.Tournament{
		Activity: record.Activity, Name: s.Name, Game: s.Play.Game, Format: string(s.Config.Format), Entrants: s.Config.Entrants,
		Paused: s.Paused, Round: s.Round, Rounds: s.Rounds, Progress: s.Progress, Winner: s.Winner,
	}
}

func (t Tournaments) read(ctx context.Context, id string) (resource.Tournament, *ledger, error) {
	record, s, err := t.desk.Read(ctx, id)
	if err != nil {
		return resource.Tournament{}, nil, err
	}
	l, err := t.readLedger(ctx, id, s.Config)
	if err != nil {
		return resource.Tournament{}, nil, err
	}
	if record.State == resource.Running { // the journal may be a step ahead of the record
		s.Round = l.Round()
		record.Detail = s.standing()
	}
	shown := show(&record, s)
	shown.TieBreaks = l.TieBreakNames()
	shown.Progress.Ended, shown.Progress.Total = l.Progress()
	shown.Progress.Running = len(l.Running())
	for _, entrant := range l.entrants {
		shown.Players = append(shown.Players, entrant.Name)
	}
	for _, s := range l.Standings() {
		shown.Standings = append(shown.Standings, resource.Standing{
			Rank: s.Rank, Agent: l.entrants[s.Entrant].Name, Points: s.Points, Played: s.Played, Wins: s.Wins, Draws: s.Draws, Losses: s.Losses,
			ForfeitWins: s.ForfeitWins, Forfeits: s.Forfeits, Byes: s.Byes, Withdrawn: s.Withdrawn, TieBreaks: append([]float64{}, s.TieBreaks...),
		})
	}
	return shown, l, nil
}

func (t Tournaments) withStandings(ctx context.Context, brief resource.Tournament, err error) (resource.Tournament, error) {
	if err == nil {
		brief, _, err = t.read(ctx, brief.PublicID)
	}
	return brief, err
}

// Get shows a tournament with its standings, waiting up to so long for it to end.
func (t Tournaments) Get(ctx context.Context, id string, wait time.Duration) (resource.Tournament, error) {
	brief, err := t.desk.Get(ctx, id, wait)
	return t.withStandings(ctx, brief, err)
}

// List shows a page of tournaments without their standings, newest first, and the cursor of the next.
func (t Tournaments) List(ctx context.Context, filter resource.ActivityFilter, page resource.Page) ([]resource.Tournament, *string, error) {
	return t.desk.List(ctx, filter, page)
}

// Inspect tells what the gateway decided in a tournament. Each of its matches has its own account.
func (t Tournaments) Inspect(ctx context.Context, id string) (resource.Inspection, error) {
	return t.desk.Inspect(ctx, id)
}

// Games shows a page of the games that have been paired.
func (t Tournaments) Games(ctx context.Context, id string, page resource.Page) (resource.PairingList, error) {
	after, err := page.Place()
	if err != nil {
		return resource.PairingList{}, err
	}
	_, l, err := t.read(ctx, id)
	if err != nil {
		return resource.PairingList{}, err
	}
	all, list := l.Games(), resource.PairingList{Games: []resource.Pairing{}}
	all = all[min(int(after), len(all)):]
	if size := page.Size(); len(all) > size {
		all, list.NextCursor = all[:size], resource.CursorAt(after+int64(size))
	}
	for _, game := range all {
		list.Games = append(list.Games, l.showGame(game))
	}
	return list, nil
}

func (l *ledger) showGame(game pairing.Game) resource.Pairing {
	shown := resource.Pairing{Number: game.Number, Round: game.Round, Players: []string{l.entrants[game.First].Name}, TieBreak: game.TieBreak}
	if game.Second != pairing.NoOne {
		shown.Players = append(shown.Players, l.entrants[game.Second].Name)
	}
	if game.Result != "" {
		shown.Result = new(string(game.Result))
	}
	if game.Started {
		shown.Match = new(l.matchID(game.Number))
	}
	return shown
}

// Cancel stops a tournament and its running matches. The results so far stand.
func (t Tournaments) Cancel(ctx context.Context, id string) (resource.Tournament, error) {
	brief, err := t.desk.Cancel(ctx, id)
	return t.withStandings(ctx, brief, err)
}

// Pause lets the running games end, and starts no more.
func (t Tournaments) Pause(ctx context.Context, id string) (resource.Tournament, error) {
	return t.tell(ctx, id, subjectPause, nil)
}

// Resume undoes Pause.
func (t Tournaments) Resume(ctx context.Context, id string) (resource.Tournament, error) {
	return t.tell(ctx, id, subjectResume, nil)
}

// Withdraw takes an entrant out. Its results stand, and it forfeits its running game and any still to come.
func (t Tournaments) Withdraw(ctx context.Context, id string, answer resource.Answer) (resource.Tournament, error) {
	agent, err := t.desk.Fleet.FindIn(ctx, "agent", answer.Agent)
	if err != nil {
		return resource.Tournament{}, err
	}
	return t.tell(ctx, id, subjectWithdraw, &agent)
}

func (t Tournaments) tell(ctx context.Context, id, subject string, about *orchestrator.Agent) (resource.Tournament, error) {
	shown, l, err := t.read(ctx, id)
	message := orchestrator.Message{Subject: subject}
	switch {
	case err != nil:
		return shown, err
	case shown.State.Ended():
		return shown, activity.ErrEnded
	case about != nil && l.entrantOf(about.ID) < 0:
		return shown, resource.Invalid("agent", "is %s, who is not in this tournament", about.Name)
	case about != nil:
		message.Agent = about.ID
	}
	shown, err = t.desk.Tell(ctx, id, message)
	return t.withStandings(ctx, shown, err)
}
