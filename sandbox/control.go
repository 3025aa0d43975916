package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"cradle-gateway/cradle"
)

const maxNewCharacters = 100

// route is one control: what it does, and the reply, or an error in the caller's input.
type route struct {
	pattern string
	example string // of its body
	serve   func(s *Sandbox, id string, body controlBody) (any, error)
}

// controlBody has the fields of every control route.
type controlBody struct {
	Names    []string `json:"names"`
	NewStyle bool     `json:"new_style"`
	Fighters bool     `json:"fighters"`
	Online   *bool    `json:"online"`
	Verb     string   `json:"verb"`
	Command  string   `json:"command"`
	For      duration `json:"for"`

	Latency     duration    `json:"latency"`
	LoseRequest float64     `json:"lose_request"`
	LoseReply   float64     `json:"lose_reply"`
	ServerError float64     `json:"server_error"`
	Throttle    float64     `json:"throttle"`
	Ops         []cradle.Op `json:"ops"`
	Count       int         `json:"count"`
	Hang        bool        `json:"hang"`
	EchoKey     bool        `json:"echo_key"`
}

type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err == nil && parsed < 0 {
		return errors.New("a duration must not be negative")
	}
	*d = duration(parsed)
	return err
}

var done = object{"ok": true}

var routes = []route{
	{"GET /sandbox/accounts", "", func(s *Sandbox, _ string, _ controlBody) (any, error) {
		return object{"accounts": s.Accounts()}, nil
	}},
	{"POST /sandbox/worlds", `{"names":["Ari","Bo"],"new_style":false,"fighters":false}`, (*Sandbox).serveNewWorld},
	{"POST /sandbox/faults", `{"latency":"200ms","lose_reply":0.1,"ops":["actions"]}`, (*Sandbox).serveFaults},
	{"POST /sandbox/accounts/{account}/faults", `{"server_error":1,"count":3}`, (*Sandbox).serveFaults},
	{"GET /sandbox/accounts/{account}/ledger", "", func(s *Sandbox, id string, _ controlBody) (any, error) {
		return s.Ledger(time.Now(), id), nil
	}},
	{"POST /sandbox/accounts/{account}/online", `{"online":false}`, func(s *Sandbox, id string, b controlBody) (any, error) {
		if b.Online == nil {
			return nil, errors.New("online must be true or false")
		}
		s.SetOnline(time.Now(), id, *b.Online)
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/reload", "", func(s *Sandbox, id string, _ controlBody) (any, error) {
		s.Reload(time.Now(), id)
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/exhaust", "", func(s *Sandbox, id string, _ controlBody) (any, error) {
		s.Exhaust(time.Now(), id)
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/throttle", `{"for":"30s"}`, func(s *Sandbox, id string, b controlBody) (any, error) {
		if b.For == 0 {
			return nil, errors.New(`for must be a duration such as "30s"`)
		}
		s.Throttle(time.Now(), id, time.Duration(b.For))
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/delay", `{"verb":"rest","for":"3m"}`, func(s *Sandbox, id string, b controlBody) (any, error) {
		if !slices.Contains(originalVerbs, b.Verb) {
			return nil, fmt.Errorf("verb must be one of %v", originalVerbs)
		}
		s.Delay(id, b.Verb, time.Duration(b.For))
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/refuse", `{"command":"rest-1"}`, func(s *Sandbox, id string, b controlBody) (any, error) {
		if b.Command == "" {
			return nil, errors.New("command must be a command's ID")
		}
		s.Refuse(id, b.Command)
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/revoke-key", "", func(s *Sandbox, id string, _ controlBody) (any, error) {
		s.RevokeKey(id)
		return done, nil
	}},
	{"POST /sandbox/accounts/{account}/issue-key", "", func(s *Sandbox, id string, _ controlBody) (any, error) {
		return object{"key": s.IssueKey(id)}, nil
	}},
}

