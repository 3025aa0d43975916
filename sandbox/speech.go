package sandbox

import (
	"slices"
	"strconv"
	"time"

	"cradle-gateway/cradle"
)

const (
	sourceDirect     = "direct-input"
	sourceSimulation = "simulation"

	maxSpeech  = 12
	speechLife = 2 * time.Minute
)

var (
	greetings = []string{"안녕하세요.", "Hello there."}
	answers   = []string{"그렇군요.", "Is that so?", "음, 생각해 볼게요.", "Tell me more another day."}
)

type utterance struct {
	serial          int
	at              time.Time
	speaker, target *character
	source, text    string
}

func (w *world) speak(speaker *character, source string, target *character, text string) {
	p := &w.page
	p.lastSpeech++
	heard := p.speech[speaker.scene]
	if len(heard) == maxSpeech {
		heard = slices.Delete(heard, 0, 1)
	}
	p.speech[speaker.scene] = append(heard, utterance{p.lastSpeech, w.now, speaker, target, source, text})
}

func (w *world) chatter() {
	w.nextChat = w.ticksFromNow(4, 16)
	speaker := oneOf(w.dice, w.people[:len(residents)])
	w.speak(speaker, sourceSimulation, nil, oneOf(w.dice, speaker.resident.lines))
}

func planSay(c *character, given arguments) (task, string) {
	return chore("speaking", nil, 0, func() { c.world.speak(c, sourceDirect, nil, given.Text) })
}

// planTalk never disturbs, or answers for, a listener under direct control.
func planTalk(c *character, given arguments) (task, string) {
	return task{label: "talking", effect: func() string {
		w, listener := c.world, c.neighbour(given.Target)
		switch {
		case listener == nil:
			return cradle.CodeNoTarget
		case !listener.direct && !listener.free():
			return cradle.CodeTargetBusy
		case given.Text == "":
			w.speak(c, sourceSimulation, listener, oneOf(w.dice, greetings))
		default:
			w.speak(c, sourceDirect, listener, given.Text)
		}
		if !listener.direct {
			w.speak(listener, sourceSimulation, c, oneOf(w.dice, answers))
		}
		c.memories++
		return ""
	}}, ""
}

type speechView struct {
	Stream string      `json:"stream"`
	Cursor any         `json:"cursor"`
	Events []eventView `json:"events"`
}

type eventView struct {
	ID      any     `json:"id"`
	At      any     `json:"at"`
	Scene   string  `json:"scene"`
	Speaker string  `json:"speaker"`
	Name    string  `json:"name"`
	Source  string  `json:"source"`
	Target  *string `json:"target"`
	Text    string  `json:"text"`
}

func (d Dialect) speechID(serial int) any {
	if d == Nested {
		return "e" + strconv.Itoa(serial)
	}
	return serial
}

func (w *world) speechIn(s *scene) speechView {
	d := w.opts.Dialect
	view := speechView{Stream: w.page.stream, Cursor: d.speechID(w.page.lastSpeech), Events: []eventView{}}
	for _, u := range w.page.speech[s] {
		if w.now.Sub(u.at) >= speechLife {
			continue
		}
		event := eventView{
			ID: d.speechID(u.serial), At: w.opts.stamp(u.at), Scene: s.ID,
			Speaker: u.speaker.id, Name: u.speaker.name, Source: u.source, Text: u.text,
		}
		if u.target != nil {
			event.Target = &u.target.id
		}
		view.Events = append(view.Events, event)
	}
	return view
}
