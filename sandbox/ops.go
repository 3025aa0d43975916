package sandbox

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"cradle-gateway/cradle"
)

type runtimeView struct {
	Online    bool   `json:"online"`
	AsOf      any    `json:"as_of"`
	Execution string `json:"execution"`
	Expires   any    `json:"control_expires_at"`
}

type resultView struct {
	ID     string       `json:"id"`
	Verb   string       `json:"verb"`
	Phase  cradle.Phase `json:"phase"`
	Reason string       `json:"reason,omitempty"`
	At     any          `json:"at"`
}

type resultsView struct {
	OK       bool         `json:"ok,omitempty"`
	Commands []resultView `json:"commands"`
	Missing  []string     `json:"missing,omitempty"`
}

var offline = &refusal{problem: runtimeOffline, message: "no browser has the game open"}

func (c *call) observe() ([]byte, *refusal) {
	a, w, d := c.account, c.account.world, c.opts.Dialect
	if !w.online && d == Nested {
		return nil, offline
	}
	a.renewLease(c.now)
	observation, asOf := json.RawMessage("null"), pick(d, w.now, time.Time{})
	if a.upload != nil {
		observation, asOf = a.upload.encoded(), a.upload.at
		a.sawVerbs = a.sawVerbs || w.online // a client may disregard what an offline runtime last sent
	}
	runtime := encode(runtimeView{Online: w.online, AsOf: c.opts.stamp(asOf), Execution: executionMode, Expires: c.opts.stamp(a.expires)})
	// Joined by hand: the encoder would scan the cached observation again.
	return slices.Concat([]byte(pick(d, `{"runtime":`, `{"ok":true,"runtime":`)), runtime, []byte(`,"observation":`), observation, []byte("}")), nil
}

// act stores a batch whole or not at all.
func (c *call) act() ([]byte, *refusal) {
	a := c.account
	if n, limit := len(c.commands), c.opts.Limits.Batch; n == 0 || n > limit {
		return nil, c.breach(OffenceBatchSize, badRequest, "%d commands in one request; it takes 1 to %d", n, limit)
	}
	var fresh []cradle.Command
	for _, cmd := range c.commands {
		if refused := c.vet(cmd); refused != nil {
			return nil, refused
		}
		if a.known[cmd.ID] == nil {
			fresh = append(fresh, cmd)
		}
	}
	if !a.world.online {
		return nil, offline
	}
	if len(fresh) > 0 {
		if refused := c.admitCommands(len(fresh)); refused != nil {
			return nil, refused
		}
	}
	a.renewLease(c.now)
	for _, cmd := range fresh {
		a.store(c.now, cmd)
	}
	return c.report(), nil
}

func (c *call) vet(cmd cradle.Command) *refusal {
	a := c.account
	if stored := a.known[cmd.ID]; stored != nil {
		if !stored.sameContent(cmd) {
			return c.breach(OffenceIDConflict, idConflict, "%s was sent before with other content", cmd.ID)
		}
		return nil
	}
	for key := range a.keys {
		if strings.Contains(string(cmd.Args), key) || strings.Contains(cmd.Note, key) || strings.Contains(cmd.ID, key) {
			return c.breach(OffenceKeyExposed, badRequest, "a command's text contains the key")
		}
	}
	if refused := c.vetVerb(cmd.Verb); refused != nil {
		return refused
	}
	if a.doomed[cmd.ID] {
		return &refusal{problem: badCommand, message: "a command was refused"}
	}
	return nil
}

// vetVerb blames the caller only for what it could have known.
func (c *call) vetVerb(verb string) *refusal {
	a := c.account
	if slices.Contains(a.world.verbs, verb) {
		return nil
	}
	listed, documented := a.world.verbsView != nil, slices.Contains(cradle.Verbs(), verb)
	switch {
	case documented && !listed:
		return nil // it fails when its turn comes
	case documented && !a.sawVerbs:
		return &refusal{problem: badCommand, message: "this world does not offer " + verb}
	}
	return c.breach(OffenceVerbNotOffered, badCommand, "this world does not offer %q", cradle.Clip(verb, 24))
}

func (c *call) results() ([]byte, *refusal) {
	if len(c.ids) > maxResultIDs {
		return nil, c.breach(OffenceTooManyIDs, badRequest, "%d ids in one request; it takes %d", len(c.ids), maxResultIDs)
	}
	return c.report(), nil
}

func (c *call) report() []byte {
	nested := c.opts.Dialect == Nested
	view := resultsView{OK: nested, Commands: make([]resultView, 0, len(c.ids))}
	for _, id := range c.ids {
		if cmd := c.account.known[id]; cmd != nil {
			view.Commands = append(view.Commands, resultView{id, cmd.Verb, cmd.phase, cmd.reason, c.opts.stamp(cmd.changed)})
		} else if nested {
			view.Missing = append(view.Missing, id)
		}
	}
	if nested {
		slices.Reverse(view.Commands)
	}
	return encode(view)
}

func (c *call) release() []byte {
	a := c.account
	a.book.Releases++
	a.endControl(c.now, reasonReleased)
	return encode(object{pick(c.opts.Dialect, "released", "ok"): true, "execution_pending": a.direct})
}
