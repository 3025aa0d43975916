package main

import (
	"context"
	"time"

	"golang.org/x/term"

	"cradle-gateway/client"
	"cradle-gateway/display"
	"cradle-gateway/resource"
)

const (
	// barInterval is how often a terminal's bar is redrawn, and lineInterval the most often that a log gains a line.
	barInterval  = time.Second
	lineInterval = 10 * time.Second
	retryGap     = 500 * time.Millisecond
	eraseLine    = "\r\x1b[K"
)

// followTournament shows a tournament's progress until it ends. It outlasts a gateway that is away, as the tournament does.
func followTournament(ctx context.Context, gateway remote, latest resource.Tournament) (resource.Tournament, error) {
	id, meter := latest.PublicID, &progressMeter{gateway: gateway}
	defer meter.erase()
	wait := lineInterval
	if _, ok := terminal(gateway.cmd.ErrOrStderr()); ok {
		wait = barInterval
	}
	away := false
	return awaitEnd(ctx, gateway, "tournament "+id, latest, func(t resource.Tournament) bool { return t.State.Ended() },
		func() (resource.Tournament, error) {
			meter.show(latest, away)
			hold := wait
			if away {
				hold = 0 // so that the gateway's return shows at once
			}
			next, err := gateway.Tournament(ctx, id, hold)
			if away = err != nil && ctx.Err() == nil && client.MayPass(err); !away {
				latest = next
				return latest, err
			}
			select {
			case <-time.After(retryGap):
			case <-ctx.Done(): // the next read reports it
			}
			return latest, nil
		})
}

// progressMeter writes progress to standard error: a bar on a terminal, and elsewhere a line for each change.
type progressMeter struct {
	gateway  remote
	estimate estimate
	previous string
	drawn    bool
}

func (m *progressMeter) show(t resource.Tournament, away bool) {
	status := display.Following{Tournament: t, Away: away}
	news := status.Line()
	status.Left = m.estimate.update(time.Now(), t.Progress, away || t.Paused)
	if screen, ok := terminal(m.gateway.cmd.ErrOrStderr()); ok {
		width, _, _ := term.GetSize(screen) // 0 stands for unknown
		m.gateway.cmd.PrintErr(eraseLine + status.Bar(width))
		m.drawn = true
	} else if news != m.previous {
		m.gateway.notice(status.Line())
	}
	m.previous = news
}

func (m *progressMeter) erase() {
	if m.drawn {
		m.gateway.cmd.PrintErr(eraseLine)
	}
}

// estimate works out the time left from the games that have ended since play was last seen to start.
type estimate struct {
	since         time.Time
	before, ended int
	finish        time.Time
}

// update takes a reading, and gives the time left, or 0 while that is unknown.
func (e *estimate) update(now time.Time, progress resource.Progress, stalled bool) time.Duration {
	switch {
	case stalled:
		*e = estimate{}
	case e.since.IsZero():
		*e = estimate{since: now, before: progress.Ended, ended: progress.Ended}
	case progress.Ended > e.ended:
		eachGame := now.Sub(e.since) / time.Duration(progress.Ended-e.before)
		e.ended, e.finish = progress.Ended, now.Add(eachGame*time.Duration(progress.Total-progress.Ended))
	}
	return max(e.finish.Sub(now), 0)
}
