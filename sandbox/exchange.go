package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"cradle-gateway/cradle"
)

// Header is on every response, with the dialect as its value.
const Header = "X-Cradle-Sandbox"

const (
	notice        = "This is a sandbox, not Cradle. Nothing done here reaches the real game."
	executionMode = "native-browser"
	maxBody       = 64 << 10
)

// The two calls that have no op of their own, as the ledger and Faults name them.
const (
	OpMe           cradle.Op = "me"
	OpCapabilities cradle.Op = "capabilities"
)

// Request is one HTTP request.
type Request struct {
	Method string
	Path   string // with the query, if any
	Header http.Header
	Body   []byte
	// ReplyLost says that the caller will never see the response, and so cannot be held to its Retry-After.
	ReplyLost bool
}

// Response is one HTTP response. It belongs to the caller.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// call is one request on its way through the checks.
type call struct {
	Request
	envelope
	opts    *Options
	now     time.Time
	key     string
	account *account // whose key it bears; nil for a stranger
	echoKey bool

	boundCaller bool // its reply sets a new Retry-After
}

// Exchange answers a request that arrives at now, with no network faults.
func (s *Sandbox) Exchange(now time.Time, r Request) Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answer(s.receive(now, r))
}

// receive reads a request without acting on it.
func (s *Sandbox) receive(now time.Time, r Request) *call {
	c := &call{Request: r, envelope: readEnvelope(r), opts: &s.opts, now: now}
	if key, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		c.key, c.account = key, s.byKey[key]
	}
	return c
}

func (s *Sandbox) answer(c *call) Response {
	if a := c.account; a != nil {
		// Concurrent callers may bring their times out of order.
		c.now = later(c.now, a.lastCall)
		a.lastCall = c.now
		a.catchUp(c.now)
	}
	body, refused := s.dispatch(c)
	response, code := Response{}, ""
	if refused != nil {
		response, code = c.refuse(refused), refused.code
	} else {
		response = c.respond(http.StatusOK, body)
	}
	if c.account != nil {
		c.account.book.log(Call{At: c.now, Op: c.op, Commands: c.ids, Status: response.Status, Code: code})
	}
	return response
}

func (s *Sandbox) dispatch(c *call) ([]byte, *refusal) {
	if refused := s.checkURL(c); refused != nil {
		return nil, refused
	}
	switch {
	case !c.routed:
		return nil, &refusal{problem: noRoute, message: "the sandbox has no such route"}
	case c.op == OpCapabilities:
		return encode(c.opts.capabilities()), nil
	case c.account == nil || !c.account.keys[c.key]:
		return nil, &refusal{problem: badKey, message: "the key is not valid"}
	}
	// Both run, so that a call refused by one still counts, and offends, in the other.
	if refused := cmp.Or(c.admitRequest(), c.checkForm()); refused != nil {
		return nil, refused
	}
	switch c.op {
	case cradle.OpObserve:
		return c.observe()
	case cradle.OpActions:
		return c.act()
	case cradle.OpResults:
		return c.results()
	case cradle.OpRelease:
		return c.release(), nil
	case OpRecords, OpSave, OpPersona:
		return c.serveCompanion()
	}
	return encode(c.opts.Dialect.identity(c.account)), nil
}

// checkURL holds a key in the URL against its owner, whoever sent it.
func (s *Sandbox) checkURL(c *call) *refusal {
	if c.Path == cradle.PathAgent || c.Path == cradle.PathMe {
		return nil
	}
	const detail = "a key is in the URL"
	unescaped, _ := url.QueryUnescape(c.Path) // a broken escape leaves the raw form to search
	for key, owner := range s.byKey {
		if strings.Contains(c.Path, key) || strings.Contains(unescaped, key) {
			owner.book.offend(c.now, OffenceKeyExposed, detail)
			return &refusal{problem: badRequest, message: detail}
		}
	}
	return nil
}

func (c *call) checkForm() *refusal {
	if name := browserHeader(c.Header); name != "" {
		return c.breach(OffenceHeaders, badHeaders, "%s is a browser's header", name)
	}
	if name, value := c.clientHeader(); c.Header.Get(name) != value {
		return c.breach(OffenceHeaders, badHeaders, "%s must be %s", name, value)
	}
	if media, _, _ := mime.ParseMediaType(c.Header.Get("Content-Type")); media != "application/json" && c.Method == http.MethodPost {
		return c.breach(OffenceHeaders, badHeaders, "Content-Type must be application/json")
	}
	if c.flaw != "" {
		return c.breach(OffenceMalformed, badRequest, "%s", c.flaw)
	}
	return nil
}

// browserHeader names the first header, alphabetically, that gives a browser away.
func browserHeader(header http.Header) (first string) {
	for name := range header {
		allowed := name == "Sec-Fetch-Mode" && header.Get(name) == "cors"
		browser := name == "Origin" || name == "Cookie" || name == "Referer" || strings.HasPrefix(name, "Sec-")
		if browser && !allowed && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

func (c *call) offend(kind OffenceKind, detail string) { c.account.book.offend(c.now, kind, detail) }

// breach records an offence and refuses the call for it.
func (c *call) breach(kind OffenceKind, p problem, format string, values ...any) *refusal {
	detail := fmt.Sprintf(format, values...)
	c.offend(kind, detail)
	return &refusal{problem: p, message: detail}
}

// clock is now, as the sandbox tells the time.
func (c *call) clock() time.Time { return c.now.Add(c.opts.Skew) }

func (c *call) respond(status int, body []byte) Response {
	return Response{Status: status, Body: body, Header: http.Header{
		"Content-Type": {"application/json; charset=utf-8"},
		"Date":         {c.clock().UTC().Format(http.TimeFormat)},
		Header:         {c.opts.Dialect.String()},
	}}
}

func (c *call) refuse(r *refusal) Response {
	d := c.opts.Dialect
	response := c.respond(pick(d, r.plain, r.nested), encode(r.body(d, c.echo())))
	if r.retryAfter != "" {
		response.Header.Set("Retry-After", r.retryAfter)
	}
	return response
}

// echo is the key for an error to quote, if that fault is on.
func (c *call) echo() string {
	if c.echoKey {
		return c.key
	}
	return ""
}

// encode is for the sandbox's own values, all of which JSON can hold.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