// Handler serves the protocol on the real clock with Faults applied, the control routes under /sandbox/, and an index.
func (s *Sandbox) Handler() http.Handler {
	controls := http.NewServeMux()
	for _, r := range routes {
		controls.HandleFunc(r.pattern, func(w http.ResponseWriter, request *http.Request) {
			status, reply := s.control(r, request)
			writeJSON(w, status, reply)
		})
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.serveProtocol)
	mux.HandleFunc("GET /{$}", s.serveIndex)
	mux.HandleFunc("/sandbox/", func(w http.ResponseWriter, r *http.Request) {
		if !fromLocalTool(r) {
			writeJSON(w, http.StatusForbidden, object{"error": "the controls take no request from a web page, and only a loopback Host"})
			return
		}
		controls.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(Header, s.opts.Dialect.String())
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

// fromLocalTool keeps web pages out: a page's request names its origin or site, and a rebound DNS name shows in Host.
func fromLocalTool(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	typedByHand := cmp.Or(r.Header.Get("Sec-Fetch-Site"), "none") == "none"
	return r.Header["Origin"] == nil && typedByHand && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

func (s *Sandbox) control(r route, request *http.Request) (status int, reply any) {
	var id string
	if name := request.PathValue("account"); name != "" {
		accounts := s.Accounts()
		i := slices.IndexFunc(accounts, func(a Account) bool { return a.ID == name || a.Name == name })
		if i < 0 {
			return http.StatusNotFound, object{"error": "no account has that name or ID"}
		}
		id = accounts[i].ID
	}
	body, err := readControlBody(request.Body)
	if err == nil {
		reply, err = r.serve(s, id, body)
	}
	if err != nil {
		return http.StatusBadRequest, object{"error": err.Error()}
	}
	return http.StatusOK, reply
}

func readControlBody(r io.Reader) (body controlBody, err error) {
	decoder := json.NewDecoder(io.LimitReader(r, maxBody))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&body); errors.Is(err, io.EOF) {
		return body, nil
	}
	return body, err
}

func (s *Sandbox) serveNewWorld(_ string, b controlBody) (any, error) {
	if len(b.Names) == 0 || len(b.Names) > maxNewCharacters {
		return nil, fmt.Errorf("names must list 1 to %d characters", maxNewCharacters)
	}
	characters := make([]Character, len(b.Names))
	for i, name := range b.Names {
		if rule := cradle.CheckText(name, cradle.MaxLine); rule != "" {
			return nil, fmt.Errorf("names[%d] %s", i, rule)
		}
		characters[i] = Character{Name: name, Fighter: b.Fighters}
	}
	kind := Original
	if b.NewStyle {
		kind = NewStyle
	}
	return object{"accounts": s.AddWorld(time.Now(), kind, characters...)}, nil
}

func (s *Sandbox) serveFaults(id string, b controlBody) (any, error) {
	f := Faults{
		Latency: time.Duration(b.Latency), LoseRequest: b.LoseRequest, LoseReply: b.LoseReply,
		ServerError: b.ServerError, Throttle: b.Throttle, Ops: b.Ops, Count: b.Count, Hang: b.Hang, EchoKey: b.EchoKey,
	}
	if err := f.Validate(); err != nil {
		return nil, err
	}
	s.SetFaults(id, f)
	return done, nil
}

func (s *Sandbox) serveIndex(w http.ResponseWriter, _ *http.Request) {
	var page bytes.Buffer
	fmt.Fprintf(&page, "%s\nDialect %s, one tick every %s.\n\n", notice, s.opts.Dialect, s.opts.Tick)
	fmt.Fprintf(&page, "Cradle's protocol:\n  POST %s\n  GET %[2]s\n  POST %[2]s\n\n", cradle.PathMe, cradle.PathAgent)
	page.WriteString("Controls, for curl on this machine; {account} is a name or an ID:\n")
	for _, r := range routes {
		fmt.Fprintf(&page, "  %-44s %s\n", r.pattern, r.example)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = page.WriteTo(w) // the caller may have gone
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller may have gone
}
