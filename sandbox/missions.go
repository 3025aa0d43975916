package sandbox

import (
	"cmp"
	"slices"

	"cradle-gateway/cradle"
)

const (
	// usualReview is how many ticks the receptionist takes over a paper.
	usualReview = 2
	// keptRequests bounds the board, from which the oldest closed requests go.
	keptRequests = 200
	shownLetters = 3
)

// desk is a world's reception. It is part of the save, so a reload leaves it alone.
type desk struct {
	last     int
	requests []*request // oldest first, deleted ones too
	tray     []paper
	review   int // ticks; 0 is the usual
}

// paper is something that was handed in, and takes effect once the receptionist has been through it.
type paper struct {
	tick   int
	effect func()
}

type request struct {
	id                       any
	title, body, kind, state string
	scene                    *scene
	target                   string
	quantity, progress       int
	client, worker           *character
	letters                  []letterView
	answered, deleted        bool
}

func (w *world) handIn(effect func()) {
	w.desk.tray = append(w.desk.tray, paper{w.tick, effect})
}

// receive is one tick of the receptionist, who takes the papers in order.
func (w *world) receive() {
	for d := &w.desk; len(d.tray) > 0 && w.tick >= d.tray[0].tick+cmp.Or(d.review, usualReview); d.tray = d.tray[1:] {
		d.tray[0].effect()
	}
}

// move changes the state if it is one of those given.
func (r *request) move(to string, from ...string) {
	if slices.Contains(from, r.state) {
		r.state = to
	}
}

func (r *request) open() bool {
	return !cradle.MissionClosed(r.state) && r.state != cradle.MissionCancelling
}

// atDesk is a walk to the lobby, and then an effect that may fail.
func atDesk(effect func() string) (task, string) {
	return task{label: "at the reception desk", scene: lobby, ticks: 1, effect: effect}, ""
}

// aboutRequest plans a verb that names a request. The ID must be of the type that the observation gave.
func aboutRequest(effect func(*character, *request, arguments) string) planner {
	return func(c *character, given arguments) (task, string) {
		r := first(c.world.desk.requests, func(r *request) bool { return r.id == given.Mission })
		if r == nil || r.deleted {
			return task{}, cradle.CodeNotAvailable
		}
		return atDesk(func() string {
			if r.deleted {
				return cradle.CodeNotAvailable
			}
			return effect(c, r, given)
		})
	}
}

func planRequest(c *character, given arguments) (task, string) {
	r := &request{title: given.Title, body: given.Body, kind: given.Kind, state: cradle.MissionSubmitted, client: c}
	if r.kind != cradle.MissionMessage {
		if r.scene, r.target, r.quantity = findScene(given.Scene), given.Target, int(given.Quantity); r.scene == nil {
			return task{}, cradle.CodeSceneBlocked
		}
	}
	return atDesk(func() string {
		w, d := c.world, &c.world.desk
		d.last++
		r.id = w.opts.Dialect.missionID(d.last)
		if oldest := slices.IndexFunc(d.requests, func(r *request) bool { return r.deleted || !r.open() }); oldest >= 0 && len(d.requests) >= keptRequests {
			d.requests = slices.Delete(d.requests, oldest, oldest+1)
		}
		d.requests = append(d.requests, r)
		w.handIn(func() { r.move(cradle.MissionPosted, cradle.MissionSubmitted) })
		return ""
	})
}

// assignment is the request that the character is carrying out, or nil.
func (c *character) assignment() *request {
	return first(c.world.desk.requests, func(r *request) bool { return r.worker == c && r.open() && !r.deleted })
}

func (c *character) mayAccept(r *request) bool {
	return r.state == cradle.MissionPosted && r.client != c && c.fitToPlay() && c.assignment() == nil
}

func acceptRequest(c *character, r *request, _ arguments) string {
	if !c.mayAccept(r) {
		return cradle.CodeCannotNow
	}
	r.state, r.worker = cradle.MissionAccepted, c
	return ""
}

func replyToRequest(c *character, r *request, given arguments) string {
	if !r.open() {
		return cradle.CodeCannotNow
	}
	c.world.handIn(func() {
		r.letters = append(r.letters[max(len(r.letters)-shownLetters+1, 0):], letterView{c.name, given.Text})
		r.answered = r.answered || r.worker == c
	})
	return ""
}

func confirmRequest(c *character, r *request, _ arguments) string {
	switch {
	case r.client != c || r.kind != cradle.MissionMessage || r.state != cradle.MissionAccepted:
		return cradle.CodeCannotNow
	case !r.answered:
		return pick(c.world.opts.Dialect, cradle.CodeCannotNow, "")
	}
	r.state = cradle.MissionReady
	return ""
}

// mayReport wants real materials for a gather, which automatic life may have taken to the store meanwhile.
func (c *character) mayReport(r *request) bool {
	return r.state == cradle.MissionReady && r.worker == c && (r.kind != cradle.MissionGather || c.bag[r.target]+c.bundle[r.target] >= r.quantity)
}

func reportRequest(c *character, r *request, _ arguments) string {
	if !c.mayReport(r) {
		return cradle.CodeCannotNow
	}
	if r.kind == cradle.MissionGather {
		c.world.stock[r.target] += r.quantity
		owed := r.quantity
		for _, held := range []map[string]int{c.bundle, c.bag} {
			given := min(held[r.target], owed)
			if owed, held[r.target] = owed-given, held[r.target]-given; held[r.target] == 0 {
				delete(held, r.target)
			}
		}
	}
	if closeIt := func() { r.move(cradle.MissionReported, cradle.MissionReady) }; c.world.opts.Dialect == Nested {
		c.world.handIn(closeIt)
	} else {
		closeIt()
	}
	return ""
}

func cancelRequest(c *character, r *request, _ arguments) string {
	if r.client != c || !r.open() {
		return cradle.CodeCannotNow
	}
	r.state = cradle.MissionCancelling
	c.world.handIn(func() { r.state = cradle.MissionFailed })
	return ""
}

func deleteRequest(c *character, r *request, _ arguments) string {
	if r.client != c || c.world.opts.Dialect == Nested && !cradle.MissionClosed(r.state) {
		return cradle.CodeCannotNow
	}
	c.world.handIn(func() { r.deleted = true })
	return ""
}

// credit counts what was really gathered or slain in the character's scene toward its assignment.
func (c *character) credit(kind, target string, n int) {
	r := c.assignment()
	if r == nil || r.kind != kind || r.scene != c.scene || r.target != target {
		return
	}
	if r.progress = min(r.progress+n, r.quantity); r.progress == r.quantity {
		r.state = cradle.MissionReady
	}
}
