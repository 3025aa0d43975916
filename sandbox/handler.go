package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"

	"cradle-gateway/cradle"
)

// Handler serves the protocol on the real clock with Faults applied, the control routes under /sandbox/, and an index.
func (s *Sandbox) Handler() http.Handler {
	guarded := http.NewServeMux()
	for _, c := range controls {
		guarded.HandleFunc(c.pattern, func(w http.ResponseWriter, r *http.Request) {
			status, reply := s.serveControl(c, r)
			writeJSON(w, status, reply)
		})
	}
	guarded.Handle("POST "+attachPath, &attachments{sandbox: s, open: map[string]int{}})
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.serveProtocol)
	mux.HandleFunc("GET /{$}", s.serveIndex)
	mux.HandleFunc("/sandbox/", func(w http.ResponseWriter, r *http.Request) {
		if !fromLocalTool(r) {
			writeJSON(w, http.StatusForbidden, object{"error": "the controls take no request from a web page, and only a loopback Host"})
			return
		}
		guarded.ServeHTTP(w, r)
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

func (s *Sandbox) serveControl(c control, r *http.Request) (status int, reply any) {
	var id string
	if name := r.PathValue("account"); name != "" {
		accounts := s.Accounts()
		i := slices.IndexFunc(accounts, func(a Account) bool { return a.ID == name || a.Name == name })
		if i < 0 {
			return http.StatusNotFound, object{"error": "no account has that name or ID"}
		}
		id = accounts[i].ID
	}
	reply, err := c.serve(s, id, io.LimitReader(r.Body, maxBody))
	if err != nil {
		return http.StatusBadRequest, object{"error": err.Error()}
	}
	return http.StatusOK, reply
}

func (s *Sandbox) serveIndex(w http.ResponseWriter, _ *http.Request) {
	var page bytes.Buffer
	fmt.Fprintf(&page, "%s\nDialect %s, one tick every %s.\n\n", notice, s.opts.Dialect, s.opts.Tick)
	fmt.Fprintf(&page, "Cradle's protocol:\n  POST %s\n  GET %[2]s\n  POST %[2]s\n  GET %[3]s\n  POST %[3]s\n  POST %[4]s\n\n",
		cradle.PathMe, cradle.PathAgent, cradle.PathRecords, cradle.PathPersona)
	page.WriteString("Controls, for curl on this machine; {account} is a name or an ID:\n")
	for _, c := range controls {
		fmt.Fprintf(&page, "  %-44s %s\n", c.pattern, c.example)
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = page.WriteTo(w) // the caller may have gone
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the caller may have gone
}
