package sandbox

import (
	"net/http"
	"strconv"
	"time"

	"cradle-gateway/cradle"
)

// Dialect is one set of guesses at what the manuals leave open. A client that
// works with both relies on little more than what they state.
type Dialect int

// The dialects.
const (
	// Plain makes the obvious guess each time.
	Plain Dialect = iota
	// Nested makes the awkward one.
	Nested
)

// Dialects lists every dialect.
var Dialects = []Dialect{Plain, Nested}

func (d Dialect) String() string { return pick(d, "plain", "nested") }

// pick marks a place where the dialects differ.
func pick[T any](d Dialect, plain, nested T) T {
	if d == Nested {
		return nested
	}
	return plain
}

type object = map[string]any

func (d Dialect) characterID(uuid string, position int) string {
	return pick(d, uuid, "c"+strconv.Itoa(position+1))
}

// missionID gives a number as a decoded argument has it, so that the two compare.
func (d Dialect) missionID(n int) any { return pick[any](d, float64(n), strconv.Itoa(n)) }

// stamp writes a time of the caller's clock as the sandbox's own clock shows it. The zero time is null.
func (o *Options) stamp(t time.Time) any {
	switch {
	case t.IsZero():
		return nil
	case o.Dialect == Nested:
		return t.Add(o.Skew).UnixMilli()
	}
	return t.Add(o.Skew).UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
}

// retryAfter rounds a wait up to what the header can say, and returns the header and the time that it means.
func (c *call) retryAfter(until time.Time) (string, time.Time) {
	const roundUp = time.Second - 1
	if c.opts.Dialect == Nested {
		date := until.Add(c.opts.Skew + roundUp).Truncate(time.Second)
		return date.UTC().Format(http.TimeFormat), date.Add(-c.opts.Skew)
	}
	wait := (until.Sub(c.now) + roundUp).Truncate(time.Second)
	return strconv.Itoa(int(wait.Seconds())), c.now.Add(wait)
}

// problem is a kind of refusal, with its status in each dialect.
type problem struct {
	code          string
	plain, nested int
	flat          bool // Nested puts the code at the top of the body
}

// Only a code that the manuals state may come with a misleading status: a client could recognise no other.
var (
	queueFull      = problem{cradle.CodeQueueFull, http.StatusConflict, http.StatusTooManyRequests, false}
	historyFull    = problem{cradle.CodeHistoryFull, http.StatusConflict, http.StatusOK, true}
	idConflict     = problem{cradle.CodeIDConflict, http.StatusConflict, http.StatusBadRequest, true}
	runtimeOffline = problem{cradle.CodeRuntimeOffline, http.StatusServiceUnavailable, http.StatusOK, false}

	badKey      = problem{"INVALID_KEY", http.StatusUnauthorized, http.StatusUnauthorized, false}
	badHeaders  = problem{"AGENT_CLIENT_REQUIRED", http.StatusForbidden, http.StatusBadRequest, true}
	badRequest  = problem{"INVALID_REQUEST", http.StatusBadRequest, http.StatusUnprocessableEntity, false}
	badCommand  = problem{"COMMAND_REFUSED", http.StatusBadRequest, http.StatusBadRequest, false}
	noRoute     = problem{"NOT_FOUND", http.StatusNotFound, http.StatusNotFound, false}
	rateLimited = problem{"RATE_LIMITED", http.StatusTooManyRequests, http.StatusTooManyRequests, false}
	serverError = problem{"INTERNAL_ERROR", http.StatusInternalServerError, http.StatusServiceUnavailable, false}
)

type refusal struct {
	problem
	message    string
	retryAfter string
}

// body writes a refusal, quoting echo if that is not empty.
func (r *refusal) body(d Dialect, echo string) object {
	message := r.message
	if echo != "" {
		message += " (key " + echo + ")"
	}
	switch {
	case d == Nested && r.flat:
		return object{"ok": false, "code": r.code, "message": message}
	case d == Nested:
		return object{"ok": false, "error": object{"code": r.code, "message": message}}
	case echo != "":
		return object{"error": r.code, "message": message}
	}
	return object{"error": r.code}
}

func (d Dialect) verbList(verbs []string) any {
	if d == Plain {
		return verbs
	}
	type entry struct {
		Verb string `json:"verb"`
	}
	entries := make([]entry, len(verbs))
	for i, verb := range verbs {
		entries[i].Verb = verb
	}
	return entries
}

func (o *Options) capabilities() object {
	d, l := o.Dialect, o.Limits
	return object{
		"sandbox": true, "notice": notice, "dialect": d.String(),
		"execution": executionMode, "runtime_required": true,
		"verbs": d.verbList(originalVerbs),
		"limits": object{
			pick(d, "max_batch", "maxBatch"):                    l.Batch,
			pick(d, "max_pending", "maxPending"):                l.InFlight,
			pick(d, "actions_per_minute", "actionsPerMinute"):   l.ActionsPerMinute,
			pick(d, "requests_per_minute", "requestsPerMinute"): l.RequestsPerMinute,
			pick(d, "history_size", "historySize"):              l.CommandsPerDay,
		},
	}
}

func (d Dialect) identity(a *account) object {
	me := object{"authenticated": true, "id": a.ID, "name": a.Name, "sandbox": true, "notice": notice}
	if d == Nested {
		me["persona"] = object{"revision": a.archive.personaRevision}
	} else {
		me["persona_revision"] = a.archive.personaRevision
	}
	return me
}
