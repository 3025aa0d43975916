package sandbox

import (
	"cmp"
	"slices"
	"time"

	"cradle-gateway/cradle"
)

// RequestRecord is the truth about one request that reached a world's desk.
type RequestRecord struct {
	ID       any      `json:"id"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	State    string   `json:"state"`
	Progress int      `json:"progress"`
	Client   string   `json:"client"`
	Worker   string   `json:"worker"`
	Replies  []string `json:"replies"` // the last three that were recorded
	Deleted  bool     `json:"deleted"`
}

// Board lists the requests of the ID's world, oldest first, with those that no observation shows.
func (s *Sandbox) Board(now time.Time, id string) []RequestRecord {
	records := []RequestRecord{}
	s.at(now, id, func(a *account) {
		for _, r := range a.world.desk.requests {
			record := RequestRecord{
				ID: r.id, Title: r.title, Body: r.body, State: r.state, Progress: r.progress, Client: r.client.name, Replies: []string{}, Deleted: r.deleted,
			}
			if r.worker != nil {
				record.Worker = r.worker.name
			}
			for _, letter := range r.letters {
				record.Replies = append(record.Replies, letter.Text)
			}
			records = append(records, record)
		}
	})
	return records
}

type requestView struct {
	ID           any          `json:"id"`
	Title        string       `json:"title"`
	Body         string       `json:"body"`
	Kind         string       `json:"kind"`
	State        string       `json:"state"`
	Scene        string       `json:"scene,omitempty"`
	Target       string       `json:"target,omitempty"`
	Quantity     int          `json:"quantity,omitempty"`
	Progress     int          `json:"progress"`
	Client       string       `json:"client"`
	Mine         bool         `json:"mine"`
	AssignedToMe bool         `json:"assignedToMe"`
	CanAccept    bool         `json:"canAccept"`
	CanReport    bool         `json:"canReport"`
	Replies      []letterView `json:"replies,omitempty"`
	Thread       any          `json:"thread,omitempty"`
}

type letterView struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// boardView is the newest requests. In the Nested dialect the list runs the other way.
func (c *character) boardView() []requestView {
	d, views := c.world.opts.Dialect, []requestView{}
	for _, r := range slices.Backward(c.world.desk.requests) {
		if r.deleted {
			continue
		}
		view := requestView{
			ID: r.id, Title: r.title, Body: r.body, Kind: r.kind, State: r.state, Scene: cmp.Or(r.scene, &scene{}).ID, Target: r.target,
			Quantity: r.quantity, Progress: r.progress, Client: pick(d, r.client.name, r.client.id),
			Mine: r.client == c, AssignedToMe: r.worker == c, CanAccept: c.mayAccept(r), CanReport: c.mayReport(r),
		}
		if letters := slices.Clone(r.letters); d == Plain {
			view.Replies = letters
		} else {
			view.Thread = object{"entries": letters}
		}
		if views = append(views, view); len(views) == cradle.BoardSize {
			break
		}
	}
	if d == Nested {
		slices.Reverse(views)
	}
	return views
}

func slowReception(s *Sandbox, id string, body struct{ Takes duration }) (any, error) {
	s.SlowReception(id, time.Duration(body.Takes))
	return done, nil
}
