package pilot

import (
	"cmp"
	"context"
	"encoding/json"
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

var newsTypes = []resource.EventType{resource.EventSpeech, resource.EventCommand, resource.EventResult, resource.EventSession, resource.EventTalk}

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
type place struct{ Next, Last mark }

// mark is a position in the events, with the talks whose ends the reader has yet to hear of by then.
type mark struct {
	Position string
	Talks    []string
}

// Begin has the reader's news start now, unless it has a place already.
func (r Reader) Begin(ctx context.Context) error {
	_, err := r.place(ctx)
	return err
}

func (r Reader) place(ctx context.Context) (at place, _ error) {
	stored, err := r.pilots.Fleet.Store.Bookmark(ctx, r.key)
	if err == nil {
		err = json.Unmarshal([]byte(stored), &at)
	}
	if !errors.Is(err, store.ErrNotFound) {
		return at, err
	}
	now, err := r.pilots.Fleet.Store.LastPosition(ctx)
	if err != nil {
		return at, err
	}
	at.Next.Position, at.Last.Position = now.String(), now.String()
	return at, r.keep(ctx, at)
}

func (r Reader) keep(ctx context.Context, at place) error {
	return r.pilots.Fleet.Store.SetBookmark(ctx, r.key, string(cradle.Encode(at)))
}

// Told notes that the reader knows how a command or a match ended, so that it is no longer news.
func (r Reader) Told(ctx context.Context, kind resource.EventType, id string) {
	_ = r.pilots.Fleet.Store.SetBookmark(ctx, r.toldKey(kind, id), "") // at worst, it is told twice
}

func (r Reader) toldKey(kind resource.EventType, id string) string {
	return r.key + ":" + string(kind) + ":" + id
}

// News is what happened since the last hearing, and the tables and talks as they stand.
type News struct {
	Events []resource.Event
	// More is set if further events may be waiting.
	More   bool
	Tables []Table
	// Talks has each one that has ended only once.
	Talks []Talk
}

// Empty reports whether nothing has happened, and nothing wants an answer.
func (n News) Empty() bool {
	return !n.fresh() && !slices.ContainsFunc(n.Tables, Table.WantsAnswer) && !slices.ContainsFunc(n.Talks, Talk.WantsAnswer)
}

// fresh reports whether it has anything that the next hearing would not.
func (n News) fresh() bool {
	return len(n.Events) > 0 || slices.ContainsFunc(n.Talks, func(t Talk) bool { return t.State.Ended() })
}

// Talk is a talk as it concerns one of its agents.
type Talk struct {
	resource.Talk
	// Seat is the agent's own place among the Agents.
	Seat int
}

// WantsAnswer reports whether the talk waits for this agent's consent or line.
func (t Talk) WantsAnswer() bool { return slices.Contains(t.Awaited, t.Agents[t.Seat]) }

// Invited reports whether it is the agent's consent that it waits for.
func (t Talk) Invited() bool { return t.WantsAnswer() && t.State != resource.Running }

// Talks gives the unfinished talks that the reader has heard of, and the one that the agent is in.
func (r Reader) Talks(ctx context.Context) ([]Talk, error) {
	at, err := r.place(ctx)
	if err != nil {
		return nil, err
	}
	talks, err := r.talks(ctx, at.Next.Talks)
	return slices.DeleteFunc(talks, func(t Talk) bool { return t.State.Ended() }), err
}

// talks reads some talks, and the one that has reserved the agent. Those that are no longer kept are left out.
func (r Reader) talks(ctx context.Context, ids []string) (talks []Talk, _ error) {
	agent, err := r.pilots.Fleet.Find(ctx, r.agent)
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(append([]string{agent.Orders.Talk}, ids...)))) {
		if id == "" {
			continue
		}
		talk, err := r.Talk(ctx, id)
		switch refusal := orchestrator.Refusal(err); {
		case refusal != nil && refusal.Code == resource.NotFound:
		case err != nil:
			return nil, err
		case !talk.State.Ended() || slices.Contains(ids, id): // a reservation may outlast an end that has been told
			talks = append(talks, talk)
		}
	}
	return talks, nil
}

// Talk reads one of the agent's talks.
func (r Reader) Talk(ctx context.Context, id string) (Talk, error) {
	record, _, err := r.pilots.Talks.Read(ctx, id)
	seat := record.MemberOf(r.agent)
	if refusal := orchestrator.Refusal(err); err == nil && seat < 0 || refusal != nil && refusal.Code == resource.NotFound {
		return Talk{}, resource.Errorf(resource.NotFound, "the agent is in no talk with this id")
	} else if err != nil {
		return Talk{}, err
	}
	talk, err := r.pilots.Talks.Get(ctx, id, 0)
	return Talk{talk, seat}, err
}

// talkIDs names the talks that some news concerns. With ended, it includes those that are over.
func (n News) talkIDs(ended bool) (ids []string) {
	for _, talk := range n.Talks {
		if ended || !talk.State.Ended() {
			ids = append(ids, talk.PublicID)
		}
	}
	for _, event := range n.Events {
		if ended && event.Talk != nil {
			ids = append(ids, event.Talk.PublicID)
		}
	}
	return ids
}

// Hear waits until there is an event, or a table or a talk wants an answer, or a talk ends. With again, it goes back
// to before the last events that it gave, for a reader whose answer was lost.
func (r Reader) Hear(ctx context.Context, wait time.Duration, again bool) (news News, _ error) {
	p, end := r.pilots, time.Now().Add(wait)
	at, err := r.place(ctx)
	if err != nil {
		return news, err
	} else if again {
		at.Next = at.Last
	}
	changed, stop := p.Fleet.Watch(orchestrator.AgentTopic(r.agent))
	defer stop()
	listener, err := p.Listen(ctx, r.caller, resource.EventFilter{Agents: []string{r.agent}, Types: newsTypes}, at.Next.Position)
	if err != nil {
		return news, err
	}
	defer listener.Close()

	for events := []resource.Event(nil); ; {
		if err = r.gather(ctx, &news, events, listener); err == nil {
			news.Tables, err = p.Tables(ctx, r.agent)
		}
		if err == nil {
			news.Talks, err = r.talks(ctx, slices.Concat(at.Next.Talks, news.talkIDs(true)))
		}
		if err != nil || !news.Empty() || time.Now().After(end) {
			break
		}
		if events, err = nextOrChange(ctx, listener, changed, time.Until(end)); err != nil {
			break
		}
	}
	if err != nil && !errors.Is(err, orchestrator.ErrStopping) {
		return News{}, err
	}
	if news.fresh() {
		at.Last = mark{at.Next.Position, news.talkIDs(true)}
	}
	if at.Next = (mark{listener.Position(), news.talkIDs(false)}); news.More {
		at.Next.Position = news.Events[MaxNews-1].ID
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
