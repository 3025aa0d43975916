package pilot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"cradle-gateway/cradle"
	"cradle-gateway/orchestrator"
	"cradle-gateway/resource"
	"cradle-gateway/store"
)

// MaxNews bounds the events of one hearing. The rest wait for the next.
const MaxNews = 30

var newsTypes = []resource.EventType{resource.EventSpeech, resource.EventCommand, resource.EventResult, resource.EventSession}

// Reader is a caller that follows one agent's events without a stream of its own. Its place is kept in the store, so any node serves it.
type Reader struct {
	pilots     *Pilots
	caller     Caller
	agent, key string
}

// Reader is for an agent that Own has given. Each token has its own place.
func (p *Pilots) Reader(caller Caller, agent string) Reader {
	return Reader{p, caller, agent, cmp.Or(caller.PublicID, "operator") + ":" + agent}
}

// place is where the next hearing begins, and where the last one that had events began.
type place struct{ next, last string }

// Begin has the reader's news start now, unless it has a place already.
func (r Reader) Begin(ctx context.Context) error {
	_, err := r.place(ctx)
	return err
}

func (r Reader) place(ctx context.Context) (at place, _ error) {
	stored, err := r.pilots.Fleet.Store.Bookmark(ctx, r.key)
	if !errors.Is(err, store.ErrNotFound) {
		at.next, at.last, _ = strings.Cut(stored, " ")
		return at, err
	}
	now, err := r.pilots.Fleet.Store.LastPosition(ctx)
	if err != nil {
		return at, err
	}
	at = place{now.String(), now.String()}
	return at, r.keep(ctx, at)
}

func (r Reader) keep(ctx context.Context, at place) error {
	return r.pilots.Fleet.Store.SetBookmark(ctx, r.key, at.next+" "+at.last)
}

// Told notes that the reader knows how a command or a match ended, so that it is no longer news.
func (r Reader) Told(ctx context.Context, kind resource.EventType, id string) {
	_ = r.pilots.Fleet.Store.SetBookmark(ctx, r.toldKey(kind, id), "") // at worst, it is told twice
}

func (r Reader) toldKey(kind resource.EventType, id string) string {
	return r.key + ":" + string(kind) + ":" + id
}

// News is what happened since the last hearing, and the tables as they stand.
type News struct {
	Events []resource.Event
	// More is set if further events may be waiting.
	More   bool
	Tables []Table
}

// Hear waits until there is an event, or a table wants an answer. With again, it goes back
// to before the last events that it gave, for a reader whose answer was lost.
func (r Reader) Hear(ctx context.Context, wait time.Duration, again bool) (news News, _ error) {
	p, end := r.pilots, time.Now().Add(wait)
	at, err := r.place(ctx)
	if err != nil {
		return news, err
	} else if again {
		at.next = at.last
	}
	changed, stop := p.Fleet.Watch(orchestrator.AgentTopic(r.agent))
	defer stop()
	listener, err := p.Listen(ctx, r.caller, resource.EventFilter{Agents: []string{r.agent}, Types: newsTypes}, at.next)
	if err != nil {
		return news, err
	}
	defer listener.Close()

	for events := []resource.Event(nil); ; {
		if err = r.gather(ctx, &news, events, listener); err == nil {
			news.Tables, err = p.Tables(ctx, r.agent)
		}
		if err != nil || len(news.Events) > 0 || slices.ContainsFunc(news.Tables, Table.WantsAnswer) || time.Now().After(end) {
			break
		}
		if events, err = nextOrChange(ctx, listener, changed, time.Until(end)); err != nil {
			break
		}
	}
	if err != nil && !errors.Is(err, orchestrator.ErrStopping) {
		return News{}, err
	}
	if len(news.Events) > 0 {
		at.last = at.next
	}
	if at.next = listener.Position(); news.More {
		at.next = news.Events[MaxNews-1].ID
	}
	if err := ctx.Err(); err != nil { // nobody would get the news
		return News{}, err
	}
	return news, r.keep(ctx, at)
}

// gather adds what is news among the events, and among those that the listener has ready.
func (r Reader) gather(ctx context.Context, news *News, events []resource.Event, listener *orchestrator.Listener) (err error) {
	for {
		for _, event := range events {
			if fresh, err := r.isNews(ctx, event); err != nil {
				return err
			} else if fresh {
				news.Events = append(news.Events, event)
			}
			if news.More = len(news.Events) == MaxNews; news.More {
				return nil
			}
		}
		if events, err = listener.Next(ctx, 0); err != nil || len(events) == 0 {
			return err
		}
	}
}

func (r Reader) isNews(ctx context.Context, event resource.Event) (bool, error) {
	var subject string
	switch event.Type {
	case resource.EventSpeech:
		return !event.Speech.Own, nil
	case resource.EventSession:
		return event.State != resource.Active && event.State != resource.Parked, nil
	case resource.EventResult:
		subject = event.Match.PublicID
	case resource.EventCommand:
		c := event.Command
		// A move that was made shows on its table.
		if subject = c.ID; !c.Phase.Ended() || strings.HasPrefix(c.ID, orchestrator.OwnIDPrefix) || c.Verb == cradle.VerbGameMove && c.Phase == cradle.Completed {
			return false, nil
		}
	default:
		return true, nil
	}
	_, err := r.pilots.Fleet.Store.Bookmark(ctx, r.toldKey(event.Type, subject))
	if errors.Is(err, store.ErrNotFound) {
		return true, nil
	}
	return false, err
}

// nextOrChange is the listener's Next, cut short by a change that has no event, such as a new board in Cradle.
func nextOrChange(ctx context.Context, listener *orchestrator.Listener, changed <-chan struct{}, wait time.Duration) ([]resource.Event, error) {
	quiet, interrupt := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer interrupt()
	watching.Go(func() {
		select {
		case <-changed:
			interrupt()
		case <-quiet.Done():
		}
	})
	events, err := listener.Next(quiet, wait)
	if quiet.Err() != nil {
		err = ctx.Err()
	}
	return events, err
}
