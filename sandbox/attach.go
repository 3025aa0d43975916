package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"cradle-gateway/cradle"
)

const (
	attachPath = "/sandbox/runtime"
	// A program that is attached sends a byte every beatInterval, and has hung after beatPatience without one.
	beatInterval = 200 * time.Millisecond
	beatPatience = 2 * time.Second
)

// attachments lets a program stand for an ID's browser: the world runs for as long as the program's request beats.
type attachments struct {
	sandbox *Sandbox
	mu      sync.Mutex
	open    map[string]int // by account ID
}

func (a *attachments) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	connection := http.NewResponseController(w)
	// The body never ends, so the reply may not wait for it.
	_ = connection.EnableFullDuplex()
	w.Header().Set("Connection", "close")
	id := a.sandbox.holderOf(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if id == "" {
		writeJSON(w, http.StatusUnauthorized, object{"error": "no account has that key"})
		return
	}
	a.count(id, 1)
	defer a.count(id, -1)
	a.sandbox.Reload(time.Now(), id)
	for err := connection.Flush(); err == nil; _, err = r.Body.Read(make([]byte, 64)) {
		_ = connection.SetReadDeadline(time.Now().Add(beatPatience))
	}
}

func (a *attachments) count(id string, change int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open[id] += change
	a.sandbox.SetOnline(time.Now(), id, a.open[id] > 0)
}

// holderOf gives the ID that a key is valid for, or "".
func (s *Sandbox) holderOf(key string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.byKey[key]; a != nil && a.keys[key] {
		return a.ID
	}
	return ""
}

// Attach stands for the browser of a key's ID in the sandbox at a loopback URL, until ctx ends or the sandbox does.
// It calls attached once the world runs. When it returns, or its process hangs or dies, the world goes offline.
func Attach(ctx context.Context, sandboxURL, key string, attached func()) error {
	address, err := url.Parse(sandboxURL)
	if err != nil || !cradle.IsLoopback(address.Hostname()) {
		return errors.New("the sandbox's URL must be one on this machine, such as http://127.0.0.1:8301")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.JoinPath(attachPath).String(), beats{})
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the sandbox answered %s", response.Status)
	}
	attached()
	if _, _ = io.Copy(io.Discard, response.Body); ctx.Err() != nil {
		return nil
	}
	return errors.New("the sandbox hung up")
}

// beats is an endless body.
type beats struct{}

func (beats) Read(p []byte) (int, error) {
	time.Sleep(beatInterval)
	return copy(p, "."), nil
}
